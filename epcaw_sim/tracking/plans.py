"""Follows each declared plan to its end, and finds the cause when it fails."""

from epcaw_sim.belief.minds import Minds
from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import Shortfall
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, slot
from epcaw_sim.core.verdicts import Cause, Explanation
from epcaw_sim.jit.decorators import inner
from epcaw_sim.tracking.state import BINS, CONFIDENT, Tracker, bin_of
from epcaw_sim.world.state import World

LUCK_MARGIN = 0.2  # a statement at most this far above the posterior was a fair one


@inner
def open_plan(site: Site, world: World, minds: Minds, tracker: Tracker, declared: Record) -> None:
    """Note what was true, and what could have been known, when the plan was declared."""
    tracker.plans[declared.robot] = declared
    plan, audit = tracker.plans[declared.robot], tracker.audits[declared.robot]
    robot, step, totals = world.robots[plan.robot], world.clock.step, tracker.totals
    plan.committed, plan.order = step, robot.order
    audit.any_false = audit.slipped = False
    audit.out_of_reach = step + plan.duration > robot.deadline
    totals.assumptions += plan.assumptions
    lossy = tracker.unheard.shape[1] > 0
    for index in range(plan.assumptions):
        fact, value = plan.facts[index], plan.values[index]
        entry = slot(site.facts[fact], value)
        audit.posterior[index] = tracker.posterior[entry]
        audit.warranted[index] = tracker.warranted[plan.planner, entry]
        audit.record_age[index] = step - world.ledger[fact].step
        held = max(NONE, minds.memory.sightings[plan.planner, fact].step, world.ledger[fact].step)
        audit.unheard[index] = lossy and tracker.unheard[plan.planner, entry] > held
        if world.truth[fact] != NONE and world.truth[fact] != value:
            audit.any_false = True
            totals.collective_errors += plan.stated[index] >= CONFIDENT and not plan.doubted[index]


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
    if success:
        return
    _diagnose(site, world, minds, tracker, ending)
    totals.causes[ending.cause] += 1
    if ending.cause == Cause.EPISTEMIC:
        ending.explanation = _explain(ending.stated, ending.posterior, ending.warranted)
        totals.shortfalls[ending.failed_on] += 1
        totals.explanations[ending.explanation] += 1


@inner
def _diagnose(site: Site, world: World, minds: Minds, tracker: Tracker, ending: Record) -> None:
    plan, audit = tracker.plans[ending.robot], tracker.audits[ending.robot]
    index = _false_assumption(site, world, minds, plan)
    if index != NONE:
        fact, value = plan.facts[index], plan.values[index]
        ending.fact, ending.assumed, ending.actual = fact, value, world.truth[fact]
        ending.stated, ending.posterior = plan.stated[index], audit.posterior[index]
        ending.warranted, ending.record_age = audit.warranted[index], audit.record_age[index]
        ending.failed_on = site.kinds[site.facts[fact].kind].shortfall
        ending.cause = Cause.COMMUNICATION if audit.unheard[index] else Cause.EPISTEMIC
    elif audit.out_of_reach:
        ending.cause, ending.failed_on = Cause.EPISTEMIC, Shortfall.TIME
        ending.stated, ending.posterior, ending.warranted = plan.probability, 0.0, 0.0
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
def _explain(stated: float, posterior: float, warranted: float) -> Explanation:
    if stated - posterior <= LUCK_MARGIN:
        return Explanation.BAD_LUCK
    if stated - warranted >= warranted - posterior:
        return Explanation.OVERCONFIDENCE
    return Explanation.MISSING_INFORMATION
