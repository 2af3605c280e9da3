"""The ways in which a row holds a run to its target."""

from dataclasses import dataclass
from pathlib import Path

from .bench import Bench, Run
from .process import RunFailed
from .workloads import Workload

MIB = 1 << 20


@dataclass(frozen=True)
class Result:
    run: Run
    against: str
    ratio: str
    target: str = ""
    met: bool | None = None
    """None for a row that has no target."""


def faster_than_hadoop(bench: Bench, workload: Workload, *, times: int) -> Result:
    run, hadoop = bench.schedlab(workload), bench.hadoop(workload)
    ratio = hadoop.cpu_s / run.cost.cpu_s
    against = f"Hadoop: {hadoop.cpu_s:,.1f} s, same log"
    return Result(run, against, f"{ratio:,.0f}x faster", f"≥ {times:,}x", ratio >= times)


def container_to_floor(bench: Bench, workload: Workload, flat: Workload, *, times: int, mib: int) -> Result:
    run = bench.schedlab(workload)
    jobs = (bench.inputs.folder(flat) / flat.trace).read_bytes().count(b"\n") - 1
    job_ns = bench.floor(flat).cpu_s * 1e9 / jobs
    ratio = run.container_ns / job_ns
    met = ratio <= times and run.cost.peak_bytes < mib * MIB
    return Result(run, f"floor: {job_ns:,.0f} ns a job", f"{ratio:.1f}x", f"≤ {times}x, < {mib:,} MiB", met)


def time_to_floor(bench: Bench, flat: Workload, *, times: int) -> Result:
    run, floor = bench.schedlab(flat), bench.floor(flat)
    wait_s, end_s = run.summary["wait_ms"]["total"] / 1000, run.summary["end_ms"] / 1000
    ours = f"total wait {wait_s:.0f} s, last finish {end_s:.0f} s"
    if ours != floor.output.strip():
        raise RunFailed(f"schedlab finds {ours}; the floor finds {floor.output}")
    ratio = run.cost.cpu_s / floor.cpu_s
    against = f"floor: {floor.cpu_s:.3f} s, same result"
    return Result(run, against, f"{ratio:.1f}x", f"≤ {times}x", ratio <= times)


def container_to_base(bench: Bench, workload: Workload, base: Workload, *, times: int | None) -> Result:
    return _relative(bench.schedlab(workload), bench.schedlab(base), times)


def with_output(bench: Bench, workload: Workload, *, option: str) -> Result:
    plain = bench.schedlab(workload)
    return _relative(bench.writing(workload, option), plain, None)


def _relative(run: Run, base: Run, times: int | None) -> Result:
    ratio = run.container_ns / base.container_ns
    target = () if times is None else (f"≤ {times}x", ratio <= times)
    return Result(run, f"base: {base.container_ns:,.0f} ns", f"{ratio:,.2f}x", *target)


def memory_per_app(bench: Bench, long: Workload, short: Workload, *, app_bytes: int) -> Result:
    run, base = bench.schedlab(long), bench.schedlab(short)
    growth = (run.cost.peak_bytes - base.cost.peak_bytes) / max(1, run.apps - base.apps)
    against = f"base: {base.cost.peak_bytes / MIB:,.1f} MiB"
    return Result(run, against, f"{growth:,.0f} B an added app", f"≤ {app_bytes} B", growth <= app_bytes)


def answers_within(bench: Bench, *, scenario: Path, ms: int) -> Result:
    run = bench.command([scenario])
    return Result(run, "", f"{run.cost.cpu_s * 1000:.1f} ms", f"< {ms} ms", run.cost.cpu_s * 1000 < ms)
