"""Reads, stores and compares decision logs."""

import gzip
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import groupby, islice, zip_longest
from pathlib import Path

LINES_SHOWN = 5


@dataclass(frozen=True)
class Difference:
    at_ms: int
    agreed: int
    only_expected: list[str]
    only_actual: list[str]

    def __str__(self) -> str:
        return "\n".join(
            [
                f"first difference at {self.at_ms} ms, after {self.agreed} equal lines",
                *(f"  hadoop   {line}" for line in self.only_expected[:LINES_SHOWN]),
                *(f"  schedlab {line}" for line in self.only_actual[:LINES_SHOWN]),
            ]
        )


def _open(log: Path) -> BufferedIOBase:
    return gzip.GzipFile(log) if log.suffix == ".gz" else log.open("rb")


def lines(log: Path) -> Iterator[str]:
    """The decisions, without the header."""
    with _open(log) as source:
        yield from (line.decode().rstrip() for line in islice(source, 1, None))


def copy(log: Path, target: Path) -> None:
    """Compresses if the target ends in `.gz`, with no name or time in the header, so that bytes repeat."""
    with _open(log) as source, target.open("wb") as sink:
        if target.suffix == ".gz":
            with gzip.GzipFile(filename="", fileobj=sink, mode="wb", mtime=0) as packed:
                shutil.copyfileobj(source, packed)
        else:
            shutil.copyfileobj(source, sink)


def _instants(log: Path) -> Iterator[tuple[int, Counter[str]]]:
    for time, group in groupby(lines(log), key=lambda line: int(line.partition(",")[0])):
        yield time, Counter(group)


def compare(expected: Path, actual: Path) -> Difference | None:
    """Where two logs first part. The order of lines within one millisecond carries no meaning."""
    agreed = 0
    for pair in zip_longest(_instants(expected), _instants(actual)):
        at = min(instant[0] for instant in pair if instant)
        wanted, got = (instant[1] if instant and instant[0] == at else Counter[str]() for instant in pair)
        if wanted != got:
            return Difference(at, agreed, list(wanted - got), list(got - wanted))
        agreed += wanted.total()
    return None


def census(log: Path) -> Counter[str]:
    """Counts each kind of decision, to show what a family really exercises."""
    kinds: Counter[str] = Counter()
    for line in lines(log):
        _, event, *_, detail = line.split(",")
        kinds[f"{event}:{detail}" if event in ("release", "finish", "refuse") else event] += 1
    return kinds
