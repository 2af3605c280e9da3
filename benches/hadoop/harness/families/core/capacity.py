"""A core family's capacity-scheduler.xml."""

from ...case import Settings
from ..names import CAPACITY, DOMINANT
from .plan import Plan

PRIORITY_ACL = (
    "[user=ana max_priority=5 default_priority=2][user=eli group=ops max_priority=2 default_priority=0]"
)


def settings(plan: Plan) -> Settings:
    dice = plan.dice
    conf: Settings = {"maximum-am-resource-percent": dice.pick(0.1, 0.3, 0.5)}
    if plan.dominant:
        conf["resource-calculator"] = DOMINANT
    if plan.mode == "vector":
        conf["legacy-queue-mode.enabled"] = False
    dice.some(conf, 0.4, "per-node-heartbeat.maximum-offswitch-assignments", 2, 10)
    dice.some(conf, 0.1, "per-node-heartbeat.multiple-assignments-enabled", False)
    dice.some(conf, 0.2, "reservations-continue-look-all-nodes", False)
    if plan.has("locality"):
        dice.some(conf, 0.7, "node-locality-delay", -1, 2, 8)
        dice.some(conf, 0.4, "rack-locality-additional-delay", 0, 5)
    _tree(plan, conf)
    for leaf in plan.leaves:
        _leaf(plan, conf, leaf + ".")
    if plan.has("placement"):
        _placement(plan, conf)
    return {CAPACITY + key: value for key, value in conf.items()}


def _tree(plan: Plan, conf: Settings) -> None:
    dice = plan.dice
    cluster_mb = sum(node["memory_mb"] for node in plan.nodes) * dice.pick(0.8, 1, 1.2)
    sizes = {"root": [cluster_mb, sum(node["vcores"] for node in plan.nodes)]}
    for parent, children in plan.tree.items():
        conf[parent + ".queues"] = ",".join(child.split(".")[-1] for child in children)
        if plan.has("priority") and dice.maybe(0.3):
            conf[parent + ".ordering-policy"] = "priority-utilization"
            conf |= {child + ".priority": dice.randint(0, 2) for child in children}
        for child, share in zip(children, dice.split(len(children)), strict=True):
            memory, cores = sizes[child] = [int(size * share / 100) for size in sizes[parent]]
            mixed_memory = dice.pick(memory, f"{share}%", "2w")
            mixed_cores = dice.pick(cores, f"{share}%", "1w")
            conf[child + ".capacity"] = {
                "percent": share,
                "weight": f"{share / 10}w",
                "absolute": f"[memory={memory},vcores={cores}]",
                "vector": dice.pick(
                    f"{share}", f"{share / 10}w", f"[memory={mixed_memory},vcores={mixed_cores}]"
                ),
            }[plan.mode]
            if plan.mode in ("percent", "weight"):
                dice.some(conf, 0.4, child + ".maximum-capacity", min(100, share + 10), min(100, share + 40))
        for label in "xy" if plan.has("labels") else "":
            conf[f"root.accessible-node-labels.{label}.capacity"] = 100
            for child, share in zip(children, dice.split(len(children)), strict=True):
                conf[child + ".accessible-node-labels"] = "x,y"
                conf[f"{child}.accessible-node-labels.{label}.capacity"] = share


def _leaf(plan: Plan, conf: Settings, leaf: str) -> None:
    some = plan.dice.some
    some(conf, 0.8, leaf + "user-limit-factor", 2, 10, 100, -1)
    if plan.has("limits"):
        some(conf, 0.5, leaf + "minimum-user-limit-percent", 20, 33, 50)
        some(conf, 0.3, leaf + "maximum-am-resource-percent", 0.05, 0.4, 0.7)
        some(conf, 0.1, leaf + "maximum-applications", 4, 8)
        some(conf, 0.15, leaf + "max-parallel-apps", 1, 3)
        if leaf + "minimum-user-limit-percent" in conf:
            some(conf, 0.3, leaf + "user-settings.ana.weight", 0.5, 1.5)
        if not plan.has("operations"):  # a refresh may not lower it
            some(conf, 0.03, leaf + "maximum-allocation-mb", 4096)
        if plan.dice.maybe(0.3):
            conf[leaf + "ordering-policy"] = "fair"
            some(conf, 0.3, leaf + "ordering-policy.fair.enable-size-based-weight", True)
    if plan.has("priority"):
        some(conf, 0.3, leaf + "default-application-priority", 1, 4)
    if plan.has("labels"):
        some(conf, 0.2, leaf + "default-node-label-expression", "x", "y")
    if plan.has("preemption"):
        some(conf, 0.1, leaf + "disable_preemption", True)
    if plan.has("operations"):
        some(conf, 0.15, leaf + "maximum-application-lifetime", 90, 300)


def _placement(plan: Plan, conf: Settings) -> None:
    dice = plan.dice
    rules = [f"{source}:{dice.choice(plan.leaves)}" for source in ("u:ana", "g:ops", "g:science")]
    if not plan.has("labels"):
        _user_queues(plan, conf)
        rules = [*rules[: dice.randint(0, 2)], "u:%user:root.users.%user"]
    conf["queue-mappings"] = ",".join(rules)
    dice.some(conf, 0.3, "queue-mappings-override.enable", True)
    if dice.maybe(0.5):
        conf["root.acl_submit_applications"] = conf["root.acl_administer_queue"] = " "
        for child in plan.tree["root"]:
            conf[child + ".acl_submit_applications"] = dice.pick("*", "*", "ana,ben ops")
        conf["root.users.acl_submit_applications"] = "*"
    if plan.has("priority"):
        conf[dice.choice(plan.leaves) + ".acl_application_max_priority"] = PRIORITY_ACL


def _user_queues(plan: Plan, conf: Settings) -> None:
    """Adds `root.users`, which creates a queue for each user."""
    top = plan.tree["root"]
    conf["root.queues"] = f"{conf['root.queues']},users"
    conf["root.users.capacity"] = 20
    first_kind: Settings = {
        "root.users.auto-create-child-queue.enabled": True,
        "root.users.leaf-queue-template.capacity": plan.dice.pick(25, 50),
        "root.users.leaf-queue-template.user-limit-factor": 10,
    }
    for child, share in zip(top, plan.dice.split(len(top)), strict=True):
        conf[child + ".capacity"] = share * 4 // 5
        conf.pop(child + ".maximum-capacity", None)
    if len(plan.nodes) % 2:  # not a draw, so that it is the same before and after a refresh
        conf |= {key: f"{value}w" for key, value in conf.items() if key.endswith(".capacity")}
        conf["root.users.auto-queue-creation-v2.enabled"] = True
    else:
        conf |= first_kind
