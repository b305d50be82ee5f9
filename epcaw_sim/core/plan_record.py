"""A plan as compiled code holds it."""

from epcaw_sim.core.arrays import fields

MAX_ASSUMPTIONS = 12
_EACH = (MAX_ASSUMPTIONS,)

PLAN = fields(
    active="?",
    planner="i4",
    robot="i4",
    order="i4",
    item="i4",
    zone="i4",
    charger="i4",
    duration="i4",
    committed="i4",  # the step
    probability="f8",
    assumptions="i4",  # how many of the entries below are in use
    facts=("i4", _EACH),
    values=("i4", _EACH),
    stated=("f8", _EACH),
    loaded=("u1", _EACH),
    spent=("u1", _EACH),  # the robot is past needing it
    doubted=("u1", _EACH),  # a member of its council was not confident of it
)

# A plan, with what ranks it and the set of gates that it passes. One not in use is not active.
CANDIDATE = fields(
    **{name: PLAN[name] for name in PLAN.names or ()},
    thrift="f8",
    worth="f8",
    gates="i8",
    refuted="?",
    eager="?",  # it loses no worth by being handed over
)
