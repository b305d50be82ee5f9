"""Stage 2, evaluate: how likely a robot thinks a plan is to succeed."""

import math
from typing import Annotated, Any, TypeAlias

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import SKILL, Shortfall
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.site import Site, distribution, skill_fact, slot
from epcaw_sim.jit.decorators import inline, inner, kernel

PLANNER = "the planner"
REFUTED = 0.1  # evidence that takes an assumption below this has refuted it
PACE = 1.1  # steps to allow for a move, with traffic and the scans on the way
_USUAL, _SPREAD = 1.05, 0.03  # of the steps that a move takes in a hurry, fitted to how plans fare
_HASTE = 0.7  # the share of its worth that a plan loses by taking all the time that is left
HANDOVER = 0.5  # a robot keeps its order unless a peer's plan is twice as good

# A remit is what a member judges of a plan: a bit for each Shortfall. A slip costs only time.
SPECIALISMS = (
    1 << Shortfall.OUTDATED | 1 << Shortfall.IDENTITY,
    1 << Shortfall.RESOURCES,
    1 << Shortfall.TIME | 1 << Shortfall.PEER,
)
EVERYTHING = sum(SPECIALISMS)

Members: TypeAlias = Annotated[Array, "i8", "members"]  # robots


@inner
def on_time(duration: float, time_left: int) -> float:
    """The chance that a plan of this duration ends within the time left."""
    if duration > time_left:
        return 0.0
    return 1 / (1 + math.exp((_USUAL * duration - time_left) / (1 + _SPREAD * duration)))


@inner
def thrift(duration: int, time_left: int, handed_over: bool) -> float:
    """What a plan is worth if it succeeds. A short one leaves time for another if it fails."""
    spare = 1 - _HASTE * min(1.0, duration / time_left)
    return spare * HANDOVER if handed_over else spare


@inline
def chance(site: Site, known: Knowledge, thinker: Any, plan: Record, time_left: int) -> float:
    """Stock × resources × time: each assumption holds and stays so, and the robot is on time."""
    return _chance_within(site, known, thinker, plan, time_left, EVERYTHING)


@inline
def _covers(remit: int, shortfall: Any) -> bool:
    return remit >> shortfall & 1 > 0


@inner
def _chance_within(
    site: Site, known: Knowledge, thinker: Any, plan: Record, time_left: int, remit: int
) -> float:
    belief, model = known.beliefs[thinker], known.models[thinker]
    holds, slips = 1.0, 0.0
    for index in range(plan.assumptions):
        fact, value = site.facts[plan.facts[index]], plan.values[index]
        if _covers(remit, site.kinds[fact.kind].shortfall):
            stays = (1 - model.hazard[fact.kind, value]) ** (0.5 * plan.duration)
            holds *= min(1.0, belief[slot(fact, value)]) * stays
    if not _covers(remit, Shortfall.TIME.value):
        return holds
    if known.robots[plan.robot].load == NONE:
        levels = distribution(belief, site.facts[skill_fact(site, plan.robot, plan.item)])
        for level in range(site.kinds[SKILL].values):
            slips += levels[level] * site.rules.slip[level]
    clean = on_time(1.0 * plan.duration, time_left)
    slipped = on_time(1.0 * plan.duration + site.rules.recover, time_left)
    return holds * (clean + slips * (slipped - clean))


@inner
def record_holds(kind: Record, claimed: Any, value: Any, error: float, stays: float) -> float:
    """The chance of a value, given a count of `claimed` and the chance of no drift since."""
    slip = error / (kind.values - 1)
    written = kind.prior[claimed] * (1 - error) + (1 - kind.prior[claimed]) * slip
    then = kind.prior[value] * (1 - error if value == claimed else slip) / max(written, 1e-12)
    return then * stays + kind.prior[value] * (1 - stays)


@inner
def _chance_by_ledger(site: Site, known: Knowledge, plan: Record, step: int, remit: int) -> float:
    model, time_left = known.models[plan.planner], known.robots[plan.planner].deadline - step
    holds = on_time(1.0 * plan.duration, time_left) if _covers(remit, Shortfall.TIME.value) else 1.0
    for index in range(plan.assumptions):
        kind, record = site.facts[plan.facts[index]].kind, known.ledger[plan.facts[index]]
        if not _covers(remit, site.kinds[kind].shortfall):
            continue
        if record.value == NONE:
            return 0.0
        stays = (1 - model.hazard[kind, record.value]) ** (1.0 * step - record.step)
        error = model.record_error[kind]
        holds *= record_holds(site.kinds[kind], record.value, plan.values[index], error, stays)
    return holds


@inner
def _just_refuted(site: Site, known: Knowledge, plan: Record, step: int) -> bool:
    """Does its planner hold evidence, no older than an order lasts, that refutes an assumption?"""
    robot = plan.planner
    for index in range(plan.assumptions):
        fact, value = plan.facts[index], plan.values[index]
        entry, sighting = slot(site.facts[fact], value), known.sightings[robot, fact]
        against = known.absences[robot, entry].step
        if sighting.value != NONE and sighting.value != value:
            stands = known.beliefs[robot, slot(site.facts[fact], sighting.value)] > 0.5
            against = max(against, sighting.step if stands else NONE)
        if known.beliefs[robot, entry] < REFUTED and against >= max(0, step - site.rules.deadline):
            return True
    return False


@kernel(PLANNER)
def evaluate(
    site: Site,
    known: Knowledge,
    step: int,
    plans: Annotated[Array, CANDIDATE, "plans"],
    members: Members,
    remit: int,
    scores: Annotated[Array, "f8", "plans, members + 1"],
) -> None:
    """Fill `scores`: a row a plan, a column a member, and a last column by the ledger alone.

    Also marks the plans that their planner's own recent evidence refutes.
    """
    for row in range(len(plans)):
        plan = plans[row]
        time_left = known.robots[plan.planner].deadline - step
        for column in range(len(members)):
            scores[row, column] = _chance_within(
                site, known, members[column], plan, time_left, remit
            )
        plan.refuted = _just_refuted(site, known, plan, step)
        scores[row, len(members)] = _chance_by_ledger(site, known, plan, step, remit)
