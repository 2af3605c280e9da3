"""A case: config files and a trace, held in memory."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Event = dict[str, Any]
Settings = dict[str, object]

TRACE = "trace.jsonl"
SITE = "yarn-site.xml"
CAPACITY_FILE = "capacity-scheduler.xml"
FAIR_FILE = "fair-scheduler.xml"
RESOURCE_TYPES = "resource-types.xml"


@dataclass(frozen=True)
class Case:
    name: str
    files: Mapping[str, bytes]
    """Contents by path, relative to the case's folder."""
    recorded: Path | None = None
    """Hadoop's log, if it came with the case."""

    @staticmethod
    def of_text(name: str, files: Mapping[str, str]) -> "Case":
        return Case(name, {path: text.encode() for path, text in files.items()})

    @staticmethod
    def read(folder: Path) -> "Case":
        inputs = (path.relative_to(folder) for path in sorted(folder.rglob("*.xml")))
        files = {str(path): (folder / path).read_bytes() for path in inputs if "snapshots" not in path.parts}
        files[TRACE] = (folder / TRACE).read_bytes()
        logs = (folder / "decisions.csv", folder / "decisions.csv.gz")
        return Case(folder.resolve().name, files, next((log for log in logs if log.exists()), None))

    def write(self, folder: Path) -> None:
        for path, content in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)

    def digest(self) -> str:
        return hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:32]

    def events(self) -> list[Event]:
        return [json.loads(line) for line in self.files[TRACE].splitlines() if line.strip()]

    def with_file(self, path: str, text: str) -> "Case":
        return Case(self.name, {**self.files, path: text.encode()})


def properties(settings: Mapping[str, object]) -> str:
    """Hadoop's property file for these settings."""
    rows = (
        f"  <property><name>{key}</name><value>{spell(value)}</value></property>\n"
        for key, value in settings.items()
    )
    return f"<configuration>\n{''.join(rows)}</configuration>\n"


def spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def trace(events: Iterable[Event]) -> str:
    """The events as JSON Lines in order of time; those of one millisecond keep their order."""
    ordered = sorted(events, key=lambda event: event["at"])
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in ordered)
