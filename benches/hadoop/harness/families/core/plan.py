"""What the config files and the trace of one case have in common."""

from ...case import Event
from ..dice import Dice
from ..names import GPU


class Plan:
    def __init__(self, dice: Dice, kind: str, features: list[str]) -> None:
        self.dice = dice
        self.kind = kind
        self._features = features
        self.tree = {"root": [f"root.{name}" for name in "abcd"[: dice.randint(2, 4)]]}
        for parent in self.tree["root"]:
            if dice.maybe(0.35):
                self.tree[parent] = [f"{parent}.{parent[-1]}{i}" for i in range(dice.randint(1, 3))]
        self.leaves = [q for children in self.tree.values() for q in children if q not in self.tree]
        self.gpu = self.has("gpu") and dice.maybe(0.5)
        self.dominant = self.gpu or dice.maybe(0.5)
        self.mode = dice.pick("weight", "absolute", "vector", "vector") if self.has("modes") else "percent"
        self.nodes = [self.node(i) for i in range(dice.randint(4, 12))]

    def has(self, feature: str) -> bool:
        return feature in self._features

    def node(self, i: int) -> Event:
        dice = self.dice
        node: Event = {"type": "add-node", "node": f"n{i}", "rack": f"/r{i % 3}"}
        node["memory_mb"] = dice.pick(8192, 12288, 16384, 20000, 32768)
        node["vcores"] = dice.pick(4, 8, 8, 16)
        if self.gpu and i % 2 == 0:
            node["resources"] = {GPU: dice.pick(2, 4)}
        if self.has("faults"):
            dice.some(node, 0.2, "heartbeat_ms", 700, 5000)
            dice.some(node, 0.2, "first_heartbeat_ms", 0, 2500)
        if self.has("labels") and i % 4 in (1, 2):
            node["label"] = "x" if i % 4 == 1 else "y"
        return node
