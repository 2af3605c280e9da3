"""The workload of `check generate-load`, and the means to vary it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from harness.case import TRACE, Case, Event, Settings, properties, trace
from harness.families import load
from harness.families.dice import Dice

from . import Draw, Workload


@dataclass(frozen=True)
class Steady:
    scheduler: str
    nodes: int = 1000
    queues: int = 100
    seconds: int = 1800
    load: float = 0.9

    def case(self, draw: Draw) -> Case:
        seconds = draw.scaled(self.seconds)
        return load.generate(self.scheduler, self.nodes, self.queues, seconds, self.load, str(draw.seed))

    def workload(self) -> Workload:
        name = f"load-{self.scheduler}-{self.nodes}n-{self.queues}q-{self.seconds}s-{self.load}"
        return Workload(name, self.case)

    def varied(self, name: str, vary: Callable[["Parts", Draw], None]) -> Workload:
        def generate(draw: Draw) -> Case:
            parts = Parts(self.case(draw), Dice(f"{name}-{draw.seed}"))
            vary(parts, draw)
            return parts.assemble()

        return Workload(f"{name}-{self.scheduler}", generate)


class Parts:
    """A case taken apart, to be changed in place."""

    def __init__(self, case: Case, dice: Dice) -> None:
        self._case = case
        self.dice = dice
        events = case.events()
        self.cluster = [event for event in events if event["type"] == "add-node"]
        self.apps = [event for event in events if event["type"] == "submit"]
        self.end_ms: int | None = events[-1]["at"]

    def stages(self) -> Iterable[Event]:
        return (stage for app in self.apps for stage in app["stages"])

    def configure(self, file: str, settings: Settings, prefix: str = "") -> None:
        """Appends to a property file, in which the last value of a key wins. No effect without that file."""
        if file in self._case.files:
            added = properties({prefix + key: value for key, value in settings.items()}).partition("\n")[2]
            text = self._case.files[file].decode().replace("</configuration>\n", added)
            self._case = self._case.with_file(file, text)

    def assemble(self) -> Case:
        end = [] if self.end_ms is None else [{"at": self.end_ms, "type": "end"}]
        return self._case.with_file(TRACE, trace([*self.cluster, *self.apps, *end]))


def with_users(base: Steady, users: int) -> Workload:
    def vary(parts: Parts, _: Draw) -> None:
        for app in parts.apps:
            app["user"] = f"u{parts.dice.randrange(users)}"

    return base.varied(f"users-{users}-{base.queues}q", vary)


def with_backlog(base: Steady, apps: int) -> Workload:
    """That many more apps wait from the start. At load 1 the cluster never catches up with them."""

    def vary(parts: Parts, draw: Draw) -> None:
        models = parts.dice.choices(parts.apps, k=draw.scaled(apps))
        parts.apps += [model | {"at": 0, "app": f"waiting{i}"} for i, model in enumerate(models)]

    return replace(base, load=1.0).varied(f"backlog-{apps}", vary)
