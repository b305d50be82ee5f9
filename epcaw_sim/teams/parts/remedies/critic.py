"""A second opinion on a robot's assumptions, from its raw evidence and not from its belief.

The critic runs the same filter under a model that takes nothing on trust: records go stale and are
often wrong, a label or a tip says nothing, and a scanner may miss more than it should.
"""

from typing import Annotated, Any

import numpy as np

from epcaw_sim.belief.memory import Memory, rethink
from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import AS_WRITTEN, LIGHT, MODEL, REAL
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import MAX_ASSUMPTIONS, PLAN
from epcaw_sim.core.site import (
    Site,
    apart,
    genuine_fact,
    items_of,
    slot,
    twin_of,
    vector_size,
    weight_fact,
)
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.routes import UNREACHABLE, Routes, believed_shut, field, new_routes
from epcaw_sim.planning.scoring import on_time

CRITIC = "the critic"
_STAY = 12.0  # trips
_RECORD_ERROR = 0.15
_RECALL = 0.7
_EACH = (MAX_ASSUMPTIONS,)

# How an order stands: the assumptions that it still needs, and its chance of being on time.
STANDING = fields(
    count="i8",
    facts=("i8", _EACH),
    own=("f8", _EACH),  # the robot's probability of each
    doubts=("f8", _EACH),  # the critic's
    duration="i8",
    on_time="f8",
)


class Critic(Bundle):
    model: Annotated[Record, MODEL]
    opinions: Annotated[Array, "f4", "vector"]  # scratch
    first_doubts: Annotated[Array, "f8", "robots, assumptions"]  # from each planner's evidence
    routes: Routes


def new_critic(site: Site, robots: int) -> Critic:
    model = np.zeros(1, MODEL)[0]
    model.hazard[:] = min(1.0, 1 / (_STAY * site.rules.trip))
    model.record_error[:] = np.where(site.kinds["labelled"], 0.5, _RECORD_ERROR)
    model.recall[:] = _RECALL
    opinions = np.zeros(vector_size(site), np.float32)
    return Critic(model, opinions, np.zeros((robots, *_EACH)), new_routes(site, robots))


@inner
def _opinion(
    site: Site, known: Knowledge, critic: Critic, robot: Any, fact: Any, value: Any, step: int
) -> float:
    """Leaves its opinion of the fact's other values in critic.opinions."""
    memory = Memory(known.sightings[robot], known.absences[robot])
    rethink(site, critic.opinions, critic.model, memory, known.ledger[fact], fact, step)
    return min(1.0, critic.opinions[slot(site.facts[fact], value)])


@kernel(CRITIC)
def appraise(
    site: Site,
    known: Knowledge,
    critic: Critic,
    holder: int,
    plan: Annotated[Record, PLAN],
    is_new: bool,
    step: int,
    into: Annotated[Record, STANDING],
) -> None:
    """Fill in a STANDING. A robot takes its planner's word until it has evidence of its own."""
    robot, into.count = known.robots[holder], 0
    for index in range(plan.assumptions if plan.active else 0):
        fact, value = plan.facts[index], plan.values[index]
        if is_new:
            doubt = _opinion(site, known, critic, plan.planner, fact, value, step)
            critic.first_doubts[plan.robot, index] = doubt
        missed = known.absences[holder, slot(site.facts[fact], value)].step
        sensed = max(missed, known.sightings[holder, fact].step, known.ledger[fact].step)
        if plan.spent[index]:
            continue
        if sensed > plan.committed:
            _weigh(site, known, critic, holder, fact, value, step, into)
        else:
            into.facts[into.count], into.own[into.count] = fact, plan.stated[index]
            into.doubts[into.count] = critic.first_doubts[plan.robot, index]
            into.count += 1
    if robot.load != NONE and not plan.active:
        if genuine_fact(site, robot.load) != NONE:
            _weigh(site, known, critic, holder, genuine_fact(site, robot.load), REAL, step, into)
        if robot.ambiguous:
            _weigh(site, known, critic, holder, robot.meaning, AS_WRITTEN, step, into)
    left, under_way = robot.deadline - step, not plan.active or plan.committed < step
    into.duration = _duration(site, known, critic, holder, plan) if under_way else plan.duration
    into.on_time = 1.0 if into.duration == 1 else on_time(1.0 * into.duration, left)


@inner
def _weigh(
    site: Site,
    known: Knowledge,
    critic: Critic,
    robot: int,
    fact: Any,
    value: Any,
    step: int,
    into: Record,
) -> None:
    into.facts[into.count] = fact
    into.own[into.count] = min(1.0, known.beliefs[robot, slot(site.facts[fact], value)])
    into.doubts[into.count] = _opinion(site, known, critic, robot, fact, value, step)
    into.count += 1


@inner
def _duration(site: Site, known: Knowledge, critic: Critic, holder: int, plan: Record) -> int:
    """What is left to do, for a robot with a load or a plan."""
    robot, routes = known.robots[holder], critic.routes
    via = robot.dock if robot.load != NONE else site.shelves[plan.item, plan.zone].stand
    shut = believed_shut(site, known.beliefs[holder])
    moves = routes.distances[field(site, routes, via, shut)]
    return int(moves[robot.cell] + moves[robot.dock] + 1 + (robot.load == NONE))


@kernel(CRITIC)
def chance_to_fill(site: Site, known: Knowledge, critic: Critic, holder: int, step: int) -> float:
    """That some available item lies where the holder or a free robot could bring it in time."""
    order, chance = known.robots[holder], 0.0
    to_dock = critic.routes.distances[field(site, critic.routes, order.dock, 0)]
    for reading in range(1 + order.ambiguous):
        none = 1.0
        for item in items_of(site, twin_of(order.product) if reading else order.product):
            record = known.ledger[item]
            if record.value != NONE and (record.reserved_by == NONE or item == order.reserved):
                none *= 1 - _chance_of_item(site, known, critic, holder, item, to_dock, step)
        chance += (1 - none) / (1 + order.ambiguous)
    return chance


@inner
def _chance_of_item(
    site: Site, known: Knowledge, critic: Critic, holder: int, item: int, to_dock: Array, step: int
) -> float:
    light = _opinion(site, known, critic, holder, weight_fact(site, item), LIGHT, step)
    real, label = 1.0, genuine_fact(site, item)
    if label != NONE:
        real = _opinion(site, known, critic, holder, label, REAL, step)
    _opinion(site, known, critic, holder, item, 0, step)
    left, chance = known.robots[holder].deadline - step, 0.0
    for zone in range(site.rules.zones):
        rack, onward, lifted = site.cells[site.shelves[item, zone].rack], UNREACHABLE, 0.0
        for side in range(4):
            if rack.next[side] != NONE:
                onward = min(onward, to_dock[rack.next[side]] + 1)
        for index in range(len(known.robots)):
            robot = known.robots[index]
            steps = apart(site.cells[robot.cell], rack) + onward  # the move onto a rack is the pick
            if (index == holder or robot.order == NONE) and steps <= left:
                lifted = max(lifted, 1.0 if robot.strong else light)
        chance += lifted * critic.opinions[slot(site.facts[item], zone)]
    return chance * real
