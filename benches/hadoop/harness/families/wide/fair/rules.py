"""Placement rules. Hadoop requires that the last rule places every app, and that no other does."""

from ..world import World


def policy(world: World) -> list[str]:
    dice = world.dice
    rules = [_rule("specified", dice.maybe(0.6))] if dice.maybe(0.85) else []
    rules += [_passing(world) for _ in range(dice.randint(0, 3))]
    dice.shuffle(rules)
    return [*rules, _final(world)]


def _rule(name: str, create: bool, queue: str = "", parent: str = "") -> str:
    attributes = f'name="{name}"' + ("" if create else ' create="false"') + (queue and f' queue="{queue}"')
    return f"<rule {attributes}>{parent}</rule>" if parent else f"<rule {attributes}/>"


def _some_parent(world: World) -> str:
    parents = [queue.path for queue in world.root.walk() if not queue.is_leaf]
    return world.dice.pick(*parents, "root.fresh")


def _passing(world: World) -> str:
    dice = world.dice
    parent = dice.pick(
        _rule("primaryGroup", create=False),
        _rule("secondaryGroupExistingQueue", create=dice.maybe(0.5)),
        _rule("default", create=False, queue=_some_parent(world)),
    )
    under = _rule("default", create=False, queue=_some_parent(world))
    return dice.pick(
        _rule("user", create=False),
        _rule("primaryGroup", create=False),
        _rule("secondaryGroupExistingQueue", create=True),
        _rule("secondaryGroupExistingQueue", create=True, parent=under),
        _rule("primaryGroup", create=dice.maybe(0.5), parent=under),
        _rule("nestedUserQueue", create=dice.maybe(0.7), parent=parent),
        _rule("nestedUserQueue", create=False, parent=_rule("primaryGroup", create=True)),
        _rule("default", create=False, queue=dice.pick("nowhere", dice.choice(world.leaves()).name)),
    )


def _final(world: World) -> str:
    dice = world.dice
    under = _rule("default", create=True, queue=_some_parent(world))
    return dice.pick(
        _rule("user", create=True),
        _rule("primaryGroup", create=True),
        _rule("default", create=True),
        _rule("default", create=True, queue=world.reference(dice.choice(world.leaves()))),
        _rule("nestedUserQueue", create=True, parent=_rule("primaryGroup", create=True)),
        _rule(dice.pick("nestedUserQueue", "user", "primaryGroup"), create=True, parent=under),
        _rule("reject", create=True),
    )
