"""What users, operators and faults do to a running cluster."""

from collections.abc import Iterator

from ...case import Event
from .world import World


def on_app(world: World, app: Event) -> Iterator[Event]:
    dice = world.dice

    def later(kind: str, **fields: object) -> Event:
        event = {"at": app["at"] + dice.pick(dice.randint(1, 3000), dice.randint(1, 40_000)), "type": kind}
        if world.has("acls") and kind != "blacklist":
            dice.some(event, 0.5, "by", "admin", *world.users)
        return {**event, "app": app["app"], **fields}

    while world.has("priority") and dice.maybe(0.25):
        yield later("priority", priority=dice.pick(0, 1, 3, 3, 5, 12))
    while world.has("operations") and dice.maybe(0.22):
        yield later("move", queue=_some_queue(world))
    if (world.has("operations") or world.has("acls")) and dice.maybe(0.1):
        yield later("kill")
    if world.has("faults") and dice.maybe(0.25):
        places = sorted({dice.choice(world.nodes)[dice.pick("node", "node", "rack")] for _ in range(2)})
        added = later("blacklist", add=places)
        yield added
        if dice.maybe(0.6):
            yield later("blacklist", remove=places[:1]) | {"at": added["at"] + dice.randint(0, 15_000)}


def on_cluster(world: World, last_submission: int) -> Iterator[Event]:
    dice = world.dice

    def sometime(event: Event) -> Event:
        return {"at": dice.randint(1, last_submission + 30_000), **event}

    if world.has("faults"):
        resized, *lost = dice.sample(world.nodes, dice.randint(2, 3))
        yield from (sometime({"type": "lose-node", "node": node["node"]}) for node in lost)
        size: Event = {key: resized[key] for key in ("node", "vcores", "resources") if key in resized}
        dice.some(size, 0.3, "vcores", 2, 24)
        yield sometime({"type": "resize-node", **size, "memory_mb": dice.pick(4096, 8192, 40960)})
        yield from (sometime({"type": "heartbeat", "node": resized["node"]}) for _ in range(3))
        joining = world.node(len(world.nodes))
        dice.some(joining, 0.3, "count", 2)
        yield sometime(joining | {"node": "late"})
    if world.has("operations") and dice.maybe(0.4):
        yield sometime({"type": "kill-queue", "queue": _some_queue(world)})


def _some_queue(world: World) -> str:
    """Mostly a leaf; else a parent, a dynamic queue, or no queue at all."""
    dice = world.dice
    if dice.maybe(0.8):
        return world.reference(dice.choice(world.leaves()))
    dynamic = [f"{queue.path}.{name}" for queue in world.creators() for name in ("q1", "ana")]
    return dice.pick("nowhere", dice.choice(list(world.root.walk())).path, *dynamic)
