"""Broadcasting evidence, most surprising first, as far as the budget goes."""

import math
from typing import Annotated

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import EVIDENCE, Reading
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import MAX_SENDS
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.decorators import kernel
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.scoring import PLANNER
from epcaw_sim.planning.testimony import testify
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_AT_ONCE = MAX_SENDS // 2  # leaves room for a council's messages


class Gossip(Part):
    def __init__(self, context: PlanningContext) -> None:
        self._context, self._outsiders = context, list(context.outsiders)
        self._before = context.known.beliefs.copy()
        self._unsent = np.zeros_like(self._before)  # the surprise of the evidence on each value
        self._evidence = np.zeros((len(self._before), _AT_ONCE), EVIDENCE)

    def observe(self, planner: Planner) -> None:
        site, known, views = self._context.site, self._context.known, planner.views
        room = np.minimum(self._context.spare_messages(), _AT_ONCE)
        room[self._outsiders] = 0
        _choose(site, known, views.evidence, self._before, self._unsent, room, self._evidence)
        senders, places = np.nonzero(self._evidence["step"] != NONE)
        if len(senders):
            views.radio.share(senders, self._evidence[senders, places])
        self._before[:] = known.beliefs


@kernel(PLANNER)
def _choose(
    site: Site,
    known: Knowledge,
    evidence: Annotated[Array, EVIDENCE, "pieces"],
    before: Annotated[Array, "f4", "robots, vector"],
    unsent: Annotated[Array, "f4", "robots, vector"],
    room: Annotated[Array, "i8", "robots"],
    chosen: Annotated[Array, EVIDENCE, "robots, pieces"],
) -> None:
    for index in range(len(evidence)):
        piece = evidence[index]
        if piece.robot != NONE and piece.reading <= Reading.MISSED:
            entry = slot(site.facts[piece.fact], piece.value)
            expected = before[piece.robot, entry] * 1.0
            if piece.reading == Reading.MISSED:
                expected *= known.models[piece.robot].recall[piece.value]
            if piece.reading != Reading.IS:
                expected = 1 - expected
            unsent[piece.robot, entry] += 1e-9 - math.log(min(1.0, max(1e-9, expected)))
    for robot in range(len(room)):
        for place in range(chosen.shape[1]):
            chosen[robot, place].step = NONE
        count = 0
        while count < room[robot]:
            top = 0
            for entry in range(unsent.shape[1]):
                if unsent[robot, entry] > unsent[robot, top]:
                    top = entry
            if unsent[robot, top] == 0:
                break
            unsent[robot, top] = 0
            for index in range(len(site.kinds)):
                kind = site.kinds[index]
                if kind.offset <= top < kind.offset + kind.count * kind.values:
                    value, fact = divmod(top - kind.offset, kind.count)
                    testify(site, known, robot, kind.first + fact, value, chosen[robot, count])
            count += chosen[robot, count].step != NONE
