"""Counts the instructions of a few small runs under callgrind, and holds them to a baseline.

Exit 0: all are within the margin; 1: a count grew; 2: bad usage, a broken tool or no baseline.
"""

import argparse
import json
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

from . import ROOT, process
from .bench import Run
from .inputs import Inputs
from .process import RunFailed
from .workloads import Draw
from .workloads.flat import flat
from .workloads.steady import Steady

BASELINE = ROOT / "benches" / "speed" / "instructions.json"
MARGIN = 0.10
OTHER_COMPILER_MARGIN = 0.25
LIMIT_S = 600
CASES = {
    "capacity": Steady("capacity", nodes=200, queues=25).workload(),
    "fair": Steady("fair", nodes=200, queues=25).workload(),
    "capacity-preemption": Steady("capacity-preemption", nodes=100, queues=25, load=1.5).workload(),
    "fair-preemption": Steady("fair-preemption", nodes=100, queues=25, load=1.5).workload(),
    "flat-fcfs": flat(1.2, jobs=50_000),
}


class Counts(TypedDict):
    """The baseline holds one of these for each CPU architecture."""

    rustc: str
    instructions: dict[str, int]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser("instructions", description=__doc__)
    add = parser.add_argument
    add("--schedlab", type=Path, metavar="PATH", help="default: what `cargo build --release` builds")
    add("--accept", action="store_true", help="make these counts the baseline of this architecture")
    args = parser.parse_args(argv)
    try:
        baselines: dict[str, Counts] = json.loads(BASELINE.read_text())
        machine = platform.machine()
        recorded = baselines[machine]["instructions"] if machine in baselines else {}
        if not args.accept and recorded.keys() != CASES.keys():
            raise RunFailed(f"{BASELINE.name} has no counts of these cases on {machine}; --accept adds them")
        counts = _measure(process.release_binary(args.schedlab))
        if not args.accept:
            return 0 if _within_margin(counts, baselines[machine]) else 1
        BASELINE.write_text(json.dumps(baselines | {machine: counts}, indent=2) + "\n")
        print(f"wrote {BASELINE}")
    except (OSError, RunFailed, subprocess.CalledProcessError) as error:
        print(f"instructions: {error}", file=sys.stderr)
        return 2
    return 0


def _measure(binary: Path) -> Counts:
    compiler = re.search(rb"rustc version (\d[\w.-]*)", binary.read_bytes())
    with tempfile.TemporaryDirectory(prefix="schedlab-instructions-") as scratch:
        inputs = Inputs(Path(scratch), Draw(seed=1))
        counts = {name: _count(binary, name, inputs) for name in CASES}
    return {"rustc": compiler[1].decode() if compiler else "unknown", "instructions": counts}


def _count(binary: Path, name: str, inputs: Inputs) -> int:
    profile = inputs.root / "callgrind.out"
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={profile}"]
    run = Run.of(process.once([*valgrind, binary, "run", *inputs.arguments(CASES[name]), "--json"], LIMIT_S))
    if "preemption" in name and not run.summary["containers"]["preempted"]:
        raise RunFailed(f"{name} preempts nothing, so it does not measure preemption")
    total = re.search(r"^summary: (\d+)", profile.read_text(), re.M)
    if not total:
        raise RunFailed(f"callgrind gave no total for {name}")
    return int(total[1])


def _within_margin(counts: Counts, baseline: Counts) -> bool:
    margin = MARGIN
    if counts["rustc"] != baseline["rustc"]:
        margin = OTHER_COMPILER_MARGIN
        print(f"The baseline is of rustc {baseline['rustc']} and this binary of {counts['rustc']}.")
        print(f"A change may be the compiler's, so the margin is {margin:.0%} and not {MARGIN:.0%}.")
    within = True
    for name, count in counts["instructions"].items():
        before = baseline["instructions"][name]
        change = count / before - 1
        verdict = "ok" if change >= -margin else "ok; --accept would keep this gain"
        if change > margin:
            within, verdict = False, f"FAILED: more than {margin:.0%} above the baseline"
        print(f"{name:20} {before:>14,} -> {count:>14,} {change:+7.1%}  {verdict}")
    return within
