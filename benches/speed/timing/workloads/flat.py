"""Jobs of one task and 1 to 4 cores, with Poisson arrivals, on the cluster that `floor.rs` simulates."""

import math
import random

from harness.case import Case

from . import Draw, Workload

NODES = 1000
CORES = 32
MEDIAN_S = 60
MEAN_CORE_SECONDS = 2.5 * MEDIAN_S * math.exp(0.5)
FILE = "trace.csv"
FLAGS = ("--policy", "fcfs", "--heartbeat", "off", "--nodes", str(NODES), "--node-vcores", str(CORES))


def flat(load: float, jobs: int = 1_000_000) -> Workload:
    def generate(draw: Draw) -> Case:
        dice, clock = random.Random(draw.seed), 1.0
        rows = ["app,submit_s,duration_s,vcores\n"]
        for job in range(1, draw.scaled(jobs) + 1):
            clock += dice.expovariate(load * NODES * CORES / MEAN_CORE_SECONDS)
            duration = max(1, round(dice.lognormvariate(math.log(MEDIAN_S), 1)))
            rows.append(f"{job},{int(clock)},{duration},{dice.randint(1, 4)}\n")
        return Case.of_text("flat", {FILE: "".join(rows)})

    return Workload(f"flat-{jobs}-{load}", generate, FILE, FLAGS)
