"""Runs one process and says what it cost."""

import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import ROOT

Command = Sequence[str | Path]

MOST_RUNS = 5
REPEAT_BUDGET_S = 5


class RunFailed(Exception):
    """The process failed, ran out of time, or gave a wrong answer."""


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    peak_bytes: int
    output: str


def once(command: Command, limit_s: float) -> Cost:
    """User and system time over all threads, and peak resident memory."""
    name = Path(command[0]).name
    with tempfile.TemporaryDirectory(prefix="schedlab-speed-") as scratch:
        out, err, peak = (Path(scratch, file) for file in ("out", "err", "peak"))
        # Linux starts a child's peak memory at its parent's, so the parent is GNU time and not Python.
        timed = ["time", "--format=%M", f"--output={peak}", *command]
        with out.open("wb") as stdout, err.open("wb") as stderr:
            child = subprocess.Popen(timed, stdout=stdout, stderr=stderr, start_new_session=True)
        ended = False
        try:
            ended = _ends_within(child.pid, limit_s)
        finally:
            if not ended:
                os.killpg(child.pid, signal.SIGKILL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if not ended:
            raise RunFailed(f"{name} exceeded the limit of {limit_s:g} s")
        if child.returncode:
            last_words = " ".join(err.read_text().splitlines()[-3:])
            raise RunFailed(f"{name} exited with {child.returncode}: {last_words}")
        return Cost(usage.ru_utime + usage.ru_stime, int(peak.read_text()) * 1024, out.read_text())


def _ends_within(pid: int, limit_s: float) -> bool:
    handle = os.pidfd_open(pid)
    try:
        return bool(select.select([handle], [], [], limit_s)[0])
    finally:
        os.close(handle)


def best(command: Command, limit_s: float) -> Cost:
    """The cheapest of a few runs, or one run if it is long."""
    runs = [once(command, limit_s)]
    while len(runs) < MOST_RUNS and sum(run.cpu_s for run in runs) < REPEAT_BUDGET_S:
        runs.append(once(command, limit_s))
    return min(runs, key=lambda run: run.cpu_s)


def release_binary(given: Path | None) -> Path:
    """Builds schedlab, unless the user names a binary."""
    if given:
        return given.resolve(strict=True)
    subprocess.run(["cargo", "build", "--release", "--locked", "--bin", "schedlab"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "schedlab"
