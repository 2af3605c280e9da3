"""The wide families: every setting and operation that Hadoop runs deterministically."""

from ...case import RESOURCE_TYPES, SITE, TRACE, Event, properties, trace
from ..dice import Dice
from ..names import scheduler_class
from . import capacity, fair, operations, site, workload
from .world import World

FAMILIES = {
    "capacity-wide-limits": "limits priority resources",
    "capacity-wide-locality": "locality large faults",
    "capacity-wide-labels": "limits labels",
    "capacity-wide-modes": "modes resources labels?",
    "capacity-wide-placement": "placement acls priority lifetimes auto-queues?",
    "capacity-wide-auto-queues": "auto-queues placement? limits? labels? modes? operations?",
    "capacity-wide-preemption": "preemption priority? limits? labels? resources? modes?",
    "capacity-wide-intra-queue": "preemption intra-queue priority labels? resources?",
    "capacity-wide-reservations": "preemption reservations large labels? locality?",
    "capacity-wide-operations": "operations faults priority lifetimes acls? limits?",
    "capacity-wide-everything": (
        "limits priority locality? large? labels? modes? resources? placement? auto-queues? acls? lifetimes? "
        "preemption? intra-queue? reservations? faults operations"
    ),
    "fair-wide-limits": "limits resources",
    "fair-wide-locality": "locality large faults? limits?",
    "fair-wide-placement": "placement auto-queues acls limits?",
    "fair-wide-preemption": "preemption limits? resources? locality? large?",
    "fair-wide-operations": "operations faults priority lifetimes acls? limits? auto-queues?",
    "fair-wide-everything": (
        "limits priority locality? large? resources? placement? auto-queues? acls? lifetimes? preemption? "
        "faults operations"
    ),
}
"""Each family's features. One that ends in `?` is on in some seeds only."""


def files(family: str, seed: str) -> dict[str, str]:
    dice = Dice(f"{family}/{seed}")
    features = {word.rstrip("?") for word in FAMILIES[family].split() if word[-1] != "?" or dice.maybe(0.4)}
    world = World.draw(dice, family.split("-")[0], features)
    scheduler = capacity.Capacity(world) if world.kind == "capacity" else fair.Fair(world)
    lasting = scheduler_class(world.kind) | site.lasting(world)

    def config(folder: str) -> dict[str, str]:
        texts = {
            SITE: properties(lasting | site.refreshable(world) | scheduler.site()),
            scheduler.file: scheduler.text(),
        }
        if world.resources:
            texts[RESOURCE_TYPES] = properties({"yarn.resource-types": ",".join(world.resources)})
        return {folder + name: text for name, text in texts.items()}

    texts = config("")
    events: list[Event] = []
    if world.kind == "capacity" and world.has("operations") and dice.maybe(0.2):
        # Hadoop recovers by loading the old settings again, which is sure to change nothing only this early.
        texts |= config("refused/")
        texts["refused/" + scheduler.file] = capacity.spoil(texts["refused/" + scheduler.file])
        events.append({"at": 0, "type": "refresh", "conf": "refused"})
    events += workload.cluster(world)
    times = workload.submission_times(world)
    refreshes = sorted(dice.sample(range(len(times)), dice.randint(1, 4))) if world.has("operations") else []
    for number, at in enumerate(times):
        if number in refreshes:
            # The tree changes here, so that later apps are drawn for the new one.
            folder = f"refresh{refreshes.index(number) + 1}"
            events += [{"at": at, "type": "kill-queue", "queue": path} for path in scheduler.change()]
            events.append({"at": at, "type": "refresh", "conf": folder})
            texts |= config(folder + "/")
        app = workload.submit(world, number, at)
        events += [app, *operations.on_app(world, app)]
    events += operations.on_cluster(world, times[-1])
    _name_known_users_only(events)
    return {**texts, TRACE: trace([*events, workload.end(times)])}


def _name_known_users_only(events: list[Event]) -> None:
    """Hadoop caches a user's groups, so naming a user before the trace has given them would hide them."""
    unknown = {event["user"] for event in events if event["type"] == "submit"}
    for event in sorted(events, key=lambda event: event["at"]):
        unknown.discard(event.get("user"))
        if event.get("by") in unknown:
            del event["by"]
        if "tags" in event:
            event["tags"] = [
                tag for tag in event["tags"] if tag.lower().removeprefix("userid=") not in unknown
            ]
