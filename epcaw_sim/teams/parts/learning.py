"""Stage 5, over time: robots test records, and revise their models and rules."""

from epcaw_sim.core.decision import BeliefModel
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.settings import RefineSettings
from epcaw_sim.teams.parts.discrepancies import new_tests, rate_grid, test_records
from epcaw_sim.teams.parts.experience import Experience
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_REFLECT = 1.0  # trips between two revisions of what has been learned
# A new model has its robot rethink every item. So in a large warehouse robots take turns, and no
# step has more than about so many items rethought.
_REWORKED = 32_768


class Learning(Part):
    def __init__(
        self, settings: RefineSettings, context: PlanningContext, experience: Experience
    ) -> None:
        self._settings, self._context, self._experience = settings, context, experience
        self._tests = new_tests(context.site, context.briefing.robots)
        self._rates, self._records = rate_grid(context.site), context.known.ledger.copy()
        self._period = int(_REFLECT * context.briefing.trip) + 1
        self._unassumed: dict[int, BeliefModel] = {}  # by robot, in the order of their turns
        self._at_once = max(1, _REWORKED // len(context.site.shelves))
        self._rules_said: list[list[str]] = [[] for _ in range(context.briefing.robots)]

    def observe(self, planner: Planner) -> None:
        context, views, history = self._context, planner.views, self._experience.history
        notes = self._rates, self._records, self._tests
        test_records(context.site, context.known, views.evidence, *notes, history)
        if views.step % self._period == 0 and history.discrepancies.any():
            self._reflect()
        for robot in list(self._unassumed)[: self._at_once]:
            planner.assume(robot, self._unassumed.pop(robot))

    def _reflect(self) -> None:
        models = self._experience.reflect()
        if self._settings.drift:
            self._unassumed |= models
        for robot in models if self._settings.rules else ():
            if (rules := self._experience.rules_in_words(robot)) != self._rules_said[robot]:
                self._context.rules[robot] = self._rules_said[robot] = rules
