"""Runs schedlab on a case and holds it to Hadoop's answer."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import decisions
from .case import TRACE, Case
from .hadoop import Answer, Status

EXITS_ALLOWED = {Status.RAN: (0,), Status.REFUSED: (2,), Status.VOID: (0, 2)}
EVERY_HEARTBEAT = ("--every-heartbeat",)


@dataclass(frozen=True)
class Failure:
    kind: str
    """What went wrong, without the particulars. Shrinking keeps it the same."""
    detail: str
    flags: tuple[str, ...]
    at_ms: int | None = None

    def __str__(self) -> str:
        mode = "with --every-heartbeat" if self.flags else "only when skipping heartbeats"
        return f"{self.kind} ({mode}): {self.detail}"


@dataclass(frozen=True)
class Schedlab:
    binary: Path
    timeout_s: float

    def check(self, case: Case, answer: Answer) -> Failure | None:
        """Tries `--every-heartbeat` first, so that a failure without it points at the skipping."""
        with tempfile.TemporaryDirectory(prefix="schedlab-check-") as scratch:
            folder = Path(scratch)
            case.write(folder)
            return self.run(folder, answer, EVERY_HEARTBEAT) or self.run(folder, answer, ())

    def run(self, folder: Path, answer: Answer, flags: tuple[str, ...]) -> Failure | None:
        """Leaves its log in the folder, as `schedlab.csv`."""
        log = folder / "schedlab.csv"
        log.unlink(missing_ok=True)
        command: list[str | Path] = [self.binary, "run", "--conf", folder, "--trace", folder / TRACE]
        command += ["--decisions", log, "--threaded-modes", "off", *flags]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=self.timeout_s)
        except subprocess.TimeoutExpired:
            return Failure("timeout", f"still running after {self.timeout_s:g} s", flags)
        if done.returncode not in EXITS_ALLOWED[answer.status]:
            if done.returncode == 0:
                return Failure("accepts what Hadoop refuses", answer.notes.strip(), flags)
            last_words = "\n".join(done.stderr.strip().splitlines()[-6:])
            return Failure(f"exit {done.returncode}", last_words, flags)
        if answer.log is None:
            return None
        if not log.exists():
            return Failure("no log", "--decisions wrote nothing", flags)
        difference = decisions.compare(answer.log, log)
        return Failure("logs differ", str(difference), flags, difference.at_ms) if difference else None
