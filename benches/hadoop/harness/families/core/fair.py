"""A core family's fair-scheduler.xml."""

from ...case import Settings
from .plan import Plan


def allocations(plan: Plan) -> str:
    dice = plan.dice
    top: Settings = {"defaultQueueSchedulingPolicy": "drf" if plan.dominant else "fair"}
    if plan.has("limits"):
        dice.some(top, 0.3, "userMaxAppsDefault", 2, 4)
    if plan.has("preemption"):
        top["defaultFairSharePreemptionTimeout"] = dice.pick(2, 10)
        dice.some(top, 0.6, "defaultFairSharePreemptionThreshold", 0.8, 1)
    text = "".join(f"  <{key}>{value}</{key}>\n" for key, value in top.items())
    text += "".join(_queue(plan, child, "  ") for child in plan.tree["root"])
    if plan.has("placement") and dice.maybe(0.8):
        first = f'<rule name="specified" create="{dice.pick("true", "false")}"/>'
        last = dice.pick(
            '<rule name="user"/>',
            '<rule name="primaryGroup"/>',
            '<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule>',
            f'<rule name="default" queue="{dice.choice(plan.leaves)}"/>',
        )
        text += f"  <queuePlacementPolicy>{first}{last}</queuePlacementPolicy>\n"
    return f"<allocations>\n{text}</allocations>\n"


def _queue(plan: Plan, path: str, indent: str) -> str:
    some = plan.dice.some
    leaf = path not in plan.tree
    queue: Settings = {}
    some(queue, 0.7, "weight", 0.5, 2, 3, 5)
    policies = ["fifo", "fair"] if leaf else []
    some(queue, 0.3, "schedulingPolicy", *policies, "drf" if plan.dominant else "fair")
    if plan.has("limits"):
        some(queue, 0.3, "minResources", "8192 mb, 4 vcores", "20000mb,8vcores")
        some(queue, 0.3, "maxResources", "32768 mb, 16 vcores", "60%", "memory-mb=50%, vcores=80%")
        some(queue, 0.2, "maxRunningApps", 1, 3)
        some(queue, 0.3 * leaf, "maxAMShare", -1, 0.3, 0.8)
    if plan.has("preemption"):
        some(queue, 0.4, "minSharePreemptionTimeout", 2, 10)
        some(queue, 0.1, "allowPreemptionFrom", "false")
    if plan.has("placement"):
        some(queue, 0.3, "aclSubmitApps", "ana,ben ops")
    body = [f"{indent}  <{key}>{value}</{key}>\n" for key, value in queue.items()]
    body += [_queue(plan, child, indent + "  ") for child in plan.tree.get(path, [])]
    return f'{indent}<queue name="{path.split(".")[-1]}">\n{"".join(body)}{indent}</queue>\n'
