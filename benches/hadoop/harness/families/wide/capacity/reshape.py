"""The changes to the queue tree that a refresh may make. Hadoop applies half of one that it refuses."""

from ..world import Queue, World


def change(world: World) -> list[str]:
    """Returns the queues that must be emptied first: only one that has drained may go or become a parent."""
    dice = world.dice
    emptied = []
    for queue in list(world.root.walk()):
        if queue.state == "STOPPED" and queue.parent and not queue.parent.is_stopped:
            emptied += _follow_up(world, queue)
    running = [queue for queue in world.root.walk() if not queue.is_stopped]
    if dice.maybe(0.4):
        world.grow(dice.choice([queue for queue in running if queue.children]), 1)
    if dice.maybe(0.6) and len(running) > 2:
        stopped = dice.choice(running[1:])
        for queue in stopped.walk():
            queue.state = ""  # Hadoop refuses RUNNING under STOPPED
        stopped.state = "STOPPED"
    return emptied


def _follow_up(world: World, queue: Queue) -> list[str]:
    """Restarts, removes, converts or leaves a queue that was stopped earlier."""
    assert queue.parent
    static = not any(each.creates for each in queue.walk())
    others = any(leaf not in queue.walk() for leaf in world.leaves())
    match world.dice.pick("restart", "remove", "convert", "convert", "leave"):
        case "restart":
            for each in queue.walk():
                each.state = "RUNNING"
            return []
        case "remove" if static and others and len(queue.parent.children) > 1:
            queue.parent.children.remove(queue)
        case "convert" if static:
            queue.state = ""
            if queue.children:
                queue.children.clear()
            else:
                world.grow(queue, 2)
        case _:
            return []
    # Killing the running apps starts those that max-parallel-apps held back.
    return [queue.path] * 2
