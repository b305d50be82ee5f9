"""What would have saved a plan: the planner is asked again, from better and better knowledge.

With V a plan's worth under the posterior, and V* that of the best plan under the truth:

    V* − V(chosen) = [V(best by own posterior) − V(chosen)]        misjudgement
                   + [V(best by posterior) − V(best by own)]       missing information
                   + [V* − V(best by posterior)]                   luck
"""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import GATE, MODEL
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.rows import copy
from epcaw_sim.core.site import Site, slot, vector_size
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner
from epcaw_sim.planning.candidates import (
    MOST_HANDOVERS,
    Commitments,
    lay_out,
    new_commitments,
    price,
    propose,
    try_routes,
)
from epcaw_sim.planning.routes import ALL_GATES, Routes, gate_bit
from epcaw_sim.planning.scoring import chance
from epcaw_sim.tracking.state import Loss, Tracker, own_posterior

_OWN, _POSTERIOR, _TRUTH, _CHOSEN = range(4)
_MISJUDGEMENT, _MISSING_INFORMATION, _LUCK = (loss.value for loss in Loss)


class Judge(Bundle):
    """Scratch. Its three thinkers believe the own posterior, the posterior and the truth."""

    known: Knowledge  # with the thinkers' beliefs and models in place of the robots'
    routes: Routes
    commitments: Commitments
    thinkers: Annotated[Array, "i8", "thinkers"]  # 0, 1, 2
    plans: Annotated[Array, CANDIDATE, "plans, ranks"]  # the best by each, and then the one chosen
    ours: Annotated[Array, "?", "robots"]  # the team could have sent it


def new_judges(site: Site, known: Knowledge, routes: Routes, outsiders: tuple[int, ...]) -> Judge:
    """For the batch that `known` is of."""
    batch, robots = known.robots.shape
    beliefs = np.zeros((batch, _CHOSEN, vector_size(site)), np.float32)
    judges = Judge.zeros(
        batch,
        {"robots": robots, "thinkers": _CHOSEN, "plans": _CHOSEN + 1, "ranks": 1},
        known=replace(known, beliefs=beliefs, models=np.zeros((batch, _CHOSEN), MODEL)),
        routes=routes,
        commitments=new_commitments(site, robots, _CHOSEN, batch),
    )
    judges.thinkers[:], judges.ours[:] = range(_CHOSEN), ~np.isin(range(robots), outsiders)
    return judges


@inner
def judge_plans(
    site: Site,
    judge: Judge,
    tracker: Tracker,
    truth: Array,
    changes: Array,
    declared: Array,
    step: int,
) -> None:
    """Fill in tracker.losses.

    Each plan is judged with the items and robots that the plans before it have left free.
    """
    known, routes = judge.known, judge.routes
    plans, free = judge.commitments.plans, judge.commitments.free
    for robot in range(len(plans)):
        plans[robot] = known.plans[robot]
        plans[robot].active &= not (changes[robot].drops or changes[robot].refuses)
        free[robot] = known.robots[robot].order == NONE and judge.ours[robot]
    _set_thinkers(site, judge, tracker, truth)
    for holder in range(len(declared)):
        if declared[holder].active:
            copy(own_posterior(tracker, holder), judge.known.beliefs[_OWN])
            paper = tracker.papers[holder]
            delegates = (
                paper.scored != known.robots[holder].order or paper.handovers < MOST_HANDOVERS
            )
            # Our planner's reluctance to hand over isn't held against a team that lacks it.
            commitments = judge.commitments
            commitments.draft.eager = declared[holder].robot != holder
            propose(
                site,
                known,
                routes,
                commitments,
                step,
                holder,
                delegates,
                judge.thinkers,
                judge.plans,
            )
            _retrace(site, known, routes, judge, declared[holder])
            _split(site, known, judge.plans, tracker.losses[holder])
            plans[declared[holder].robot], free[declared[holder].robot] = declared[holder], False


@inner
def _set_thinkers(site: Site, judge: Judge, tracker: Tracker, truth: Array) -> None:
    for thinker in range(len(judge.known.models)):
        judge.known.models[thinker] = tracker.model
    copy(tracker.rounded, judge.known.beliefs[_POSTERIOR])
    for index in range(len(truth)):
        fact = site.facts[index]
        for value in range(fact.values):
            judge.known.beliefs[_TRUTH, slot(fact, value)] = value == truth[index]


@inner
def _retrace(site: Site, known: Knowledge, routes: Routes, judge: Judge, plan: Record) -> None:
    """Lay the chosen plan out afresh, so that nothing that it states of itself is taken on trust.

    It keeps its charger and gates if they give its duration. If not, the planner finds its route.
    """
    draft, chosen, barred = judge.commitments.draft, judge.plans[_CHOSEN], ALL_GATES
    draft.item, draft.zone, draft.robot = plan.item, plan.zone, plan.robot
    draft.charger = plan.charger
    for index in range(plan.assumptions):
        if site.facts[plan.facts[index]].kind == GATE:
            barred &= ~gate_bit(site, plan.facts[index])
    thinker, moves = judge.thinkers[_OWN], lay_out(site, known, routes, draft, barred)
    if moves != NONE and draft.duration == plan.duration:
        price(site, known, draft, thinker, moves)
        chosen[0] = draft
    else:
        chosen[0].active, chosen[0].worth = False, -1.0
        try_routes(site, known, routes, draft, thinker, chosen)


@inner
def _split(site: Site, known: Knowledge, plans: Array, losses: Array) -> None:
    chosen = _worth(site, known, plans[_CHOSEN, 0], _POSTERIOR)
    by_own = _worth(site, known, plans[_OWN, 0], _POSTERIOR)
    by_posterior = _worth(site, known, plans[_POSTERIOR, 0], _POSTERIOR)
    by_truth = _worth(site, known, plans[_TRUTH, 0], _TRUTH)
    losses[_MISJUDGEMENT] = by_own - chosen
    losses[_MISSING_INFORMATION] = by_posterior - by_own
    losses[_LUCK] = by_truth - by_posterior


@inner
def _worth(site: Site, known: Knowledge, plan: Record, thinker: Any) -> float:
    if not plan.active:
        return 0.0
    time_left = known.robots[plan.planner].deadline - plan.committed
    return chance(site, known, thinker, plan, time_left) * plan.thrift
