"""Seeded choices."""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def maybe(self, chance: float) -> bool:
        return self.random() < chance

    def pick(self, *choices: T) -> T:
        return self.choice(choices)

    def some(self, values: dict[str, Any], chance: float, key: str, *choices: object) -> None:
        """With that chance, sets the key to one of the choices."""
        if self.maybe(chance):
            values[key] = self.pick(*choices)

    def subset(self, items: Sequence[T], chance: float) -> list[T]:
        return [item for item in items if self.maybe(chance)]

    def split(self, parts: int) -> list[int]:
        """Positive multiples of 5 that add up to 100."""
        cuts = [0, *sorted(self.sample(range(5, 100, 5), parts - 1)), 100]
        return [high - low for low, high in pairwise(cuts)]
