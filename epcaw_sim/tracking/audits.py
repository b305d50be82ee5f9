"""Notes what was true, and what could have been known, when a plan was declared."""

from typing import Any

from epcaw_sim.belief.minds import Minds
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.site import Site, skill_fact, slot
from epcaw_sim.jit.decorators import inner
from epcaw_sim.planning.scoring import REFUTED
from epcaw_sim.tracking.fixed_questions import count_marks
from epcaw_sim.tracking.state import CONFIDENT, Tracker, is_judged, own_posterior
from epcaw_sim.world.state import World

OVERSTATED = 0.2  # a statement is miscalibrated if it is more than this above the own posterior
LIKELY = 0.5  # a plan relies on an assumption that it states above this, and otherwise tries it


@inner
def open_plan(
    site: Site, world: World, minds: Minds, tracker: Tracker, beliefs: Array, declared: Record
) -> None:
    """`beliefs` are the stated ones, or else the built-in."""
    tracker.plans[declared.robot] = declared
    plan, audit = tracker.plans[declared.robot], tracker.audits[declared.robot]
    robot, step, totals = world.robots[plan.robot], world.clock.step, tracker.totals
    plan.committed, plan.order = step, robot.order
    audit.any_false = audit.slipped = audit.miscalibrated = audit.recurrent = False
    audit.undelivered = False
    audit.out_of_reach, audit.judged = step + plan.duration > robot.deadline, is_judged(tracker)
    totals.assumptions += plan.assumptions
    lossy, own = tracker.unheard.shape[1] > 0, own_posterior(tracker, plan.planner)
    placed = robot.load != NONE
    for index in range(plan.assumptions):
        fact, value = plan.facts[index], plan.values[index]
        entry = slot(site.facts[fact], value)
        audit.posterior[index], audit.own[index] = tracker.posterior[entry], own[entry]
        audit.record_age[index] = step - world.ledger[fact].step
        held = max(NONE, minds.sightings[plan.planner, fact].step, world.ledger[fact].step)
        audit.unheard[index] = lossy and tracker.unheard[plan.planner, entry] > held
        is_place = fact == plan.item and value == plan.zone
        stated = relied_on(plan.stated[index], plan.probability, is_place)
        audit.overstated[index] = world.truth[fact] != NONE and stated > own[entry] + OVERSTATED
        audit.miscalibrated |= audit.overstated[index] > 0
        if stated > LIKELY:
            audit.recurrent |= _was_refuted(site, world, minds, tracker, fact, value)
        placed |= is_place
        if world.truth[fact] != NONE and world.truth[fact] != value:
            audit.any_false = True
            totals.collective_errors += plan.stated[index] >= CONFIDENT and not plan.doubted[index]
    if not placed:  # a plan that doesn't say so still needs its item to be there
        there = own[slot(site.facts[plan.item], plan.zone)]
        audit.miscalibrated |= plan.probability > there + OVERSTATED
    _assume_skill(site, world, tracker, beliefs[plan.planner], own, plan, audit)
    _note_commitment(site, world, tracker, plan, audit)


@inner
def relied_on(stated: float, success: float, is_place: bool) -> float:
    """A plan can't be likelier to succeed than its item is to be there, whatever it says."""
    return max(1.0 * stated, 1.0 * success) if is_place else 1.0 * stated


@inner
def holds_evidence_against(
    site: Site, minds: Minds, robot: Any, fact: Any, value: Any, since: Any
) -> bool:
    sighting = minds.sightings[robot, fact]
    absence = minds.absences[robot, slot(site.facts[fact], value)]
    elsewhere = sighting.value != NONE and sighting.value != value and sighting.step >= since
    return elsewhere or (absence.times > 0 and absence.step >= since)


@inner
def _was_refuted(
    site: Site, world: World, minds: Minds, tracker: Tracker, fact: Any, value: Any
) -> bool:
    """Is this the ledger's claim, which some robot's evidence has since all but ruled out?"""
    record, found = world.ledger[fact], False
    if record.value == value and tracker.posterior[slot(site.facts[fact], value)] < REFUTED:
        for robot in range(len(world.robots)):
            found |= holds_evidence_against(site, minds, robot, fact, value, record.step)
    return found


@inner
def _assume_skill(
    site: Site,
    world: World,
    tracker: Tracker,
    belief: Array,
    own: Array,
    plan: Record,
    audit: Record,
) -> None:
    """Every plan assumes that its robot slips no more often than at its planner's median level."""
    index, slip = skill_fact(site, plan.robot, plan.item), site.rules.slip
    fact, median = site.facts[index], NONE
    for level in range(fact.values):
        enough = _no_worse(site, belief, fact, level) >= LIKELY - 1e-6
        if enough and (median == NONE or slip[level] < slip[median]):
            median = level
    audit.skill_fact, audit.skill_level = index, median
    audit.skill_age = world.clock.step - world.ledger[index].step
    audit.skill_stated = _no_worse(site, belief, fact, median)
    audit.skill_posterior = _no_worse(site, tracker.rounded, fact, median)
    audit.skill_own = _no_worse(site, own, fact, median)


@inner
def _no_worse(site: Site, probabilities: Array, skill: Record, level: int) -> float:
    chance = 0.0
    for other in range(skill.values):
        if site.rules.slip[other] <= site.rules.slip[level]:
            chance += probabilities[slot(skill, other)]
    return min(1.0, chance)


@inner
def _note_commitment(
    site: Site, world: World, tracker: Tracker, plan: Record, audit: Record
) -> None:
    """An order's first plan has its fixed questions scored, and its losses counted."""
    totals, paper, losses = (
        tracker.totals,
        tracker.papers[plan.planner],
        tracker.losses[plan.planner],
    )
    first = not totals.own_lost and paper.order != NONE
    if first:
        count_marks(site, world, tracker, plan.planner)
    # With its item on board, a plan has nothing left to choose.
    first = first and audit.judged and world.robots[plan.robot].load == NONE
    totals.first_plans += first
    for loss in range(len(losses)):
        audit.losses[loss] = losses[loss] if audit.judged else 0.0
        totals.losses[loss] += audit.losses[loss] if first else 0.0
    taker = tracker.papers[plan.robot]
    taker.scored, taker.handovers = plan.order, paper.handovers + (plan.robot != plan.planner)
