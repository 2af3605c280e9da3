"""The allocation file."""

from ....case import Settings, spell
from ..world import ACLS, Queue, World
from . import rules


def text(world: World, dominant: bool) -> str:
    dice = world.dice
    lines = _elements(_defaults(world, dominant))
    if world.has("acls") or dice.maybe(0.4):
        lines += _queue(world, world.root, dominant)
    else:
        lines += [line for child in world.root.children for line in _queue(world, child, dominant)]
    for user in dice.subset(list(world.users), 0.15 * world.has("limits")):
        lines.append(f'<user name="{user}"><maxRunningApps>{dice.pick(1, 2, 5)}</maxRunningApps></user>')
    if world.has("placement") and dice.maybe(0.8):
        lines += _nest("queuePlacementPolicy", "", rules.policy(world))
    return "\n".join(_nest("allocations", "", lines)) + "\n"


def _elements(values: Settings) -> list[str]:
    return [f"<{tag}>{spell(value)}</{tag}>" for tag, value in values.items()]


def _nest(tag: str, attributes: str, lines: list[str]) -> list[str]:
    return [f"<{tag}{attributes}>", *(f"  {line}" for line in lines), f"</{tag}>"]


def _defaults(world: World, dominant: bool) -> Settings:
    dice, some = world.dice, world.dice.some
    top: Settings = {}
    if dominant or dice.maybe(0.3):
        tag = dice.pick(*["defaultQueueSchedulingPolicy"] * 4, "defaultQueueSchedulingMode")
        top[tag] = dice.pick("drf", "drf", "DRF") if dominant else "fair"
    if world.has("limits"):
        some(top, 0.25, "userMaxAppsDefault", 1, 2, 4)
        some(top, 0.15, "queueMaxAppsDefault", 3, 6)
        some(top, 0.3, "queueMaxAMShareDefault", -1, 0.1, 0.3, 1)
        some(top, 0.15, "queueMaxResourcesDefault", _maximum(world))
    if world.has("preemption"):
        tag = dice.pick(*["defaultFairSharePreemptionTimeout"] * 4, "fairSharePreemptionTimeout")
        some(top, 0.8, tag, 0, 2, 10)
        some(top, 0.6, "defaultMinSharePreemptionTimeout", 0, 3, 10)
        some(top, 0.6, "defaultFairSharePreemptionThreshold", 0.3, 0.8, 1, 300)
    return top


def _queue(world: World, queue: Queue, dominant: bool) -> list[str]:
    dice, some = world.dice, world.dice.some
    own: Settings = {}
    if queue.parent:
        some(own, 0.7, "weight", 0.5, 1.5, 2, 3, 5, dice.pick(0, 1, "2.5f"))
    # A drf queue under a parent that is not drf is left out, with all below it.
    policies = ["drf" if dominant else "fair"] * 8 + ["fair" if dominant else "drf"] * bool(queue.parent)
    if queue.is_leaf:
        policies += ["fifo", "fair"] * 5
    some(own, 0.35, dice.pick("schedulingPolicy", "schedulingPolicy", "schedulingMode"), *policies)
    if queue.parent and (world.has("limits") or world.has("preemption")):
        some(
            own, 0.4, "minResources", _amounts(world, dice.pick(4096, 8192, 20000, 60000), dice.pick(0, 4, 8))
        )
    if world.has("limits"):
        some(own, 0.3 if queue.parent else 0.1, "maxResources", _maximum(world))
        some(own, 0.2, "maxRunningApps", *([1, 2, 3] if queue.is_leaf else [3, 6]))
        some(
            own, 0.1, "maxContainerAllocation", _amounts(world, dice.pick(4096, 6144, 8192), dice.pick(3, 4))
        )
        some(own, 0.3 * queue.is_leaf, "maxAMShare", -1, 0.1, 0.3, "0.8f", 2)
    if not queue.is_leaf and (world.has("limits") or world.has("auto-queues")):
        some(own, 0.4, "maxChildResources", _maximum(world))
    if world.has("preemption"):
        some(own, 0.3, "minSharePreemptionTimeout", 1, 5, 20)
        some(own, 0.3, "fairSharePreemptionTimeout", 1, 5, 20)
        some(own, 0.3, "fairSharePreemptionThreshold", 0, 0.4, 0.9, 1)
        some(own, 0.12 * bool(queue.parent), "allowPreemptionFrom", False, False, True)
    if world.has("acls"):
        # Root admits everybody unless told otherwise, and its children inherit that.
        acls = ACLS if queue.parent else [" ", " ", "ana"]
        some(own, 0.8, "aclSubmitApps", *acls)
        some(own, 0.4 if queue.parent else 0.9, "aclAdministerApps", *acls)
    children = [line for child in queue.children for line in _queue(world, child, dominant)]
    attributes = f' name="{queue.name}"' + ' type="parent"' * bool(queue.creates)
    return _nest(dice.pick(*["queue"] * 9, "pool"), attributes, _elements(own) + children)


def _amounts(world: World, mb: int, vcores: int) -> str:
    """One of the spellings of absolute amounts."""
    others = "".join(f", {name}={world.dice.pick(1, 3, 6)}" for name in world.resources)
    return world.dice.pick(
        f"{mb} mb, {vcores} vcores",
        f"{mb}mb,{vcores}vcores",
        f"{vcores} VCORES, {mb}.5 MB",
        f"{mb} mb {vcores} vcores",
        f"memory-mb={mb}, vcores={vcores}{others}",
        f"vcores={vcores},memory-mb={mb}{others}",
    )


def _maximum(world: World) -> str:
    dice = world.dice
    mb = dice.pick(12288, 32768, 50000)
    memory, cpu = dice.pick(25, 50, 62.5), dice.pick(40, 80, 100)
    others = "".join(f", {name}=50%" for name in world.resources)
    return dice.pick(
        _amounts(world, mb, dice.pick(6, 16, 40)),
        _amounts(world, mb, dice.pick(6, 16, 40)),
        f"memory-mb={mb}",
        f"{memory}%",
        f"{memory}% memory, {cpu}% cpu",
        f"memory-mb={memory}%, vcores={cpu}%{others}",
        f"vcores={cpu}%",
    )
