"""Parents that create their children, in the first way (`v1`) or the second (`v2`), and their templates."""

from ....case import Settings
from ..world import ACLS, Queue, World
from . import limits
from .shares import Shares, part, vector

V1 = "auto-create-child-queue."
V2 = "auto-queue-creation-v2."


def settings(world: World, shares: Shares) -> Settings:
    conf: Settings = {}
    for queue in world.creators():
        if queue.creates == "v1":
            conf |= _under(f"{queue.path}.", _first_kind(world, shares, queue))
        else:
            conf |= _second_kind(world, shares, queue)
    if world.creators():
        world.dice.some(conf, 0.85, V2 + "queue-expiration-time", 2, 5, 15)
        world.dice.some(conf, 0.2, V2 + "maximum-queue-depth", 1, 3)
    return conf


def _under(prefix: str, conf: Settings) -> Settings:
    return {prefix + key: value for key, value in conf.items()}


def _leaf_template(world: World, queue: Queue) -> Settings:
    template = limits.leaf(world, queue.labels)
    if world.has("acls"):
        world.dice.some(template, 0.6, "acl_submit_applications", *ACLS)
        world.dice.some(template, 0.3, "acl_administer_queue", *ACLS)
    if world.has("preemption"):
        world.dice.some(template, 0.15, "disable_preemption", True)
    return template


def _first_kind(world: World, shares: Shares, queue: Queue) -> Settings:
    dice = world.dice
    conf: Settings = {V1 + "enabled": True}
    dice.some(conf, 0.2, V1 + "max-queues", 1, 3)
    if not world.has("operations"):  # it could make Hadoop refuse a refresh half-way
        dice.some(conf, 0.25, V1 + "fail-on-exceeding-parent-capacity", True)
    template = _leaf_template(world, queue)
    for label in ("", *queue.labels):
        if size := shares.sizes.get((queue, label)):
            key = f"accessible-node-labels.{label}." if label else ""
            percent = dice.pick(20, 30, 50, 100)
            absolute = shares.mode == "absolute"
            template[key + "capacity"] = vector(part(size, percent)) if absolute else percent
            dice.some(template, 0.3, key + "maximum-capacity", vector(size) if absolute else max(percent, 60))
    return conf | _under("leaf-queue-template.", template)


def _second_kind(world: World, shares: Shares, queue: Queue) -> Settings:
    dice = world.dice
    own: Settings = {V2 + "enabled": True}
    dice.some(own, 0.2, V2 + "max-queues", 2, 4)
    dice.some(own, 0.2, V2 + "maximum-queue-depth", 1, 3)
    conf = _under(f"{queue.path}.", own)
    paths = [queue.path, f"{queue.path}.*"]
    if queue.parent:
        paths.append(f"{queue.parent.path}.*")
    for path in paths:
        for kind in dice.subset(["template", "leaf-template", "parent-template"], 0.4):
            template = _leaf_template(world, queue) if kind == "leaf-template" else {}
            mixed = [] if shares.legacy else [25, "[memory=4096,vcores=2]", "[memory=30%,vcores=2w]"]
            dice.some(template, 0.6, "capacity", "0.5w", "2w", "5w", *mixed)
            dice.some(template, 0.25, "maximum-capacity", 40, 70)
            dice.some(template, 0.25, V2 + "queue-auto-removal.enable", False)
            if kind == "template":
                dice.some(template, 0.3, "max-parallel-apps", 1, 2)
                dice.some(template, 0.4, "maximum-am-resource-percent", 0.2, 0.6)
            for label in queue.labels if path == queue.path else []:
                dice.some(template, 0.7, f"accessible-node-labels.{label}.capacity", "1w", "3w")
            conf |= _under(f"{path}.{V2}{kind}.", template)
    return conf
