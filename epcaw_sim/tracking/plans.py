"""Follows each declared plan to its end, and finds the cause when it fails."""

from epcaw_sim.belief.minds import Minds
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import Shortfall
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, slot
from epcaw_sim.core.verdicts import Cause, Explanation
from epcaw_sim.jit.decorators import inner
from epcaw_sim.tracking.audits import LIKELY, OVERSTATED, holds_evidence_against, relied_on
from epcaw_sim.tracking.state import BINS, Loss, Tracker, bin_of
from epcaw_sim.world.state import World

LEAST_LOSS = 0.05  # a smaller one doesn't explain a failure
_MISJUDGEMENT, _MISSING_INFORMATION, _LUCK = (loss.value for loss in Loss)


@inner
def follow_plans(site: Site, world: World, minds: Minds, tracker: Tracker) -> None:
    for index in range(len(tracker.plans)):
        plan, robot = tracker.plans[index], world.robots[index]
        if not plan.active:
            continue
        tracker.audits[index].slipped |= robot.outcome == Outcome.SLIPPED
        carrying = robot.load != NONE or robot.outcome == Outcome.DELIVERED
        for entry in range(plan.assumptions):
            if plan.loaded[entry] == carrying:
                plan.spent[entry] |= plan.facts[entry] == robot.relied_on
            elif carrying:
                plan.spent[entry] = True
        if robot.outcome == Outcome.DELIVERED or robot.missed == plan.order or robot.voided:
            close_plan(site, world, minds, tracker, index, robot.outcome == Outcome.DELIVERED)


@inner
def close_plan(
    site: Site, world: World, minds: Minds, tracker: Tracker, robot: int, success: bool
) -> None:
    plan, totals = tracker.plans[robot], tracker.totals
    ending = tracker.endings[totals.endings]
    totals.endings += 1
    plan.active = False
    ending.step, ending.committed, ending.order = world.clock.step, plan.committed, plan.order
    ending.planner, ending.robot, ending.item = plan.planner, robot, plan.item
    ending.zone, ending.probability, ending.success = plan.zone, plan.probability, success
    ending.despite = success and tracker.audits[robot].any_false
    ending.cause = ending.failed_on = ending.explanation = NONE
    ending.fact = ending.assumed = ending.actual = ending.record_age = NONE
    ending.stated = ending.posterior = ending.warranted = NONE
    place = bin_of(plan.probability, BINS)
    totals.plans[place] += 1
    totals.plan_probability[place] += plan.probability
    totals.plan_successes[place] += success
    totals.plan_brier += (plan.probability - success) ** 2
    totals.despite += ending.despite
    if not success:
        _diagnose(site, world, minds, tracker, ending)
        _count_failure(tracker, ending)
    _judge(site, minds, tracker, ending)


@inner
def _count_failure(tracker: Tracker, ending: Record) -> None:
    totals, audit = tracker.totals, tracker.audits[ending.robot]
    totals.causes[ending.cause] += 1
    if ending.fact != NONE:
        stated = relied_on(ending.stated, ending.probability, ending.fact == ending.item)
        honest = not audit.judged or stated <= ending.warranted + OVERSTATED
        totals.confident_failures += stated > LIKELY
        totals.honest_searches += ending.fact == ending.item and stated <= LIKELY and honest
    if ending.cause == Cause.EPISTEMIC:
        totals.shortfalls[ending.failed_on] += 1
        if not totals.own_lost:
            ending.explanation = _explain(audit.losses)
            totals.explanations[ending.explanation] += 1
    if not audit.judged:
        ending.warranted = NONE


@inner
def _judge(site: Site, minds: Minds, tracker: Tracker, ending: Record) -> None:
    """A miscalibrated plan is masked unless its robot met evidence against what it overstated."""
    plan, audit, totals = tracker.plans[ending.robot], tracker.audits[ending.robot], tracker.totals
    ending.recurrent = audit.recurrent
    totals.recurrent += audit.recurrent
    ending.miscalibrated = ending.masked = NONE
    ending.lost_to_misjudgement = ending.lost_to_missing_information = ending.lost_to_luck = NONE
    if not audit.judged:
        return
    ending.lost_to_misjudgement, ending.lost_to_luck = (
        audit.losses[_MISJUDGEMENT],
        audit.losses[_LUCK],
    )
    ending.lost_to_missing_information = audit.losses[_MISSING_INFORMATION]
    exposed, since = False, plan.committed + 1
    for index in range(plan.assumptions):
        fact, value = plan.facts[index], plan.values[index]
        if audit.overstated[index] and fact == ending.fact:
            exposed |= holds_evidence_against(site, minds, ending.robot, fact, value, since)
    ending.miscalibrated, ending.masked = audit.miscalibrated, audit.miscalibrated and not exposed
    totals.miscalibrated += ending.miscalibrated
    totals.masked += ending.masked


@inner
def _diagnose(site: Site, world: World, minds: Minds, tracker: Tracker, ending: Record) -> None:
    plan, audit = tracker.plans[ending.robot], tracker.audits[ending.robot]
    index, slip = _false_assumption(site, world, minds, plan), site.rules.slip
    if audit.undelivered:
        ending.cause = Cause.COMMUNICATION
    elif index != NONE:
        fact, value = plan.facts[index], plan.values[index]
        ending.fact, ending.assumed, ending.actual = fact, value, world.truth[fact]
        ending.stated, ending.posterior = plan.stated[index], audit.posterior[index]
        ending.warranted, ending.record_age = audit.own[index], audit.record_age[index]
        ending.failed_on = site.kinds[site.facts[fact].kind].shortfall
        ending.cause = Cause.COMMUNICATION if audit.unheard[index] else Cause.EPISTEMIC
    elif audit.out_of_reach:
        ending.cause, ending.failed_on = Cause.EPISTEMIC, Shortfall.TIME
        ending.stated, ending.posterior, ending.warranted = plan.probability, 0.0, 0.0
    elif audit.slipped and slip[world.truth[audit.skill_fact]] > slip[audit.skill_level]:
        ending.fact, ending.assumed = audit.skill_fact, audit.skill_level
        ending.actual, ending.record_age = world.truth[audit.skill_fact], audit.skill_age
        ending.stated, ending.posterior = audit.skill_stated, audit.skill_posterior
        ending.warranted = audit.skill_own
        ending.cause, ending.failed_on = Cause.EPISTEMIC, Shortfall.PEER
    else:
        ending.cause = Cause.EXECUTION if audit.slipped else Cause.COORDINATION


@inner
def _false_assumption(site: Site, world: World, minds: Minds, plan: Record) -> int:
    """Of the false assumptions that the plan still needed, the one its robot doubts most."""
    found, lowest = NONE, 2.0
    for index in range(plan.assumptions):
        fact, value = plan.facts[index], plan.values[index]
        if not plan.spent[index] and world.truth[fact] != NONE and world.truth[fact] != value:
            belief = minds.beliefs[plan.robot, slot(site.facts[fact], value)]
            if belief < lowest:
                found, lowest = index, belief
    return found


@inner
def _explain(losses: Array) -> Explanation:
    misjudged, missing = losses[_MISJUDGEMENT], losses[_MISSING_INFORMATION]
    if max(misjudged, missing) <= max(losses[_LUCK], LEAST_LOSS):
        return Explanation.BAD_LUCK
    return Explanation.OVERCONFIDENCE if misjudged >= missing else Explanation.MISSING_INFORMATION
