"""What the config files and the trace of one case have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from ...case import Event
from ..dice import Dice
from ..names import GPU

USERS = {
    "ana": ["etl"],
    "ben": ["etl", "ops"],
    "cy": ["science"],
    "dee": ["science", "etl", "ops"],
    "eli": ["ops", "science"],
}
# Few names, shared with users, groups and apps, so that short names clash and placement rules find queues.
QUEUE_NAMES = ["a", "b", "c", "default", "etl", "ops", "science", "ana", "ben", "report"]
APP_NAMES = ["report", "nightly", "adhoc"]
WORKFLOWS = ["wf1", "wf2"]
ACLS = ["*", "*", "*", "*", "ana,ben ops", " science", "ana,cy,dee ", " etl,ops", " "]


@dataclass(eq=False)
class Queue:
    name: str
    parent: "Queue | None" = None
    children: list["Queue"] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """The partitions that it may use."""
    creates: str = ""
    """For a parent of dynamic queues, the kind of auto-creation: `v1` or `v2`. Fair knows one kind only."""
    state: str = ""

    @property
    def path(self) -> str:
        return f"{self.parent.path}.{self.name}" if self.parent else self.name

    @property
    def is_leaf(self) -> bool:
        return not self.children and not self.creates

    @property
    def is_stopped(self) -> bool:
        return any(queue.state == "STOPPED" for queue in (self, *self.ancestors()))

    def walk(self) -> Iterator["Queue"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator["Queue"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def add(self, name: str) -> "Queue":
        self.children.append(Queue(name, self, labels=self.labels))
        return self.children[-1]


@dataclass
class World:
    dice: Dice
    kind: str
    features: set[str]
    root: Queue
    users: dict[str, list[str]]
    """Each user's groups, the primary one first."""
    resources: list[str] = field(default_factory=list)
    """Resource types besides memory and vcores."""
    nodes: list[Event] = field(default_factory=list)
    max_mb: int = 8192
    """The cluster's maximum allocation."""

    @staticmethod
    def draw(dice: Dice, kind: str, features: set[str]) -> "World":
        world = World(dice, kind, features, Queue("root"), dict(USERS))
        if world.has("placement") and dice.maybe(0.3):
            world.users["f.gee"] = ["etl.eu", "ops"]
        if world.has("resources"):
            world.resources = dice.pick([], [GPU], [GPU], [GPU, "licence"])
        if world.has("labels"):
            world.root.labels = ["x", "y"]
        if world.has("large"):
            world.max_mb = dice.pick(8192, 16384)
        world.grow(world.root, dice.randint(2, 2 if world.has("intra-queue") else 4))
        # Legacy rules fall back on root.default, and reject the app if there is none.
        if world.has("placement") and dice.maybe(0.8) and all(q.name != "default" for q in world.root.walk()):
            world.root.add("default")
        if world.has("auto-queues"):
            world._add_creators()
        world.add_nodes(dice.randint(4, 10))
        return world

    def has(self, feature: str) -> bool:
        return feature in self.features

    def leaves(self) -> list[Queue]:
        return [queue for queue in self.root.walk() if queue.is_leaf]

    def creators(self) -> list[Queue]:
        return [queue for queue in self.root.walk() if queue.creates]

    def reference(self, queue: Queue) -> str:
        """A way to name the queue: mostly its path, else a shorter name, which may be ambiguous."""
        return self.dice.pick(*[queue.path] * 6, queue.name, queue.path.removeprefix("root."))

    @property
    def needs_unique_names(self) -> bool:
        """Capacity's preemption looks queues up by their short names, and throws if two share one."""
        return self.kind == "capacity" and self.has("preemption")

    def free_name(self, parent: Queue) -> str:
        rivals = self.root.walk() if self.needs_unique_names else parent.children
        taken = {queue.name for queue in rivals}
        liked = ["a", "b", "c", "default"] if self.needs_unique_names else QUEUE_NAMES
        free = [name for name in liked if name not in taken]
        return self.dice.choice(free or [next(f"s{i}" for i in count() if f"s{i}" not in taken)])

    def grow(self, parent: Queue, children: int) -> None:
        dice = self.dice
        for _ in range(children):
            child = parent.add(self.free_name(parent))
            if dice.maybe(0.3):
                child.labels = dice.subset(parent.labels, 0.5)
            depth = child.path.count(".")
            if depth < 3 and dice.maybe(0.3 / depth):
                self.grow(child, dice.randint(1, 3))

    def _add_creators(self) -> None:
        dice = self.dice
        for name in dice.sample(["users", "teams"], 1 if self.needs_unique_names else dice.randint(1, 2)):
            parents = [queue for queue in self.root.walk() if queue.children and not queue.creates]
            creator = dice.pick(self.root, dice.choice(parents)).add(name)
            creator.creates = dice.pick("v1", "v2", "v2")
            if creator.creates == "v2" and dice.maybe(0.4):
                creator.add(self.free_name(creator))
        if dice.maybe(0.15) and not self.needs_unique_names:
            self.root.creates = "v2"

    def add_nodes(self, number: int) -> None:
        self.nodes += [self.node(i) for i in range(number)]

    def node(self, i: int) -> Event:
        dice = self.dice
        node: Event = {"type": "add-node", "node": f"n{i}", "rack": f"/r{i % 3}"}
        node["memory_mb"] = dice.pick(8192, 12288, 16384, 16384, 20000, 32768)
        node["vcores"] = dice.pick(4, 8, 8, 16)
        if self.resources and (i < 3 or dice.maybe(0.4)):
            node["resources"] = {name: dice.pick(2, 4) for name in self.resources}
        if self.has("faults"):
            dice.some(node, 0.2, "heartbeat_ms", 700, 5000, 0)
            dice.some(node, 0.2, "first_heartbeat_ms", 0, 2500)
        partition = i % (len(self.root.labels) + 2) - 1
        if 0 <= partition < len(self.root.labels):
            node["label"] = self.root.labels[partition]
        return node

    def size(self, label: str) -> dict[str, int]:
        """The resources of a partition, under the names that capacity vectors use."""
        nodes = [node for node in self.nodes if node.get("label", "") == label]
        others = {
            name: sum(node.get("resources", {}).get(name, 0) for node in nodes) for name in self.resources
        }
        return {
            "memory": sum(node["memory_mb"] for node in nodes),
            "vcores": sum(node["vcores"] for node in nodes),
            **others,
        }
