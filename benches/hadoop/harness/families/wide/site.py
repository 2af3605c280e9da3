"""The settings in yarn-site.xml that all schedulers share."""

from ...case import Settings
from ..names import MAX_PRIORITY
from .world import World

MANAGER = "yarn.resourcemanager."


def lasting(world: World) -> Settings:
    """Those that Hadoop reads once, at its start."""
    dice, some = world.dice, world.dice.some
    site: Settings = {}
    some(site, 0.5, "yarn.scheduler.minimum-allocation-mb", 256, 512, 1000, 2048)
    some(site, 0.2, MANAGER + "nodemanagers.heartbeat-interval-ms", 500, 3000)
    if world.has("limits"):
        some(site, 0.1, "yarn.scheduler.minimum-allocation-vcores", 2)
        some(site, 0.2, "yarn.scheduler.maximum-allocation-vcores", 6, 32)
    for name in world.resources:
        some(site, 0.2, f"yarn.resource-types.{name}.maximum-allocation", 1, 4)
    if world.has("acls") and dice.maybe(0.8):
        site["yarn.acl.enable"] = True
        some(site, 0.9, "yarn.admin.acl", "admin", "admin", "admin,eli", "admin science")
    if world.has("placement") and dice.maybe(0.4):
        tags = MANAGER + "application-tag-based-placement."
        site |= {tags + "enable": True, tags + "username.whitelist": dice.pick("ana", "ana,ben,cy,dee")}
        some(site, 0.3, tags + "force-lowercase", False)
    if world.has("lifetimes"):
        some(site, 0.3, MANAGER + "application-timeouts.monitor.interval-ms", 1000, 7000)
    if world.has("faults") or world.has("preemption"):
        some(site, 0.3, MANAGER + "am.max-attempts", 1, 3)
        some(site, 0.2, MANAGER + "am.global.max-attempts", 1, 4)
        some(site, 0.1, MANAGER + "am-scheduling.node-blacklisting-enabled", True)
    if world.has("labels"):
        site["yarn.node-labels.enabled"] = True
        some(site, 0.15, MANAGER + "node-labels.am.default-node-label-expression", *world.root.labels)
        some(site, 0.3, MANAGER + "node-labels.am.allow-non-exclusive-allocation", True, False)
        some(site, 0.2, "yarn.node-labels.exclusive-enforced-partitions", *world.root.labels)
    return site


def refreshable(world: World) -> Settings:
    """Those that are drawn anew for each refresh."""
    site: Settings = {}
    if world.max_mb != 8192:
        site["yarn.scheduler.maximum-allocation-mb"] = world.max_mb
    if world.has("priority"):
        world.dice.some(site, 0.9, MAX_PRIORITY, 3, 5, 10, 10)
    return site
