"""Stage 4, monitor: notice that evidence has refuted a plan, or has turned up a better lead."""

from enum import IntEnum
from typing import Annotated

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import MAX_ITEMS_EACH
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import MAX_ASSUMPTIONS
from epcaw_sim.core.site import Site, items_of, slot
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.candidates import Commitments
from epcaw_sim.planning.scoring import PLANNER, REFUTED

# To be refuted, an assumption that was always unlikely must also fall to this share of what it was.
_STANDING = 0.25
LONG_SHOT = 0.3  # a plan whose item is less likely than this gives way to a new lead
_LEAD = 0.6  # a zone is a lead if an item is likelier than this to be in it

# What the robot believed when its plan began. It may never have shared its planner's belief.
WATCH = fields(beliefs=("f8", (MAX_ASSUMPTIONS,)), leads=("i2", (MAX_ITEMS_EACH,)))


class Alert(IntEnum):
    NOTHING = 0
    UNPLANNED = 1  # it holds an order that can still be on time, and has no plan
    REFUTED = 2
    NEW_LEAD = 3


@inner
def review(
    site: Site,
    known: Knowledge,
    commitments: Commitments,
    step: int,
    watches: Annotated[Array, WATCH, "robots"],
    alerts: Annotated[Array, "i8", "robots"],
) -> None:
    """Bring the commitments up to date, and say what needs each robot's attention."""
    for index in range(len(alerts)):
        robot, plan = known.robots[index], known.plans[index]
        commitments.plans[index], commitments.free[index] = plan, robot.order == NONE
        alerts[index] = Alert.NOTHING
        if not plan.active:
            if robot.order != NONE and robot.deadline > step:
                alerts[index] = Alert.UNPLANNED
        elif _is_refuted(site, known.beliefs[index], plan, watches[index]):
            alerts[index] = Alert.REFUTED
        elif robot.load == NONE and _note_leads(site, known.beliefs[index], plan, watches[index]):
            alerts[index] = Alert.NEW_LEAD


monitor = kernel(PLANNER)(review)


def watch_plans_under_way(site: Site, known: Knowledge, watches: Array) -> None:
    """For a monitor that starts in mid-episode: it takes over the plans that it finds."""
    if known.plans["active"].any():
        _take_over(site, known, watches)


@kernel("the taking over of plans")
def _take_over(site: Site, known: Knowledge, watches: Annotated[Array, WATCH, "robots"]) -> None:
    for robot in range(len(watches)):
        if known.plans[robot].active:
            start_watch(site, known.beliefs[robot], known.plans[robot], watches[robot])


@inner
def start_watch(site: Site, belief: Array, plan: Record, watch: Record) -> None:
    for index in range(plan.assumptions):
        watch.beliefs[index] = belief[slot(site.facts[plan.facts[index]], plan.values[index])]
    _note_leads(site, belief, plan, watch)


@inner
def _is_refuted(site: Site, belief: Array, plan: Record, watch: Record) -> bool:
    for index in range(plan.assumptions):
        now = belief[slot(site.facts[plan.facts[index]], plan.values[index])]
        if not plan.spent[index] and now <= min(REFUTED, _STANDING * watch.beliefs[index]):
            return True
    return False


@inner
def _note_leads(site: Site, belief: Array, plan: Record, watch: Record) -> bool:
    """Keep the likely zone of each item of the product. Is one new, with the plan a long shot?"""
    product, new = site.facts[plan.item].product, False
    for item in items_of(site, product):
        fact, tag, lead = site.facts[item], item - site.firsts[product], NONE
        for zone in range(site.rules.zones):
            if belief[slot(fact, zone)] > _LEAD:
                lead = zone
        new |= lead != NONE and lead != watch.leads[tag]
        watch.leads[tag] = lead
    return new and belief[slot(site.facts[plan.item], plan.zone)] < LONG_SHOT
