"""Seeded inputs for the benchmarks."""

from collections.abc import Callable
from dataclasses import dataclass

from harness.case import TRACE, Case


@dataclass(frozen=True)
class Draw:
    seed: int
    scale: float = 1

    def scaled(self, amount: int) -> int:
        """A length of time, or a count of apps or tasks. Clusters and queue trees keep their size."""
        return max(1, round(amount * self.scale))


@dataclass(frozen=True)
class Workload:
    name: str
    """Its folder. Two workloads of one name are the same workload."""
    generate: Callable[[Draw], Case]
    trace: str = TRACE
    flags: tuple[str, ...] = ()
