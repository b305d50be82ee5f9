"""The control for learned rules: as many checks as they call for, placed without them."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.site import apart
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.parts.scouting import Scouting
from epcaw_sim.teams.parts.verification import Questions
from epcaw_sim.teams.toolkit import Planner

_NEARNESS = 3.0  # tuned so that scouts make about as many scans as under the rules


class BlindQuestions(Questions):
    """A question that a rule calls for goes to the item of the next order that is planned."""

    def __init__(self, context: PlanningContext, rules: list[Array]) -> None:
        super().__init__(context, rules)
        self._owed = 0

    def _fact_to_check(self, plan: Plan) -> int | None:
        due = self._owed > 0 and bool(self._context.known.robots["load"][plan.planner] == NONE)
        self._owed += (super()._fact_to_check(plan) is not None) - due
        return plan.item if due else None


class BlindScouting(Scouting):
    """A scout that a rule sends to a zone counts it as done, and goes to one drawn by lot.

    The lot favours near zones, as the rules do, or driving would leave time for fewer checks.
    """

    def reset(self, planner: Planner, seed: int) -> None:
        self._chance = np.random.default_rng([seed, 2])

    def before_driving(self, planner: Planner) -> None:
        errands, rounds = self._context.navigator.drivers["errand"], self.rounds
        before, cells = errands.copy(), self._context.site.cells
        super().before_driving(planner)
        for robot in np.flatnonzero((errands != before) & (errands != NONE)):
            zone, here = cells["zone"][errands[robot]], cells[planner.views.robots["cell"][robot]]
            rounds.covered[rounds.believed[:, robot], zone] = planner.views.step
            centres = rounds.centres[rounds.centres != NONE]
            if len(others := centres[cells["zone"][centres] != here["zone"]]):
                weights = apart(here, cells[others].view(np.recarray)) ** -_NEARNESS
                errands[robot] = self._chance.choice(others, p=weights / weights.sum())
