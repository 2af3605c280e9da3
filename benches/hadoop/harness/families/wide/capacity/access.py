"""Who may submit, administer, and ask for which priority."""

from ....case import Settings
from ..world import ACLS, WORKFLOWS, World

PRIORITY_ACLS = [
    "[user=ana max_priority=5 default_priority=2][user=eli group=ops max_priority=2 default_priority=0]",
    "[user=ana,ben,cy max_priority=3 default_priority=0] "
    "[user=dee group=science,ops max_priority=10 default_priority=4]",
    "[user=* max_priority=3 default_priority=1][user=ben max_priority=20 default_priority=7]",
    "*",
]


def settings(world: World) -> Settings:
    dice = world.dice
    conf: Settings = {}
    if world.has("acls"):
        # Root admits everybody unless told otherwise, and its children inherit that.
        dice.some(conf, 0.8, "root.acl_submit_applications", " ", " ", "ana")
        dice.some(conf, 0.9, "root.acl_administer_queue", " ", " ", "ben")
        for queue in list(world.root.walk())[1:]:
            dice.some(
                conf,
                0.9 if queue.parent is world.root else 0.4,
                f"{queue.path}.acl_submit_applications",
                *ACLS,
            )
            dice.some(conf, 0.4, f"{queue.path}.acl_administer_queue", *ACLS)
            if queue.is_leaf and world.has("priority"):
                dice.some(conf, 0.3, f"{queue.path}.acl_application_max_priority", *PRIORITY_ACLS)
    if world.has("placement") and world.has("priority") and dice.maybe(0.6):
        queues = list(world.root.walk())
        conf["workflow-priority-mappings"] = ",".join(
            f"{dice.choice(WORKFLOWS)}:{dice.choice(queues).path}:{dice.pick(1, 2, 4, 15)}" for _ in range(5)
        )
        dice.some(conf, 0.85, "workflow-priority-mappings-override.enable", True)
    return conf
