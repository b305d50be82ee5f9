"""Facts, the models of how they drift, the ledger's records of them, and evidence about them."""

from enum import IntEnum

from epcaw_sim.core.arrays import fields
from epcaw_sim.errors import InputError, did_you_mean


class Kind(IntEnum):
    """The kinds of fact. Stock comes first, so an item's index is that of its stock fact."""

    STOCK = 0
    GATE = 1
    CHARGER = 2
    WEIGHT = 3
    SKILL = 4
    GENUINE = 5
    MEANING = 6


# Compiled code can't index with a member of an enum.
STOCK = Kind.STOCK.value
GATE = Kind.GATE.value
CHARGER = Kind.CHARGER.value
WEIGHT = Kind.WEIGHT.value
SKILL = Kind.SKILL.value
GENUINE = Kind.GENUINE.value
MEANING = Kind.MEANING.value

KIND_NAMES = tuple(kind.name.lower() for kind in Kind)

# The values of the two-valued kinds.
OPEN = WORKING = LIGHT = REAL = AS_WRITTEN = 0
SHUT = BROKEN = HEAVY = LOOKALIKE = TWIN = 1

MAX_VALUES = 101  # 100 zones, and "missing"
MAX_ROBOTS = 1024
MAX_ITEMS_EACH = 64


class Subject(IntEnum):
    """What the facts of a kind are about. Of items and of zones there is one for each, in order."""

    ITEM = 0  # drawn afresh when the item is restocked
    ZONE = 1
    CELL = 2
    ROBOT = 3  # as many for each robot
    ORDER = 4


class Need(IntEnum):
    """When a plan assumes that the fact of its item, or of its zone, has the kind's first value."""

    NEVER = 0  # or by a rule of the planner's own, as it assumes the gates on its route
    TO_PICK = 1
    TO_PICK_IF_WEAK = 2
    TO_DELIVER = 3


class Shortfall(IntEnum):
    """What a plan failed on, when one of its assumptions was false."""

    OUTDATED = 0
    RESOURCES = 1
    TIME = 2
    PEER = 3
    IDENTITY = 4  # the item was not what the order meant


class Reading(IntEnum):
    """What a piece of evidence says of its fact and value."""

    IS = 0  # certain
    IS_NOT = 1  # certain
    MISSED = 2  # a scan of that zone did not find the tag
    GRIPPED = 3
    SLIPPED = 4
    COUNTED = 5  # the ledger's cycle count
    RECEIVED = 6  # the ledger's receipt of an item whose facts are all new
    TIPPED = 7  # a tip, which everyone gets


CERTAIN = 15  # the number of misses that stands for IS_NOT

EVIDENCE = fields(
    fact="i4",
    value="i2",
    reading="i1",
    times="i1",  # of MISSED: how many misses there, in all, the holder knows of
    robot="i2",  # who sensed it; NONE for the ledger
    step="i4",
)

RECORD = fields(
    value="i2",  # NONE while the item is carried or shipped
    reserved_by="i2",
    step="i4",  # when it was counted; negative before the episode
    since="i4",  # when the fact came into being: evidence from before is about another item
    tip="i2",  # the value that the latest tip named; NONE if there has been none
    tipped="i4",  # its step
)

# Each step, a fact with value v is drawn afresh from its kind's prior with chance hazard[kind, v].
MODEL = fields(
    hazard=("f8", (len(Kind), MAX_VALUES)),
    record_error=("f8", (len(Kind),)),
    recall=("f8", (MAX_VALUES,)),  # by zone
    tip_accuracy="f8",
    ignored=("u1", (MAX_ROBOTS // 8,)),  # a bit for each robot whose messages are not believed
)

# What a robot remembers of each fact, and of each value of each fact.
SIGHTING = fields(value="i2", robot="i2", step="i4", grips="i4", slips="i4")
ABSENCE = fields(step="i4", robot="i2", times="i2")


def kind_named(name: str) -> int:
    if name not in KIND_NAMES:
        hint = did_you_mean(str(name), KIND_NAMES) or f" The kinds are {', '.join(KIND_NAMES)}."
        raise InputError(f"There is no kind of fact named {name!r}.{hint}")
    return KIND_NAMES.index(name)
