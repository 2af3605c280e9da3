"""The Capacity Scheduler's settings. All but what a refresh may not change is drawn anew for each refresh."""

from ....case import CAPACITY_FILE, Settings, properties
from ...names import CAPACITY, DOMINANT
from ..world import Queue, World
from . import access, auto_queues, limits, mappings, monitors, reshape
from .shares import Shares


class Capacity:
    file = CAPACITY_FILE

    def __init__(self, world: World) -> None:
        dice = world.dice
        self._world = world
        self._shares = Shares(world)
        self._lasting = _assignment(world)
        if dice.maybe(0.99 if world.resources else 0.5):
            self._lasting["resource-calculator"] = DOMINANT
        self._monitors = monitors.policies(world)
        # Hadoop refuses a refresh that lowers a queue's maximum allocation.
        self._max_mb: dict[Queue, int] = {}
        if world.has("limits") or world.has("operations"):
            self._max_mb = {leaf: dice.pick(4096, 5120) for leaf in dice.subset(world.leaves(), 0.1)}
        if (world.has("placement") or world.has("operations")) and dice.maybe(0.3):
            dice.choice(list(world.root.walk())[1:]).state = "STOPPED"

    def change(self) -> list[str]:
        """Prepares a refresh. Returns the queues that must be emptied first."""
        dice = self._world.dice
        if dice.maybe(0.3):
            self._world.max_mb += 4096
        self._max_mb = {queue: mb for queue, mb in self._max_mb.items() if dice.maybe(0.7)}
        if dice.maybe(0.3):
            kept = {key: value for key, value in self._lasting.items() if key == "resource-calculator"}
            self._lasting = kept | _assignment(self._world)
        return reshape.change(self._world)

    def site(self) -> Settings:
        return self._monitors | monitors.site(self._world)

    def text(self) -> str:
        world = self._world
        conf: Settings = {}
        for queue in world.root.walk():
            if queue.children:
                conf[f"{queue.path}.queues"] = ",".join(child.name for child in queue.children)
            if queue.state:
                conf[f"{queue.path}.state"] = queue.state
            if queue in self._max_mb and queue.is_leaf:
                conf |= limits.maximum_allocation(world, queue, self._max_mb[queue])
        conf |= self._lasting | self._shares.settings() | limits.settings(world) | access.settings(world)
        conf |= (
            auto_queues.settings(world, self._shares) | mappings.settings(world) | monitors.settings(world)
        )
        return properties(
            {CAPACITY + key: value for key, value in conf.items()} | mappings.by_app_name(world)
        )


def spoil(text: str) -> str:
    """Adds a fault that Hadoop finds before it has built any queue."""
    fault = properties({CAPACITY + "root.state": "DRAINING"})
    return text.replace("</configuration>\n", fault.removeprefix("<configuration>\n"))


def _assignment(world: World) -> Settings:
    """How one heartbeat is used."""
    some = world.dice.some
    conf: Settings = {}
    some(conf, 0.5, "per-node-heartbeat.maximum-offswitch-assignments", 0, 2, 10, 10)
    some(conf, 0.1, "per-node-heartbeat.multiple-assignments-enabled", False)
    some(conf, 0.2, "per-node-heartbeat.maximum-container-assignments", -1, 1, 3)
    some(conf, 0.25, "reservations-continue-look-all-nodes", False)
    some(conf, 0.2, "skip-allocate-on-nodes-with-reserved-containers", True)
    if world.has("locality"):
        some(conf, 0.8, "node-locality-delay", -1, 0, 2, 5, 8)
        some(conf, 0.5, "rack-locality-additional-delay", 0, 2, 5)
        some(conf, 0.4, "rack-locality-full-reset", False)
    return conf
