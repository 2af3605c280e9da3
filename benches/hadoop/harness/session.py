"""What `check` does with each case: compare, record or only run Hadoop."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import decisions
from .case import TRACE, Case
from .hadoop import NOTES, Answer, Hadoop, Status
from .schedlab import Failure, Schedlab
from .shrink import shrink


@dataclass(frozen=True)
class Comparison:
    hadoop: Hadoop
    schedlab: Schedlab
    failures_folder: Path
    shrinks: bool
    shown: int

    def run(self, group: str, cases: Iterable[Case]) -> bool:
        """Prints the group's first failures and its tally. True if none failed."""
        passed: Counter[Status] = Counter()
        failed: list[str] = []
        for case in cases:
            answer = self.hadoop.answer(case)
            failure = self.schedlab.check(case, answer)
            if failure is None:
                passed[answer.status] += 1
                continue
            failed.append(case.name.removeprefix(f"{group}-"))
            shown = len(failed) <= self.shown
            self._keep(case.name, case, answer, failure, shown)
            if shown and self.shrinks:
                small, failure = shrink(case, failure, self._judge)
                self._keep(f"{case.name}-shrunk", small, self.hadoop.answer(small), failure, shown)
        tally = f"{passed[Status.RAN]} equal, {passed[Status.REFUSED]} refused, {passed[Status.VOID]} void"
        print(f"{group}: {tally}, {len(failed)} failed", *failed, flush=True)
        return not failed

    def _judge(self, case: Case) -> Failure | None:
        return self.schedlab.check(case, self.hadoop.answer(case))

    def _keep(self, name: str, case: Case, answer: Answer, failure: Failure, shown: bool) -> None:
        """Writes a folder that `--case` can replay, with both logs."""
        folder = self.failures_folder / name
        if not (answer.log and answer.log.resolve().is_relative_to(folder.resolve())):
            _replace(folder, case)
            (folder / NOTES).write_text(answer.notes)
            if answer.log:
                decisions.copy(answer.log, folder / "decisions.csv")
        if failure.kind != "timeout":
            self.schedlab.run(folder, answer, failure.flags)
        if shown:
            print(f"FAILED {folder}\n  " + str(failure).replace("\n", "\n  "), flush=True)


def record(hadoop: Hadoop, group: str, cases: Iterable[Case], target: Path) -> None:
    """Writes each case that Hadoop runs, with its log, for tests that have no Java."""
    written: Counter[bool] = Counter()
    for case in cases:
        log = hadoop.answer(case).log
        written[log is not None] += 1
        if log and not log.resolve().is_relative_to((target / case.name).resolve()):
            _replace(target / case.name, case)
            decisions.copy(log, target / case.name / "decisions.csv.gz")
    print(f"{group}: {written[True]} recorded, {written[False]} refused or void", flush=True)


def survey(hadoop: Hadoop, group: str, cases: Iterable[Case]) -> None:
    """Fills the cache, and prints how many of the group's cases hold each kind of decision."""
    statuses: Counter[Status] = Counter()
    kinds: Counter[str] = Counter()
    for case in cases:
        answer = hadoop.answer(case)
        statuses[answer.status] += 1
        if answer.log:
            kinds.update(decisions.census(answer.log).keys())
        else:
            print(f"{case.name} is {answer.status.name.lower()}: {_cause(answer.notes)}")
    print(f"{group}:", ", ".join(f"{statuses[status]} {status.name.lower()}" for status in Status))
    print("  cases with", ", ".join(f"{kind} {count}" for kind, count in sorted(kinds.items())), flush=True)


def _cause(notes: str) -> str:
    """The refusal, or the exception and the place that threw it."""
    _, threw, stack = notes.partition("fault at ")
    lines = stack.splitlines()[1:3] if threw else notes.splitlines()[-1:]
    return " ".join(line.strip() for line in lines)


def _replace(folder: Path, case: Case) -> None:
    """Takes away an earlier case's inputs and logs, but nothing else: the folder may hold someone's notes."""
    earlier = Case.read(folder).files if (folder / TRACE).exists() else {}
    for path in (*earlier, "decisions.csv", "decisions.csv.gz", "schedlab.csv"):
        (folder / path).unlink(missing_ok=True)
    case.write(folder)
