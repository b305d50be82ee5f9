"""An order goes to the robot whose plan is best, and leans least on what no one has checked.

A weight, above all, can be checked only by a pick. A strong robot's plan does without it.
"""

from functools import partial
from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.candidates import Commitments, Proposals, generate, nearest_free, try_routes
from epcaw_sim.planning.routes import Routes
from epcaw_sim.planning.scoring import Members, thrift
from epcaw_sim.teams.parts.plus.sightings import PLUS
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner, context_of

_UNCHECKED = 0.6  # what is left of a plan's worth for each assumption that rests on a record alone
_CAUTION = 6.0  # a checked one leaves its probability to this power, which favours fresh evidence
_HANDOVER = 0.95  # what is left after passing the order on
_WORTH_A_PEER = 0.2  # a peer is not sent on a longer shot than this


class Dispatch(Part):
    def __init__(self, sees_all: bool) -> None:
        """To a reference that `sees_all` evidence, what any robot has checked is checked."""
        self._sees_all = sees_all

    def reset(self, planner: Planner, seed: int) -> None:
        context_of(planner).generate = partial(_generate, self._sees_all)


def _generate(
    sees_all: bool,
    site: Site,
    known: Knowledge,
    routes: Routes,
    commitments: Commitments,
    step: int,
    holder: int,
    delegates: bool,
    members: Array,
    found: Array,
) -> None:
    """The usual candidates, each then given to the robot that suits it."""
    state = site, known, routes, commitments
    generate(*state, step, holder, delegates, members, found)
    if known.robots["load"][holder] == NONE:
        _reassign(*state, sees_all, delegates, members, found, np.zeros(1, CANDIDATE))


@kernel(PLUS)
def _reassign(
    site: Site,
    known: Knowledge,
    routes: Routes,
    commitments: Commitments,
    sees_all: bool,
    delegates: bool,
    members: Members,
    proposals: Proposals,
    trial: Annotated[Array, CANDIDATE, "1"],
) -> None:
    draft = commitments.draft  # still holds the order
    for row in range(len(members)):
        thinker, plans = members[row], proposals[row]
        for rank in range(len(plans)):
            if not plans[rank].active:
                continue
            _reprice(site, known, thinker, sees_all, plans[rank])
            draft.item, draft.zone = plans[rank].item, plans[rank].zone
            stand = site.shelves[draft.item, draft.zone].stand
            for strong in (False, True):
                peer = nearest_free(site, known, commitments, stand, strong)
                if delegates and peer != NONE:
                    draft.robot, trial[0].active, trial[0].worth = peer, False, 0.0
                    try_routes(site, known, routes, draft, thinker, trial)
                    if trial[0].active and trial[0].probability >= _WORTH_A_PEER:
                        _reprice(site, known, thinker, sees_all, trial[0])
                        if trial[0].worth > plans[rank].worth:
                            plans[rank] = trial[0]


@inner
def _reprice(site: Site, known: Knowledge, thinker: Any, sees_all: bool, plan: Record) -> None:
    if plan.robot != plan.planner:  # in place of the planner's own, much higher, price
        left = known.robots[plan.planner].deadline - plan.committed
        usual = thrift(plan.duration, left, True) / thrift(plan.duration, left, False)
        plan.thrift *= _HANDOVER / usual
    for index in range(plan.assumptions):
        fact, value = plan.facts[index], plan.values[index]
        checked = sees_all or known.sightings[thinker, fact].value == value
        belief = min(1.0, known.beliefs[thinker, slot(site.facts[fact], value)])
        plan.thrift *= max(_UNCHECKED, checked * belief**_CAUTION)
    plan.worth = plan.probability * plan.thrift
