"""The cluster and the apps of a trace."""

from itertools import accumulate

from ...case import Event
from .world import APP_NAMES, WORKFLOWS, Queue, World

DRAIN_MS = 600_000


def cluster(world: World) -> list[Event]:
    # Capacity's preemption often throws when it takes back a borrowed partition.
    shared = 0.15 if world.has("preemption") else 0.5
    labels = [
        {"type": "label", "label": label, "exclusive": not world.dice.maybe(shared)}
        for label in world.root.labels
    ]
    return [{"at": 0, **event} for event in (*labels, *world.nodes)]


def submission_times(world: World) -> list[int]:
    dice = world.dice
    # Idle dynamic queues are removed only in a lull.
    lull = 60_000 if world.has("auto-queues") else 20_000
    apps = dice.randint(8, 16) if world.has("preemption") else dice.randint(12, 28)
    return list(
        accumulate(dice.pick(0, 50, dice.randint(0, 4000), dice.randint(0, lull)) for _ in range(apps))
    )


def end(submission_times: list[int]) -> Event:
    return {"at": submission_times[-1] + DRAIN_MS, "type": "end"}


def submit(world: World, number: int, at: int) -> Event:
    dice, some = world.dice, world.dice.some
    user = dice.pick(*world.users)
    app: Event = {
        "at": at,
        "type": "submit",
        "app": f"app{number}",
        "user": user,
        "groups": world.users[user],
    }
    queue = _address(world, app)
    if dice.maybe(0.9):
        app["am"] = {"memory_mb": dice.pick(512, 1024, 1024, 2048, 3000), "vcores": dice.pick(1, 1, 1, 2)}
        if world.resources and dice.maybe(0.03):
            app["am"]["resources"] = {world.resources[0]: 1}
    some(app, 0.5, "startup_ms", 300, 4000)
    some(app, 0.3, "heartbeat_ms", 400, 3000)
    some(app, 0.3, "launch_ms", 330)
    some(app, 0.3, "resend_asks", True)
    if world.has("priority"):
        some(app, 0.7, "priority", 0, 1, 1, 3, 3, 5, 12, -1)
    if world.has("faults") or world.has("preemption"):
        some(app, 0.3, "keep_containers", True)
        some(app, 0.3, "max_attempts", 1, 3, 9)
    if world.has("lifetimes"):
        some(app, 0.15, "lifetime_s", 10, 40, 1000)
    if world.has("placement"):
        some(app, 0.6, "name", *APP_NAMES)
        tags = [
            f"workflowid:{dice.pick(*WORKFLOWS, 'WF1')}",
            f"userid={dice.pick(*world.users, 'Ana', 'Eli')}",
        ]
        some(app, 0.6, "tags", tags[:1], tags[1:], tags)
    _label(world, queue, app, 0.2)
    floods = world.has("preemption") and number < 2
    stages = 1 if floods else dice.randint(1, 3)
    app["stages"] = [_stage(world, queue, position, floods) for position in range(stages)]
    return app


def _address(world: World, app: Event) -> Queue:
    """Sets the queue that the app asks for, and returns the declared queue that is nearest to it."""
    dice = world.dice
    if world.creators() and (dice.maybe(0.6) or not world.leaves()):
        queue = dice.choice(world.creators())
        deep = ["etl.q4", "etl.q5", "ops.q6", "ops.deep.q7"] if queue.creates == "v2" else []
        app["queue"] = f"{queue.path}.{dice.pick(app['user'], app['user'], 'q1', 'q2', 'q3', *deep)}"
    else:
        running = [leaf for leaf in world.leaves() if not leaf.is_stopped]
        queue = dice.choice(running * 4 + world.leaves())
        app["queue"] = (
            world.reference(queue) if world.has("placement") or world.has("operations") else queue.path
        )
    if world.has("placement"):
        parents = [parent.path for parent in queue.ancestors()]
        dice.some(app, 0.1, "queue", "nowhere", "default", "root.default", "root..a", " a", *parents)
        if dice.maybe(0.45):
            del app["queue"]
    return queue


def _label(world: World, queue: Queue, asker: Event, chance: float) -> None:
    if queue.labels:
        world.dice.some(asker, chance, "label", *queue.labels, *queue.labels, "")
    if world.root.labels:
        world.dice.some(asker, 0.02, "label", *world.root.labels, "unknown")


def _stage(world: World, queue: Queue, position: int, floods: bool) -> Event:
    """A stage that floods takes what it can get and holds it, so that later apps have to preempt."""
    dice, some = world.dice, world.dice.some
    shortest, longest = (50_000, 120_000) if floods else (500, 40_000 if world.has("preemption") else 30_000)
    sizes = [1536, 2048, 3000, 4096]
    if not floods:
        sizes += [700, 1024, 6144]
        sizes += [7000, 8192, world.max_mb * 3 // 4] * world.has("large")
    mb = dice.choice(sizes)
    filling = min(80, sum(node["memory_mb"] for node in world.nodes) // mb)
    tasks = filling if floods else dice.pick(1, 2, 3, 5, 8, 12, 20)
    stage: Event = {
        "name": f"s{position}",
        "tasks": tasks,
        "memory_mb": mb,
        "vcores": dice.pick(1, 1, 1, 1, 2, 3),
        "priority": dice.pick(1, 1, 10, 20),
        "duration_ms": [dice.randint(shortest, longest) for _ in range(min(tasks, 4))],
    }
    if world.has("operations"):
        some(stage, 0.015, "memory_mb", 10_000)  # fits only after a refresh has raised the maximum
    if position and dice.maybe(0.6):
        stage["after"] = [f"s{dice.randrange(position)}"]
    some(stage, 0.15, "request_id", 10 - position)
    some(stage, 0.1, "delay_ms", 2500)
    if world.resources and dice.maybe(0.25):
        stage["resources"] = {dice.choice(world.resources): dice.pick(1, 1, 1, 2)}
    if world.has("locality") and dice.maybe(0.6):
        names = [node["node"] for node in world.nodes] + ["elsewhere"]
        stage["hosts"] = [dice.sample(names, dice.randint(1, 3)) for _ in range(min(tasks, 4))]
        some(stage, 0.1, "relax_locality", False)
    if "hosts" not in stage or dice.maybe(0.2):
        _label(world, queue, stage, 0.35)
    return stage
