"""Hadoop's long names."""

MANAGER = "org.apache.hadoop.yarn.server.resourcemanager."
CAPACITY = "yarn.scheduler.capacity."
FAIR = "yarn.scheduler.fair."
PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption."
MONITORS = "yarn.resourcemanager.scheduler.monitor."
MAX_PRIORITY = "yarn.cluster.max-application-priority"
DOMINANT = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
GPU = "yarn.io/gpu"


def scheduler_class(kind: str) -> dict[str, object]:
    """The setting that selects `fifo`, `capacity` or `fair`."""
    return {"yarn.resourcemanager.scheduler.class": f"{MANAGER}scheduler.{kind}.{kind.title()}Scheduler"}
