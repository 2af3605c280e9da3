"""Writes a large seeded case for benchmarks: MapReduce-like jobs on a cluster that starts empty."""

from collections.abc import Iterator

from ..case import CAPACITY_FILE, FAIR_FILE, SITE, TRACE, Case, Event, Settings, properties, trace
from .dice import Dice
from .names import CAPACITY, DOMINANT, FAIR, MAX_PRIORITY, MONITORS, scheduler_class

SCHEDULERS = ("fifo", "capacity", "fair", "capacity-preemption", "fair-preemption")
NODE_MB = 131_072
RACK_NODES = 40
MEAN_APP_MB_SECONDS = 1.4e8

Tree = dict[str, list[str]]


def generate(scheduler: str, nodes: int, queues: int, seconds: int, load: float, seed: str) -> Case:
    width = max(1, round(queues**0.5))
    tree = {f"p{p}": [f"q{q}" for q in range(p, queues, width)] for p in range(width)}
    leaves = [] if scheduler == "fifo" else [f"root.{p}.{leaf}" for p in tree for leaf in tree[p]]
    apps_per_ms = load * nodes * NODE_MB / MEAN_APP_MB_SECONDS / 1000
    events = [
        *_racks(nodes),
        *_jobs(Dice(seed), apps_per_ms, seconds * 1000, leaves, users=5 * queues),
        {"at": seconds * 1000, "type": "end"},
    ]
    return Case.of_text(f"load-{scheduler}", {**_files(Dice(seed), scheduler, tree), TRACE: trace(events)})


def _files(dice: Dice, scheduler: str, tree: Tree) -> dict[str, str]:
    kind, _, preemption = scheduler.partition("-")
    site = scheduler_class(kind) | {"yarn.scheduler.maximum-allocation-mb": 32768, MAX_PRIORITY: 5}
    files = {}
    if kind == "capacity":
        site[MONITORS + "enable"] = bool(preemption)
        files[CAPACITY_FILE] = _capacity(dice, tree)
    if kind == "fair":
        site |= {FAIR + "assignmultiple": True, FAIR + "preemption": bool(preemption)}
        files[FAIR_FILE] = _fair(dice, tree)
    return {**files, SITE: properties(site)}


def _capacity(dice: Dice, tree: Tree) -> str:
    conf: Settings = {
        "root.queues": ",".join(tree),
        "maximum-applications": 10_000_000,
        "maximum-am-resource-percent": 0.5,
        "resource-calculator": DOMINANT,
    }
    for parent, leaves in tree.items():
        conf[f"root.{parent}.queues"] = ",".join(leaves)
        conf[f"root.{parent}.capacity"] = f"{dice.randint(1, 3)}w"
        for leaf in leaves:
            path = f"root.{parent}.{leaf}."
            conf[path + "capacity"] = f"{dice.randint(1, 3)}w"
            conf[path + "user-limit-factor"] = dice.pick(2, 4, -1)
            conf[path + "minimum-user-limit-percent"] = dice.pick(25, 100)
            conf[path + "ordering-policy"] = dice.pick("fifo", "fair")
    return properties({CAPACITY + key: value for key, value in conf.items()})


def _fair(dice: Dice, tree: Tree) -> str:
    def queue(name: str, children: str = "") -> str:
        return f'<queue name="{name}"><weight>{dice.randint(1, 3)}</weight>{children}</queue>\n'

    queues = "".join(queue(parent, "".join(map(queue, leaves))) for parent, leaves in tree.items())
    return (
        "<allocations>\n<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>\n"
        f"<defaultFairSharePreemptionTimeout>30</defaultFairSharePreemptionTimeout>\n{queues}</allocations>\n"
    )


def _racks(nodes: int) -> Iterator[Event]:
    for rack, first in enumerate(range(0, nodes, RACK_NODES)):
        yield {
            "at": 0,
            "type": "add-node",
            "node": f"r{rack}n",
            "count": min(RACK_NODES, nodes - first),
            "rack": f"/r{rack}",
            "memory_mb": NODE_MB,
            "vcores": 48,
        }


def _jobs(dice: Dice, apps_per_ms: float, end_ms: int, leaves: list[str], users: int) -> Iterator[Event]:
    at, count = 0.0, 0
    while (at := at + dice.expovariate(apps_per_ms)) < end_ms:
        count += 1
        maps = min(2000, 1 + int(dice.lognormvariate(3.5, 1.3)))
        queue = {"queue": dice.choice(leaves)} if leaves else {}
        yield {
            "at": int(at),
            "type": "submit",
            "app": f"a{count}",
            "user": f"u{dice.randrange(users)}",
            **queue,
            "priority": dice.pick(0, 0, 0, 3),
            "am": {"memory_mb": 2048, "vcores": 1},
            "startup_ms": 3000,
            "stages": [
                _stage(dice, "map", maps) | {"priority": 20},
                _stage(dice, "reduce", 1 + maps // 6) | {"priority": 10, "after": ["map"]},
            ],
        }


def _stage(dice: Dice, name: str, tasks: int) -> Event:
    typical = dice.lognormvariate(12.3, 0.9)
    return {
        "name": name,
        "tasks": tasks,
        "memory_mb": dice.pick(2048, 4096, 4096, 8192),
        "vcores": 1,
        "duration_ms": [max(1000, int(typical * dice.uniform(0.5, 1.5))) for _ in range(min(tasks, 8))],
    }
