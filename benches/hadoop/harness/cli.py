"""The command line. Exit 0: all agree; 1: a case failed; 2: bad usage or a broken tool."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from . import families, session
from .case import TRACE, Case
from .families import load, real_conf
from .hadoop import Hadoop, ReferenceBroken
from .schedlab import Schedlab

TARGET = Path(__file__).resolve().parents[3] / "target"
OTHER_COMMANDS = """other commands:
  check families
  check generate FAMILY SEED FOLDER
  check generate-load SCHEDULER NODES QUEUES SECONDS LOAD SEED FOLDER"""


def main(argv: list[str]) -> int:
    try:
        match argv:
            case ["families"]:
                print(*families.NAMES, sep="\n")
            case ["generate", *rest]:
                _generate(rest)
            case ["generate-load", *rest]:
                _generate_load(rest)
            case _:
                return _check(argv)
    except (OSError, ReferenceBroken) as error:
        print(f"check: {error}", file=sys.stderr)
        return 2
    return 0


def _generate(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("check generate", description="Writes one seeded case.")
    parser.add_argument("family", choices=families.NAMES, metavar="family")
    parser.add_argument("seed")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args(argv)
    families.generate(args.family, args.seed).write(args.folder)


def _generate_load(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("check generate-load", description=load.__doc__)
    parser.add_argument("scheduler", choices=load.SCHEDULERS)
    parser.add_argument("nodes", type=int)
    parser.add_argument("queues", type=int)
    parser.add_argument("seconds", type=int)
    parser.add_argument("load", type=float, help="offered share of memory; 1.1 keeps a backlog")
    parser.add_argument("seed")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args(argv)
    case = load.generate(args.scheduler, args.nodes, args.queues, args.seconds, args.load, args.seed)
    case.write(args.folder)


def _check_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "check",
        description="Compares schedlab's decisions with Hadoop's, with and without --every-heartbeat.",
        epilog=OTHER_COMMANDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("families", nargs="*", metavar="FAMILY", help="names or globs (default: all)")
    add("--seeds", type=seeds, default="1..10", help="such as 7, 1..50 or 3,10..12 (default: 1..10)")
    add("--case", nargs="+", type=Path, default=[], metavar="DIR", help="existing case folders")
    add("--conf", nargs="+", type=Path, default=[], metavar="FILE", help="scheduler files to give workloads")
    add("--schedlab", type=Path, default=TARGET / "release" / "schedlab", metavar="PATH")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for one schedlab run (default: 120)")
    add("--failures", type=Path, default=TARGET / "hadoop", metavar="DIR", help="where failed cases go")
    add("--show", type=int, default=3, metavar="N", help="failures printed for each family (default: 3)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--shrink", action="store_true", help="shrink the failures that are printed")
    add("--record", type=Path, metavar="DIR", help="write the cases with Hadoop's logs; compare nothing")
    add("--hadoop-only", action="store_true", help="fill the cache and count the kinds of decision")
    return parser


def seeds(text: str) -> list[str]:
    chosen: list[str] = []
    for part in text.split(","):
        first, is_range, last = part.partition("..")
        chosen += map(str, range(int(first), int(last) + 1)) if is_range else [part]
    if not chosen:
        raise ValueError(text)
    return chosen


def _check(argv: list[str]) -> int:
    parser = _check_parser()
    args = parser.parse_intermixed_args(argv)
    for pattern in args.families:
        if not any(fnmatchcase(name, pattern) for name in families.NAMES):
            parser.error(f"no family matches {pattern}; `check families` lists them")
    # A glob such as cases/* may catch a README.
    args.case = [path for path in args.case if not path.is_file()] or args.case
    for folder in args.case:
        if not (folder / TRACE).exists():
            parser.error(f"{folder} holds no {TRACE}")
    if not (args.record or args.hadoop_only or args.schedlab.is_file()):
        parser.error(f"{args.schedlab} is missing; run `cargo build --release` or give --schedlab")
    agreed = True
    with closing(Hadoop()) as hadoop:
        schedlab = Schedlab(args.schedlab.resolve(), args.timeout)
        comparison = session.Comparison(hadoop, schedlab, args.failures, args.shrink, args.show)
        for group, cases in _groups(args):
            if args.record:
                session.record(hadoop, group, cases, args.record)
            elif args.hadoop_only:
                session.survey(hadoop, group, cases)
            else:
                agreed &= comparison.run(group, cases)
    return 0 if agreed else 1


def _groups(args: argparse.Namespace) -> Iterator[tuple[str, Iterable[Case]]]:
    """The cases asked for, in groups that get one tally each."""
    patterns = args.families or ([] if args.case or args.conf else ["*"])
    for name in families.NAMES:
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            yield name, map(partial(families.generate, name), args.seeds)
    if args.case:
        yield "cases", map(Case.read, args.case)
    for file in args.conf:
        yield real_conf.name(file), map(partial(real_conf.wrap, file), args.seeds)
