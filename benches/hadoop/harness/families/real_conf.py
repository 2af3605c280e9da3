"""Makes a case of a real scheduler file, unchanged, with a seeded workload over its own queues and labels."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

from ..case import CAPACITY_FILE, FAIR_FILE, RESOURCE_TYPES, SITE, TRACE, Case, properties, trace
from .dice import Dice
from .names import CAPACITY, FAIR, MAX_PRIORITY, MONITORS, scheduler_class
from .wide import operations, workload
from .wide.world import USERS, Queue, World

NAME = re.compile(r"[\w.-]+")
MOST_USERS = 8


def name(file: Path) -> str:
    """With its folder, since many such files share a name."""
    return f"{file.resolve().parent.name}-{file.stem}"


def wrap(file: Path, seed: str) -> Case:
    content = file.read_bytes()
    kind = "fair" if b"<allocations" in content else "capacity"
    dice = Dice(f"{file.name}/{seed}")
    world = World(dice, kind, {"priority", *dice.subset(["preemption", "placement"], 0.4)}, Queue("root"), {})
    try:
        document = ET.fromstring(content)
    except ET.ParseError:
        document = ET.Element("unreadable")  # whether it is valid is for Hadoop to say
    (_read_fair if kind == "fair" else _read_capacity)(world, document)
    if not world.root.children:
        world.root.add("default")
    named = dice.sample(list(world.users.items()), min(MOST_USERS, len(world.users)))
    world.users = dict(named) | dict(list(USERS.items())[: 2 if named else None])
    world.add_nodes(dice.randint(6, 12) + 2 * len(world.root.labels))

    site = scheduler_class(kind) | {MAX_PRIORITY: 10}
    dice.some(site, 0.3, "yarn.acl.enable", True)
    if world.root.labels:
        site["yarn.node-labels.enabled"] = True
    if world.has("preemption"):
        site[FAIR + "preemption" if kind == "fair" else MONITORS + "enable"] = True
    events = workload.cluster(world)
    times = workload.submission_times(world)
    for number, at in enumerate(times):
        app = workload.submit(world, number, at)
        events += [app, *operations.on_app(world, app)]
    texts = {SITE: properties(site), TRACE: trace([*events, workload.end(times)])}
    if world.resources:
        texts[RESOURCE_TYPES] = properties({"yarn.resource-types": ",".join(world.resources)})
    case = Case.of_text(f"{name(file)}-{seed}", texts)
    return Case(case.name, {**case.files, FAIR_FILE if kind == "fair" else CAPACITY_FILE: content})


def _read_capacity(world: World, document: ET.Element) -> None:
    conf = {
        each.findtext("name", "").strip().removeprefix(CAPACITY): each.findtext("value", "")
        for each in document.iter("property")
    }
    labels: list[str] = []
    for key, value in conf.items():
        labels += re.findall(r"\.accessible-node-labels\.([^.]+)\.", key)
        if key.endswith(".accessible-node-labels"):
            labels += NAME.findall(value)
        if key.endswith("capacity"):
            _add_resources(world, value)
        if key.endswith(("acl_submit_applications", "acl_administer_queue")):
            _add_acl(world, value)
    for kind, source in re.findall(r"\b([ug]):([\w.-]+):", conf.get("queue-mappings", "")):
        _add_acl(world, source if kind == "u" else f" {source}")
    world.root.labels = sorted(set(labels))
    pending = [world.root]
    for queue in pending:
        own = conf.get(f"{queue.path}.accessible-node-labels", "*")
        if queue.parent and "*" not in own:
            queue.labels = NAME.findall(own)
        for kind, key in (("v1", "auto-create-child-queue"), ("v2", "auto-queue-creation-v2")):
            if conf.get(f"{queue.path}.{key}.enabled", "").strip() == "true":
                queue.creates = kind
        pending += map(queue.add, NAME.findall(conf.get(f"{queue.path}.queues", "")))


def _read_fair(world: World, document: ET.Element) -> None:
    def read(parent: Queue, element: ET.Element) -> None:
        for child in element:
            if child.tag in ("queue", "pool"):
                child_name = child.get("name", "").strip()
                queue = parent if element is document and child_name == "root" else parent.add(child_name)
                queue.creates = "v2" if child.get("type") == "parent" else ""
                read(queue, child)

    read(world.root, document)
    for element in document.iter():
        if element.tag in ("aclSubmitApps", "aclAdministerApps"):
            _add_acl(world, element.text or "")
        elif element.tag == "user":
            _add_acl(world, element.get("name", ""))
        elif element.tag.endswith("Resources"):
            _add_resources(world, element.text or "")


def _add_acl(world: World, acl: str) -> None:
    """Adds the users that an ACL names, and a member for each of its groups."""
    users, _, groups = acl.partition(" ")
    world.users |= {user: [user] for user in NAME.findall(users)}
    world.users |= {f"in-{group}": [group] for group in NAME.findall(groups)}


def _add_resources(world: World, amounts: str) -> None:
    for resource in re.findall(r"([\w./-]+)\s*=", amounts):
        if resource not in ("memory", "memory-mb", "vcores", *world.resources):
            world.resources.append(resource)
