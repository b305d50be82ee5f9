"""A scenario as compiled code reads it: what everyone knows, and the laws that no team sees."""

from types import SimpleNamespace
from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import GENUINE, MAX_VALUES, MODEL, SKILL, WEIGHT, Need, Subject
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline

RULES = fields(
    steps="i8",
    width="i8",
    height="i8",
    zones="i8",
    products="i8",
    items_each="i8",  # the most that a product has
    classes="i8",
    trip="f8",
    battery="i8",  # moves on a full battery
    charge="i8",  # moves gained in a step of charging
    sight="i8",
    restock="i8",
    recover="i8",  # steps from a slip to the next try
    check="i8",  # steps for which a full check holds a robot still
    survey="?",
    questions="i8",  # that the supervisor takes in an episode
    answer_delay="i8",
    order_interval="f8",
    deadline="i8",
    in_turns="?",  # how orders are dealt
    slip=("f8", (8,)),  # by level of skill
    radio_budget="f8",
    radio_burst="f8",  # bits
    radio_delay="i8",
    radio_handovers="?",
    radio_channel="i8",  # bits in a learned message
    header_bits="i8",
    reward_shared="?",
    reward_on_time="f8",
    reward_late="f8",
    reward_pick="f8",
    reward_missed="f8",
    reward_belief="f8",
    reward_confidence="f8",
    reward_bits="f8",
    steered="?",  # stated beliefs take the built-in ones' place in planning
    keeps_own="?",  # the key tracker.own
    evidence_bits=("u1", (6,)),  # the width of each field of a message of evidence
)

CELL = fields(
    terrain="i1",
    zone="i1",
    x="i2",
    y="i2",
    nook="i2",  # in a dead end, the moves to its mouth; 0 elsewhere
    fact="i4",  # of the gate or charger here
    next=("i4", (4,)),  # the drivable neighbour to the north, east, south and west
)

# A vector of probabilities holds one block for each kind, shaped (values, facts), so that a loop
# over the facts of a kind is contiguous.
KIND = fields(
    first="i8",  # its first fact
    count="i8",
    values="i8",  # values of each fact
    offset="i8",  # where its block starts
    count_every="i8",
    drifts="?",
    labelled="?",  # its record is a label, which claims the first value whatever the truth
    shortfall="i1",
    subject="i1",
    need="i1",
    prior=("f8", (MAX_VALUES,)),
)

FACT = fields(kind="i1", values="i2", offset="i4", stride="i4", cell="i4", product="i4")
SHELF = fields(rack="i4", stand="i4")  # an item's rack in a zone, and a cell to pick it from

PIN = fields(item="i4", record="i4", age="i4", place="i4")
FIRST_RECORD = fields(value="i4", age="i4")
WITNESS = fields(item="i4", robot="i4")
ORDER = fields(step="i8", product="i8", dock="i8", deadline="i8", robot="i8")

FAULTS = fields(
    radio_loss="f8",
    liars="i8",
    lying="f8",  # the share of their messages that are false
    broken_scanners="i8",
    remaining_recall="f8",  # the share that a broken scanner keeps
    ambiguous="f8",  # share of the orders
    tips="f8",  # for each item, the chance of one in a step
    forgeries="f8",  # likewise
    shift_at="i8",  # the first step of the shifted model
)


class Site(Bundle):
    """All that is public and never changes. A cell's index is y × width + x."""

    rules: Annotated[Record, RULES]
    cells: Annotated[Array, CELL, "cells"]
    kinds: Annotated[Array, KIND, "kinds"]
    facts: Annotated[Array, FACT, "facts"]
    shelves: Annotated[Array, SHELF, "items, zones"]
    firsts: Annotated[Array, "i8", "products + 1"]  # each one's first item, and then how many items


class Laws(Bundle):
    """All that is hidden and never changes."""

    model: Annotated[Record, MODEL]  # the true one
    shifted: Annotated[Record, MODEL]  # the true one after the shift
    assumed: Annotated[Record, MODEL]  # the one that every robot starts with
    faults: Annotated[Record, FAULTS]
    docks: Annotated[Array, "i8", "docks"]  # cells
    free_cells: Annotated[Array, "i8", "cells"]  # where a robot may start
    starts: Annotated[Array, "i8", "starts"]  # cells where the first robots do start
    strong: Annotated[Array, "?", "robots"]
    records: Annotated[Array, FIRST_RECORD, "items"]  # empty if they are drawn
    pins: Annotated[Array, PIN, "pins"]
    witnesses: Annotated[Array, WITNESS, "witnesses"]
    orders: Annotated[Array, ORDER, "orders"]  # by step; empty unless scripted


@inline
def distribution(probabilities: Array, fact: Record) -> Array:
    """The view of one FACT's values in a vector of probabilities."""
    return probabilities[fact.offset : fact.offset + fact.values * fact.stride : fact.stride]


@inline
def slot(fact: Record, value: Any) -> Any:
    """The index of one value of a FACT in a vector of probabilities."""
    return fact.offset + value * fact.stride


@inline
def items_of(site: Site, product: Any) -> range:
    return range(site.firsts[product], site.firsts[product + 1])


@inline
def twin_of(product: Any) -> int:
    """The other product that an ambiguous order may mean. Products pair off in their order."""
    return product ^ 1


@inline
def genuine_fact(site: Site, item: Any) -> int:
    """NONE in a scenario with no look-alikes."""
    return site.kinds[GENUINE].first + item if site.kinds[GENUINE].count > 0 else NONE


@inline
def weight_fact(site: Site, item: Any) -> int:
    return site.kinds[WEIGHT].first + item


@inline
def needed_fact(kind: Record, item: Any, zone: Any, strong: bool) -> int:
    """The fact of this KIND that fetching an item from a zone relies on; NONE if there is none."""
    if kind.count == 0 or kind.need == Need.NEVER or (strong and kind.need == Need.TO_PICK_IF_WEAK):
        return NONE
    return kind.first + (item if kind.subject == Subject.ITEM else zone)


@inline
def load_class(site: Site, product: Any) -> int:
    return product % site.rules.classes


@inline
def skill_fact(site: Site, robot: Any, item: Any) -> int:
    """The fact of a robot's skill with the class of load that `item` belongs to."""
    load = load_class(site, site.facts[item].product)
    return site.kinds[SKILL].first + robot * site.rules.classes + load


@inline
def apart(one: Record, other: Record) -> int:
    """Moves between two CELLs if nothing stood in the way."""
    return abs(one.x - other.x) + abs(one.y - other.y)


def block(site: Site, probabilities: Array, kind: int) -> Array:
    """One kind's part of vectors of probabilities, as a view shaped (..., facts, values)."""
    # By column, for in Python a record's attribute costs ten times as much.
    start, values, count = (site.kinds[name][kind] for name in ("offset", "values", "count"))
    part = probabilities[..., start : start + values * count]
    return part.reshape(*part.shape[:-1], values, count).swapaxes(-1, -2)


def slots(site: Site, facts: Array, values: Array) -> Array:
    """`slot`, of many facts at once."""
    chosen = site.facts.take(facts)
    return slot(SimpleNamespace(offset=chosen["offset"], stride=chosen["stride"]), values)


def facts_of(site: Site, kind: int) -> slice:
    first = site.kinds["first"][kind]
    return slice(first, first + site.kinds["count"][kind])


def vector_size(site: Site) -> int:
    return int((site.kinds["values"] * site.kinds["count"]).sum())


def sizes_of(site: Site, robots: int, **others: int) -> dict[str, int]:
    """The lengths of the axes that bundles name."""
    items, zones = site.shelves.shape
    return {
        "robots": robots,
        "cells": len(site.cells),
        "kinds": len(site.kinds),
        "facts": len(site.facts),
        "items": items,
        "zones": zones,
        "places": zones + 1,
        "vector": vector_size(site),
        **others,
    }
