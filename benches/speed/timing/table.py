"""Prints schedlab's speed against its targets, as Markdown.

Exit 0: every target is met; 1: a row is short or failed; 2: bad usage or a broken tool.
"""

import argparse
import math
import os
import platform
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from . import ROOT, process
from .bench import Bench
from .comparisons import MIB, Result
from .inputs import Inputs
from .process import RunFailed
from .rows import ROWS, Row
from .workloads import Draw

COLUMNS = ("Row", "Containers", "CPU s", "ns each", "Peak MiB", "Against", "Figure", "Target", "Result")
VERDICTS = {True: "met", False: "**short**", None: ""}


def main(argv: list[str]) -> int:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    for pattern in args.rows:
        if not any(_matches(row, pattern) for row in ROWS):
            parser.error(f"no row matches {pattern}; --list shows them")
    rows = [row for row in ROWS if any(_matches(row, pattern) for pattern in args.rows or ["*"])]
    inputs = Inputs(args.inputs.resolve(), Draw(args.seed, args.scale))
    try:
        if args.list:
            for row in rows:
                print(f"{row.name:32}", *(workload.name for workload in row.workloads))
        elif args.generate:
            for workload in {each.name: each for row in rows for each in row.workloads}.values():
                print("schedlab run", *inputs.arguments(workload), flush=True)
        else:
            return _print_table(rows, Bench(process.release_binary(args.schedlab), inputs, args.limit))
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"table: {error}", file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("table", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="names, globs, or groups such as `scaling` (default: all)")
    add("--schedlab", type=Path, metavar="PATH", help="default: what `cargo build --release` builds")
    add("--seed", type=int, default=1, help="of the workloads (default: 1)")
    add("--scale", type=positive, default=1, help="multiplies simulated time and counts of apps and tasks")
    add("--limit", type=positive, default=3600, metavar="SECONDS", help="for one run (default: 3600)")
    add("--inputs", type=Path, default=ROOT / "target" / "speed", metavar="DIR", help="where workloads go")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="list the rows and their workloads")
    add("--generate", action="store_true", help="write the workloads, and print the command for each")
    return parser


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def _matches(row: Row, pattern: str) -> bool:
    return fnmatchcase(row.name, pattern) or fnmatchcase(row.name, f"{pattern}-*")


def _print_table(rows: list[Row], bench: Bench) -> int:
    draw = bench.inputs.draw
    caveat = "" if draw.scale == 1 else f" Scale {draw.scale:g}: the targets are set for scale 1."
    print(f"{_machine()}. Seed {draw.seed}.{caveat}\n")
    _print_cells(*COLUMNS)
    _print_cells("---", *["---:"] * 4, *["---"] * 4)
    status = 0
    for row in rows:
        try:
            result = row.measure(bench)
        except RunFailed as failure:
            _print_cells(f"`{row.name}`", *[""] * (len(COLUMNS) - 2), f"**failed**: {failure}")
            status = 1
        else:
            _print_cells(f"`{row.name}`", *_cells(result))
            status |= result.met is False
    return status


def _cells(result: Result) -> list[str]:
    run, cost = result.run, result.run.cost
    sizes = f"{run.containers:,} {cost.cpu_s:,.3f} {run.container_ns:,.0f} {cost.peak_bytes / MIB:,.1f}"
    return [*sizes.split(), result.against, result.ratio, result.target, VERDICTS[result.met]]


def _print_cells(*cells: str) -> None:
    print("|", " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells), "|", flush=True)


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
