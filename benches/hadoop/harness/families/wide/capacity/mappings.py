"""Rules that place apps in queues, in the legacy format and in JSON."""

import json

from ....case import Event, Settings
from ..world import APP_NAMES, World

GROUPS = ["etl", "ops", "science"]
UNDER_A_PARENT = [
    "user",
    "primaryGroup",
    "secondaryGroup",
    "primaryGroupUser",
    "secondaryGroupUser",
    "applicationName",
]
VARIABLES = ["%user", "%primary_group", "%secondary_group", "%application", "%specified"]


def settings(world: World) -> Settings:
    dice = world.dice
    if not world.has("placement"):
        return {}
    conf: Settings = {}
    dice.some(conf, 0.4, "queue-mappings-override.enable", True)
    if dice.maybe(0.5):
        rules = [_legacy_rule(world) for _ in range(dice.randint(1, 4))]
        if dice.maybe(0.8):
            rules.append(f"u:%user:{_leaf(world)}")
        return conf | {"queue-mappings": dice.pick(",", ", ").join(rules)}
    everyone = {"type": "user", "matches": "*"}
    described = [_json_rule(world) for _ in range(dice.randint(2, 6))]
    if dice.maybe(0.92):
        described.insert(0, everyone | {"policy": "setDefaultQueue", "value": _leaf(world)})
    if dice.maybe(0.8):
        described.append(everyone | {"policy": "defaultQueue"})
    return conf | {"mapping-rule-format": "json", "mapping-rule-json": json.dumps({"rules": described})}


def by_app_name(world: World) -> Settings:
    """Legacy rules for app names, whose key lies outside the scheduler's prefix."""
    dice = world.dice
    if not (world.has("placement") and dice.maybe(0.3)):
        return {}
    rules = [f"{dice.choice(APP_NAMES)}:{_leaf(world)}", f"%application:{_parent(world)}.%application"]
    return {"yarn.scheduler.queue-placement-rules.app-name": ",".join(rules[: dice.randint(1, 2)])}


def _leaf(world: World) -> str:
    """A rule must name its queue without ambiguity."""
    leaf = world.dice.choice(world.leaves())
    unique = sum(queue.name == leaf.name for queue in world.root.walk()) == 1 and not world.creators()
    return leaf.name if unique and world.dice.maybe(0.3) else leaf.path


def _parent(world: World) -> str:
    parents = [queue for queue in world.root.walk() if not queue.is_leaf]
    return world.dice.choice(parents + world.creators() * 4).path


def _path(world: World) -> str:
    dice, variable = world.dice, world.dice.choice(VARIABLES)
    parent = _parent(world)
    return dice.pick(
        _leaf(world),
        variable,
        f"{parent}.{variable}",
        f"{parent}.%user",
        f"{parent}.{dice.pick('%primary_group', '%secondary_group')}.%user",
    )


def _legacy_rule(world: World) -> str:
    dice = world.dice
    source = dice.pick("u:%user", "u:%user", f"u:{dice.pick(*world.users)}", f"g:{dice.choice(GROUPS)}")
    return f"{source}:{_path(world)}"


def _json_rule(world: World) -> Event:
    dice = world.dice
    kind, matches = dice.pick(
        ("user", "*"),
        ("user", "*"),
        ("user", dice.pick(*world.users)),
        ("group", dice.choice(GROUPS)),
        ("application", dice.choice(APP_NAMES)),
    )
    narrow = [] if matches == "*" else ["reject", "defaultQueue", "setDefaultQueue"]
    policy = dice.pick(*UNDER_A_PARENT, "user", "specified", "specified", "custom", "custom", *narrow)
    rule: Event = {"type": kind, "matches": matches, "policy": policy}
    if policy in UNDER_A_PARENT:
        dice.some(rule, 0.8, "parentQueue", _parent(world))
    elif policy == "custom":
        rule["customPlacement"] = dice.pick(_path(world), _path(world), _path(world), "%default")
    elif policy == "setDefaultQueue":
        rule["value"] = _leaf(world)
    dice.some(rule, 0.3, "create", True, False)
    dice.some(rule, 0.3, "fallbackResult", "skip", "skip", "placeDefault", *["reject"] * bool(narrow))
    return rule
