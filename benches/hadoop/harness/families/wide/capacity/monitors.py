"""Preemption, and the monitors that look after auto-created queues."""

from ....case import Settings
from ...names import MANAGER, MONITORS, PREEMPTION
from ..world import World

BALANCE = "preemption-to-balance-queue-after-satisfied."
INTRA = "intra-queue-preemption."
BY_PRIORITY = "ordering-policy.priority-utilization.underutilized-preemption."


def policies(world: World) -> Settings:
    """Which monitors run, and how often."""
    dice = world.dice
    site: Settings = {}
    names = []
    if world.has("preemption"):
        names.append("monitor.capacity.ProportionalCapacityPreemptionPolicy")
        dice.some(site, 0.4, PREEMPTION + "monitoring_interval", 1000, 2500, 5000)
    kinds = {queue.creates for queue in world.creators()}
    if "v1" in kinds and dice.maybe(0.7):
        names.append("scheduler.capacity.QueueManagementDynamicEditPolicy")
        interval = "yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval"
        dice.some(site, 0.4, interval, 1000, 4000)
    if "v2" in kinds and dice.maybe(0.7):
        names.append("scheduler.capacity.AutoCreatedQueueDeletionPolicy")
    if names:
        site[MONITORS + "enable"] = True
    if names and kinds:
        site[MONITORS + "policies"] = ",".join(MANAGER + name for name in names)
    return site


def site(world: World) -> Settings:
    if not world.has("preemption"):
        return {}
    dice, some = world.dice, world.dice.some
    conf: Settings = {}
    some(conf, 0.8, "max_wait_before_kill", 0, 2000, 6000)
    some(conf, 0.7, "total_preemption_per_round", 0.05, 0.3, 1)
    some(conf, 0.7, "natural_termination_factor", 0.5, 1, 1)
    some(conf, 0.4, "max_ignored_over_capacity", 0, 0.3, 1.5)
    some(conf, 0.04, "observe_only", True)
    some(conf, 0.3, "conservative-drf", True)
    reserved = 0.6 if world.has("reservations") else 0.15
    some(conf, reserved, "select_based_on_reserved_containers", True)
    some(conf, reserved / 2, "additional_res_balance_based_on_reserved_containers", True)
    if dice.maybe(0.3):
        conf[BALANCE + "enabled"] = True
        some(conf, 0.8, BALANCE + "max-wait-before-kill", 1000, 8000)
    if world.has("intra-queue") or dice.maybe(0.15):
        conf[INTRA + "enabled"] = True
        some(
            conf,
            0.6,
            INTRA + "preemption-order-policy",
            "priority_first",
            "priority_first",
            "userlimit_first",
        )
        some(conf, 0.4, INTRA + "minimum-threshold", 0, 0.2, 0.9)
        some(conf, 0.6, INTRA + "max-allowable-limit", 0.1, 0.5, 1)
        some(conf, 0.3, INTRA + "conservative-drf", False)
    return {PREEMPTION + key: value for key, value in conf.items()}


def settings(world: World) -> Settings:
    """The part that belongs in capacity-scheduler.xml."""
    if not world.has("preemption"):
        return {}
    some = world.dice.some
    conf: Settings = {}
    some(conf, 0.2, "lazy-preemption-enabled", True)
    if world.dice.maybe(0.7 if world.has("reservations") else 0.1):
        conf[BY_PRIORITY + "enabled"] = True
        some(conf, 0.9, BY_PRIORITY + "reserved-container-delay-ms", 0, 1000, 5000)
        some(conf, 0.6, BY_PRIORITY + "allow-move-reservation", True)
    for queue in list(world.root.walk())[1:]:
        some(conf, 0.12, f"{queue.path}.disable_preemption", True, True, False)
        some(conf, 0.1, f"{queue.path}.{INTRA}disable_preemption", True, True, False)
    return conf
