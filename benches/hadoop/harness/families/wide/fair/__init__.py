"""The Fair Scheduler's settings. The allocation file is drawn anew for each refresh."""

from ....case import FAIR_FILE, Settings
from ...names import FAIR
from ..world import World
from . import allocations


class Fair:
    file = FAIR_FILE

    def __init__(self, world: World) -> None:
        self._world = world
        self._dominant = world.dice.maybe(0.85 if world.resources else 0.5)
        self._site = _increments(world) | {FAIR + key: value for key, value in _site(world).items()}

    def change(self) -> list[str]:
        """Prepares a refresh. Fair takes any new tree, so no queue must be emptied first."""
        world, dice = self._world, self._world.dice
        if dice.maybe(0.3):
            world.max_mb = dice.pick(7168, 12288, 16384, 16384)
        queue = dice.choice(list(world.root.walk()))
        if queue.parent and queue.children and dice.maybe(0.5):
            queue.children.clear()
        elif dice.maybe(0.7):
            world.grow(queue, 1)
        leaves = world.leaves()
        if not leaves:
            world.root.add("last")
        elif len(leaves) > 2 and dice.maybe(0.4) and (parent := (leaf := dice.choice(leaves)).parent):
            parent.children.remove(leaf)
        return []

    def site(self) -> Settings:
        return self._site

    def text(self) -> str:
        return allocations.text(self._world, self._dominant)


def _increments(world: World) -> Settings:
    some = world.dice.some
    site: Settings = {}
    some(site, 0.3, "yarn.resource-types.memory-mb.increment-allocation", 256, 512, "2Gi")
    some(site, 0.2, "yarn.scheduler.increment-allocation-mb", 128, 500)
    some(site, 0.07, "yarn.resource-types.vcores.increment-allocation", 2)
    some(site, 0.07, "yarn.scheduler.increment-allocation-vcores", 2)
    for name in world.resources:
        some(site, 0.15, f"yarn.resource-types.{name}.increment-allocation", 2)
    if world.has("large"):
        some(site, 0.5, "yarn.scheduler.reservation-threshold.increment-multiple", 0, 1, 5)
    return site


def _site(world: World) -> Settings:
    dice, some = world.dice, world.dice.some
    site: Settings = {}
    some(site, 0.6, "assignmultiple", True)
    if dice.maybe(0.4):
        site["dynamic.max.assign"] = False
        some(site, 0.8, "max.assign", -1, 1, 2, 3)
    some(site, 0.2, "sizebasedweight", True)
    some(site, 0.3, "update-interval-ms", 300, 1000, 4000)
    if world.has("large"):
        some(site, 0.7, "reservable-nodes", 0, 0.3, 0.5, 1)
    if world.has("locality"):
        some(site, 0.8, "locality.threshold.node", 0, 0.3, 1, 2)
        some(site, 0.8, "locality.threshold.rack", 0, 0.3, 1)
    if world.has("placement"):
        some(site, 0.4, "allow-undeclared-pools", False)
        some(site, 0.4, "user-as-default-queue", False)
    if world.has("preemption"):
        site["preemption"] = True
        some(site, 0.7, "preemption.cluster-utilization-threshold", 0, 0.5)
        some(site, 0.7, "waitTimeBeforeKill", 0, 2000, 6000)
        some(site, 0.5, "waitTimeBeforeNextStarvationCheck", 0, 3000)
        some(site, 0.2, "am.preemption", False)
        some(site, 0.2, f"am.preemption.{dice.choice(world.leaves()).path}", True, False)
    return site
