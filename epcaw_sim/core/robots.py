"""What a robot can do, what can come of it, and its public state."""

from enum import IntEnum

from epcaw_sim.core.arrays import fields


class Action(IntEnum):
    """North is towards row 0, and west towards column 0."""

    WAIT = 0
    NORTH = 1
    EAST = 2
    SOUTH = 3
    WEST = 4
    SCAN = 5
    INTERACT = 6


FIRST_MOVE = Action.NORTH.value  # the moves follow the order of a cell's neighbours
SCAN = Action.SCAN.value
INTERACT = Action.INTERACT.value
ACTIONS = len(Action)


class Outcome(IntEnum):
    """What came of a robot's last action."""

    WAITED = 0
    MOVED = 1
    BLOCKED = 2
    SCANNED = 3
    ABSENT = 4
    TOO_HEAVY = 5
    SLIPPED = 6
    HELD = 7
    DELIVERED = 8
    DELIVERED_LATE = 9
    CHARGED = 10
    CHARGER_BROKEN = 11


ROBOT = fields(
    cell="i4",
    battery="i4",  # moves left
    strong="?",
    outcome="i1",
    load="i4",  # the item that it carries
    reserved="i4",  # the item that its plan names
    order="i4",
    product="i4",
    dock="i4",  # a cell
    deadline="i4",
    grip_ready="i4",  # the step from which it can pick again
    relied_on="i4",  # the gate that it stands on, or the charger that just charged it
    handled="i4",  # the item that it just tried to pick, or delivered
    missed="i4",  # the order that it just refused, or whose deadline just passed in its hands
    reward="f8",
)
