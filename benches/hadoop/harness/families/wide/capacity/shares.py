"""Capacities and maxima for each partition, as percentages, weights, absolute amounts or vectors."""

from ....case import Settings
from ..world import Queue, World

Size = dict[str, int]


def prefix(path: str, label: str) -> str:
    return f"{path}.accessible-node-labels.{label}." if label else f"{path}."


def vector(amounts: Size | dict[str, str]) -> str:
    return "[" + ",".join(f"{name}={amount}" for name, amount in amounts.items()) + "]"


def part(size: Size, percent: float) -> Size:
    return {name: max(min(amount, 1), int(amount * percent / 100)) for name, amount in size.items()}


class Shares:
    def __init__(self, world: World) -> None:
        dice = world.dice
        self._world = world
        self.legacy = not dice.maybe(0.55 if world.has("modes") else 0.1)
        if world.has("modes"):
            modes = (
                ("relative", "absolute", "absolute")
                if self.legacy
                else ("relative", "absolute", *["mixed"] * 3)
            )
            self.mode = dice.pick(*modes)
        else:
            self.mode = "relative"
        if self.legacy and self.mode == "absolute":
            # The legacy mode takes auto-creation of the second kind only among weights.
            for creator in world.creators():
                creator.creates = "" if creator.children else "v1"
        self._weighted: dict[Queue, bool] = {}
        self.sizes: dict[tuple[Queue, str], Size] = {}
        """About what each queue is guaranteed in each partition; absent for none."""

    def settings(self) -> Settings:
        world = self._world
        conf: Settings = {} if self.legacy else {"legacy-queue-mode.enabled": False}
        self.sizes = {}
        for label in ("", *world.root.labels):
            # Absolute amounts may promise more or less than the cluster has.
            self.sizes[world.root, label] = part(world.size(label), world.dice.pick(80, 100, 100, 120))
            if label and world.dice.maybe(0.8):
                conf[prefix("root", label) + "capacity"] = 100
            for parent in world.root.walk():
                if (parent, label) in self.sizes:
                    self._divide(conf, parent, label)
        for queue in world.root.walk():
            conf |= self._access(queue)
        return conf

    def _access(self, queue: Queue) -> Settings:
        dice, parent = self._world.dice, queue.parent
        if not parent or not self._world.has("labels"):
            return {}
        key = f"{queue.path}.accessible-node-labels"
        if queue.labels == parent.labels and dice.maybe(0.4):
            return {}
        if queue.labels == parent.labels and not parent.parent and dice.maybe(0.3):
            return {key: "*"}
        return {key: ",".join(queue.labels) or " "}

    def _divide(self, conf: Settings, parent: Queue, label: str) -> None:
        dice = self._world.dice
        takers = [child for child in parent.children if not label or _can_use(child, label)]
        if not takers:
            if parent.children:
                conf[f"{parent.path}.allow-zero-capacity-sum"] = True
            return
        if len(takers) > 2 and (idle := dice.choice(takers)).is_leaf and dice.maybe(0.1):
            takers.remove(idle)
            if self.mode == "relative":
                conf[prefix(idle.path, label) + "capacity"] = "0w" if self._is_weighted(parent) else 0
            elif self.legacy and idle.labels:  # its partitions must all be in one mode
                conf[prefix(idle.path, label) + "capacity"] = "[memory=0,vcores=0]"
        shares: list[float] = [*dice.split(len(takers))]
        if len(takers) == 3 and dice.maybe(0.2):
            shares = [33.334, 33.333, 33.333]
        for child, share in zip(takers, shares, strict=True):
            whole = self.sizes[parent, label]
            self.sizes[child, label] = {name: int(amount * share / 100) for name, amount in whole.items()}
            conf[prefix(child.path, label) + "capacity"] = self._capacity(
                parent, share, self.sizes[child, label]
            )
            if dice.maybe(0.2 if self._world.has("preemption") else 0.35):
                percent = min(100, round(share) + dice.pick(1, 10, 40))
                conf[prefix(child.path, label) + "maximum-capacity"] = self._maximum(child, label, percent)

    def _is_weighted(self, parent: Queue) -> bool:
        """Whether its children have weights, rather than percentages."""
        chance = 0.6 if self._world.has("modes") else 0.25
        return self._weighted.setdefault(parent, parent.creates == "v2" or self._world.dice.maybe(chance))

    def _capacity(self, parent: Queue, share: float, size: Size) -> object:
        dice = self._world.dice
        weight = f"{round(share) / 10}w"
        if self.mode == "relative":
            return weight if self._is_weighted(parent) else share
        if self.mode == "absolute":
            return self._absolute(size)
        mixed = {name: dice.pick(str(amount), f"{share}%", weight) for name, amount in size.items()}
        return dice.pick(share, weight, self._absolute(size), vector(mixed), vector(mixed))

    def _absolute(self, size: Size) -> str:
        amounts = {name: str(amount) for name, amount in size.items()}
        if size["memory"] >= 1024 and size["memory"] % 1024 == 0 and self._world.dice.maybe(0.5):
            amounts["memory"] = f"{size['memory'] // 1024}Gi"
        return vector(amounts)

    def _maximum(self, queue: Queue, label: str, percent: int) -> object:
        dice = self._world.dice
        assert queue.parent
        # Never above the parent's guarantee, so never above the parent's maximum, which Hadoop refuses.
        size = part(self.sizes[queue.parent, label], percent)
        if self.mode == "absolute":
            return vector(size)
        if self.mode == "mixed":
            return dice.pick(percent, vector({n: dice.pick(str(a), f"{percent}%") for n, a in size.items()}))
        if self._world.has("modes") and dice.maybe(0.3):
            return vector(size)
        return dice.pick(percent, percent, percent, 100, 100 if label else -1)


def _can_use(queue: Queue, label: str) -> bool:
    """A parent's share of a partition has to go on to some child."""
    return label in queue.labels and (not queue.children or any(_can_use(c, label) for c in queue.children))
