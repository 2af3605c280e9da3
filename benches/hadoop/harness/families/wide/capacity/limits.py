"""Limits on users, masters, apps and lifetimes, and the order of queues and apps."""

from ....case import Settings
from ..world import Queue, World
from .shares import prefix


def settings(world: World) -> Settings:
    conf = _cluster(world)
    for queue in world.root.walk():
        own = leaf(world, queue.labels) if queue.is_leaf else _parent(world)
        if queue.parent and (world.has("priority") or world.has("reservations")):
            world.dice.some(own, 0.7, "priority", 0, 1, 1, 2, -1)
        conf |= {f"{queue.path}.{key}": value for key, value in own.items()}
        # Any key under a label makes Hadoop expect capacities for it, so only leaves get this one.
        for label in queue.labels if queue.is_leaf else []:
            world.dice.some(conf, 0.3, prefix(queue.path, label) + "maximum-am-resource-percent", 0.1, 0.5, 1)
    return conf


def maximum_allocation(world: World, queue: Queue, mb: int) -> Settings:
    """Each spelling goes with one size, so that a refresh never lowers the maximum by changing it."""
    if mb == 4096:
        return {f"{queue.path}.maximum-allocation-mb": mb, f"{queue.path}.maximum-allocation-vcores": 2}
    others = "".join(f",{name}=1" for name in world.resources)
    return {f"{queue.path}.maximum-allocation": f"memory-mb={mb},vcores=3{others}"}


def _cluster(world: World) -> Settings:
    some = world.dice.some
    conf: Settings = {}
    some(conf, 0.9, "maximum-am-resource-percent", 0.2, 0.3, 0.5, 0.8)
    some(conf, 0.3, "user-limit-factor", 3, -1)
    if world.has("limits") or world.has("placement"):
        some(conf, 0.15, "user.max-parallel-apps", 1, 2, 4)
        some(conf, 0.2, f"user.{world.dice.pick('ana', 'ben')}.max-parallel-apps", 1, 2)
    if world.has("limits"):
        some(conf, 0.2, "minimum-user-limit-percent", 25, 50)
        some(conf, 0.15, "maximum-applications", 40, 100)
        some(conf, 0.1, "global-queue-max-application", 4, 8)
        some(conf, 0.1, "max-parallel-apps", 4, 8)
    return conf


def _parent(world: World) -> Settings:
    some = world.dice.some
    conf: Settings = {}
    if world.has("priority") or world.has("reservations"):
        some(conf, 0.9 if world.has("reservations") else 0.5, "ordering-policy", "priority-utilization")
        some(conf, 0.1, "ordering-policy", "utilization")
    if world.has("limits"):
        some(conf, 0.15, "max-parallel-apps", 2, 5)
        some(conf, 0.15, "user-settings.cy.weight", 0.25, 0.8)
    if world.has("labels"):
        some(conf, 0.03, "default-node-label-expression", " ")
    if world.has("lifetimes"):
        some(conf, 0.15, "maximum-application-lifetime", 60, 200)
        some(conf, 0.1, "default-application-lifetime", 25, 40)
    return conf


def leaf(world: World, labels: list[str]) -> Settings:
    """The settings of one leaf or of a template, without the queue's prefix."""
    dice, some = world.dice, world.dice.some
    conf: Settings = {}
    some(conf, 0.7, "user-limit-factor", 2, 10, 100, -1)
    if world.has("preemption"):
        some(conf, 0.8, "user-limit-factor", 100, -1)
    if world.has("limits") or world.has("intra-queue"):
        some(conf, 0.6, "minimum-user-limit-percent", 10, 20, 33, 50)
        if "minimum-user-limit-percent" in conf:
            some(conf, 0.3, "user-settings.ana.weight", 0, 0.5, 1.5, 2)
            some(conf, 0.2, "user-settings.ben.weight", 0.5, 2)
        some(conf, 0.35, "ordering-policy", "fair", "fair", "fair", "fifo", "fifo-for-pending-apps")
        if conf.get("ordering-policy") == "fair":
            some(conf, 0.3, "ordering-policy.fair.enable-size-based-weight", True)
    if world.has("limits"):
        some(conf, 0.15, "user-limit-factor", 0.5, 1, 1.5)
        some(conf, 0.3, "maximum-am-resource-percent", 0.05, 0.4, 0.7, 1)
        some(conf, 0.1, "maximum-applications", 2, 4, 8)
        some(conf, 0.15, "max-parallel-apps", 1, 3)
    if world.has("priority"):
        some(conf, 0.3, "default-application-priority", 1, 4, 20)
    if labels:
        some(conf, 0.25, "default-node-label-expression", *labels)
        if "ordering-policy" not in conf and dice.maybe(0.2):
            conf["ordering-policy"] = "fifo-with-partitions"
            conf["ordering-policy.exclusive-enforced-partitions"] = dice.choice(labels)
    if world.has("lifetimes"):
        some(conf, 0.2, "maximum-application-lifetime", 0, 45, 120)
        some(conf, 0.15, "default-application-lifetime", 0, 20, 45)
    return conf
