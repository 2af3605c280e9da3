"""Makes a failing case smaller for as long as it fails in the same way."""

import copy
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from .case import TRACE, Case, Event, trace
from .schedlab import Failure

T = TypeVar("T")
Judge = Callable[[Case], Failure | None]

NEEDED_FIELDS = {"at", "type", "app", "node", "count", "memory_mb", "stages", "duration_ms", "name"}


def shrink(case: Case, failure: Failure, judge: Judge) -> tuple[Case, Failure]:
    shrinker = _Shrinker(Case(case.name, case.files), failure, judge)
    before = None
    while before != shrinker.case:
        before = shrinker.case
        shrinker.end_early()
        shrinker.drop_events()
        shrinker.drop_unused_folders()
        shrinker.drop_settings()
        shrinker.simplify_events()
    return shrinker.case, shrinker.failure


class _Shrinker:
    def __init__(self, case: Case, failure: Failure, judge: Judge) -> None:
        self.case = case
        self.failure = failure
        self._judge = judge

    def end_early(self) -> None:
        """Nothing after the first difference matters, and every later attempt gets cheaper."""
        if (at := self.failure.at_ms) is not None:
            kept = [event for event in self.case.events() if event["at"] <= at]
            self._try_events([*kept, {"at": at + 1, "type": "end"}])

    def drop_events(self) -> None:
        # The end stays: without it, a scheduler that preempts in circles would never stop.
        ends = [event for event in self.case.events() if event["type"] == "end"]
        others = [event for event in self.case.events() if event["type"] != "end"]
        _minimise(others, lambda kept: self._try_events(_without_orphans(kept) + ends))

    def drop_unused_folders(self) -> None:
        used = {"", *(event["conf"] for event in self.case.events() if event["type"] == "refresh")}
        files = {path: text for path, text in self.case.files.items() if path.rpartition("/")[0] in used}
        self._try(Case(self.case.name, files))

    def drop_settings(self) -> None:
        for path in self.case.files:
            if path.endswith(".xml"):
                with suppress(ET.ParseError):
                    root = ET.fromstring(self.case.files[path])
                    self._drop_children(path, root, root)

    def simplify_events(self) -> None:
        events = self.case.events()
        for position in range(len(events)):
            while True:
                tries = ([*events[:position], e, *events[position + 1 :]] for e in _simpler(events[position]))
                if (better := next(filter(self._try_events, tries), None)) is None:
                    break
                events = better

    def _drop_children(self, path: str, root: ET.Element, parent: ET.Element) -> None:
        def attempt(children: list[ET.Element]) -> bool:
            parent[:] = children
            return self._try(self.case.with_file(path, ET.tostring(root, encoding="unicode") + "\n"))

        parent[:] = _minimise(list(parent), attempt)
        for child in parent:
            if child.tag != "property":
                self._drop_children(path, root, child)

    def _try_events(self, events: list[Event]) -> bool:
        return self._try(self.case.with_file(TRACE, trace(events)))

    def _try(self, smaller: Case) -> bool:
        failure = self._judge(smaller)
        if failure is None or (failure.kind, failure.flags) != (self.failure.kind, self.failure.flags):
            return False
        self.case, self.failure = smaller, failure
        return True


def _minimise(items: list[T], still_fails: Callable[[list[T]], bool]) -> list[T]:
    """Drops runs of items, from half of them down to single ones."""
    run = len(items)
    while run > 0:
        run = (run + 1) // 2
        start = 0
        while start < len(items):
            kept = items[:start] + items[start + run :]
            if still_fails(kept):
                items = kept
            else:
                start += run
        if run == 1:
            break
    return items


def _without_orphans(events: list[Event]) -> list[Event]:
    """Leaves out the events for an app or a node that is no longer there."""
    known: set[tuple[str, str]] = set()
    for event in events:
        if event["type"] == "submit":
            known.add(("app", event["app"]))
        elif event["type"] == "add-node":
            suffixes = map(str, range(event["count"])) if "count" in event else ()
            known.update(("node", event["node"] + suffix) for suffix in ("", *suffixes))
    return [e for e in events if all((key, e[key]) in known for key in ("app", "node") if key in e)]


def _simpler(event: Event) -> Iterator[Event]:
    """The event with one stage, some tasks or one optional field less."""
    if event["type"] not in ("submit", "add-node"):
        return
    stages = event.get("stages", [])
    for position, stage in enumerate(stages):
        if len(stages) > 1:
            rest = copy.deepcopy(stages[:position] + stages[position + 1 :])
            for other in rest:
                if stage.get("name") in other.get("after", []):
                    other["after"].remove(stage["name"])
            if all("name" in other for other in stages):
                yield {**event, "stages": rest}
        for simpler in _simpler_stages(stage):
            yield {**event, "stages": [*stages[:position], simpler, *stages[position + 1 :]]}
    yield from _without_one_field(event)


def _simpler_stages(stage: Event) -> Iterator[Event]:
    tasks = stage.get("tasks", 1)
    yield from (
        {**stage, "tasks": fewer} for fewer in sorted({1, tasks // 2, tasks - 1}) if 0 < fewer < tasks
    )
    if isinstance(stage["duration_ms"], list):
        yield {**stage, "duration_ms": stage["duration_ms"][0]}
    yield from _without_one_field(stage)


def _without_one_field(fields: Event) -> Iterator[Event]:
    for dropped in fields:
        if dropped not in NEEDED_FIELDS:
            yield {key: value for key, value in fields.items() if key != dropped}
