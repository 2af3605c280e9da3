"""Workloads that each push one feature to an extreme."""

from harness.case import CAPACITY_FILE, SITE, Event, Settings
from harness.families.names import CAPACITY, FAIR

from . import Draw, Workload
from .steady import Parts, Steady

ONLY_QUEUE = "root.p0.q0"
REPLICAS = 3


def locality(scheduler: str) -> Workload:
    """Every task names three hosts, and both schedulers delay for them."""

    def vary(parts: Parts, _: Draw) -> None:
        hosts = [f"{rack['node']}{i}" for rack in parts.cluster for i in range(rack["count"])]
        for stage in parts.stages():
            stage["hosts"] = [parts.dice.sample(hosts, REPLICAS) for _ in range(stage["tasks"])]
        parts.configure(CAPACITY_FILE, {"node-locality-delay": 40}, CAPACITY)
        if scheduler == "fair":
            parts.configure(SITE, {"node": 0.1, "rack": 0.1}, FAIR + "locality.threshold.")

    return Steady(scheduler).varied("locality", vary)


def labels(scheduler: str) -> Workload:
    """A quarter of the racks and apps have an exclusive label, and a quarter a shared one."""
    quarters: list[Event] = [{}, {}, {"label": "x"}, {"label": "y"}]

    def vary(parts: Parts, _: Draw) -> None:
        for i, item in [*enumerate(parts.cluster), *enumerate(parts.apps)]:
            item |= quarters[i % 4]
        leaves = {app["queue"] for app in parts.apps}
        conf: Settings = {}
        for label in "xy":
            parts.cluster.insert(0, {"at": 0, "type": "label", "label": label, "exclusive": label == "x"})
            conf[f"root.accessible-node-labels.{label}.capacity"] = 100
            for queue in sorted(leaves | {leaf.rpartition(".")[0] for leaf in leaves}):
                conf[f"{queue}.accessible-node-labels.{label}.capacity"] = "1w"
        parts.configure(CAPACITY_FILE, conf, CAPACITY)
        parts.configure(SITE, {"yarn.node-labels.enabled": True})

    return Steady(scheduler).varied("labels", vary)


def waiting_apps(scheduler: str) -> Workload:
    """50,000 apps of three tasks arrive at once in one queue, on 100 nodes."""

    def vary(parts: Parts, draw: Draw) -> None:
        _burst(parts, apps=draw.scaled(50_000), users=5, tasks=3, ordering="fifo", user_percent=100)

    return Steady(scheduler, nodes=100, queues=1).varied("waiting-apps", vary)


def many_users(scheduler: str) -> Workload:
    """5,000 users each bring an app of 39 tasks to one queue at once."""

    def vary(parts: Parts, draw: Draw) -> None:
        users = draw.scaled(5000)
        _burst(parts, apps=users, users=users, tasks=39, ordering="fair", user_percent=1)

    return Steady(scheduler, queues=1).varied("many-users", vary)


def million_tasks(scheduler: str) -> Workload:
    def vary(parts: Parts, draw: Draw) -> None:
        _burst(parts, apps=1, users=1, tasks=draw.scaled(1_000_000), ordering="fifo", user_percent=100)

    return Steady(scheduler, queues=1).varied("million-tasks", vary)


def short_tasks(scheduler: str) -> Workload:
    """The apps that 1,000 nodes get in half an hour come to 120 nodes in two minutes, with tasks of 1 s."""

    def vary(parts: Parts, _: Draw) -> None:
        del parts.cluster[3:]
        for app in parts.apps:
            app["at"] //= 15
        for stage in parts.stages():
            stage["duration_ms"] = 1000
        parts.end_ms = None

    return Steady(scheduler).varied("short-tasks", vary)


def idle_month(scheduler: str) -> Workload:
    """About 2,000 apps in 30 days."""
    return Workload(f"idle-month-{scheduler}", Steady(scheduler, seconds=30 * 86_400, load=0.0008).case)


def _burst(parts: Parts, *, apps: int, users: int, tasks: int, ordering: str, user_percent: int) -> None:
    """Replaces the apps with ones that all arrive at time 0, and runs until they have ended."""

    def app(number: int) -> Event:
        durations = [parts.dice.randint(30_000, 90_000) for _ in range(min(tasks, 1000))]
        return {
            "at": 0,
            "type": "submit",
            "app": f"a{number}",
            "user": f"u{number % users}",
            "queue": ONLY_QUEUE,
            "am": {"memory_mb": 2048},
            "startup_ms": 3000,
            "stages": [{"tasks": tasks, "memory_mb": 4096, "duration_ms": durations}],
        }

    parts.apps, parts.end_ms = list(map(app, range(apps))), None
    conf = {"ordering-policy": ordering, "minimum-user-limit-percent": user_percent, "user-limit-factor": 1}
    parts.configure(CAPACITY_FILE, conf, f"{CAPACITY}{ONLY_QUEUE}.")
