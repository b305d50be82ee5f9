"""From time to time, and when drift has changed, each robot assumes what it has learned."""

from epcaw_sim.core.decision import BeliefModel
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.parts.discrepancies import RecordTests
from epcaw_sim.teams.parts.plus.intake import Notebooks
from epcaw_sim.teams.parts.plus.lessons import new_estimators, notice_changes
from epcaw_sim.teams.parts.plus.recall import recalls
from epcaw_sim.teams.parts.plus.settings import PlusSettings
from epcaw_sim.teams.parts.plus.trust import Trust
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_REFLECT = (0.3, 1.5)  # trips between two revisions of the robots' models: at first, and later


class Modelling(Part):
    def __init__(
        self,
        settings: PlusSettings,
        context: PlanningContext,
        history: RecordTests,
        books: Notebooks,
        trust: Trust,
    ) -> None:
        self._settings, self._estimators = settings, new_estimators(context.site, history)
        self._books, self._trust = books, trust
        self._began = self._reflect_at = context.views.step

    def observe(self, planner: Planner) -> None:
        step = planner.views.step
        changed = self._settings.change and notice_changes(self._books.lessons)
        if changed or step >= self._reflect_at:
            soonest, latest = (trips * planner.briefing.trip for trips in _REFLECT)
            self._reflect_at = step + int(min(max(soonest, step - self._began), latest)) + 1
            self._revise(planner)

    def _revise(self, planner: Planner) -> None:
        settings = self._settings
        learned = {KIND_NAMES[kind]: estimator() for kind, estimator in self._estimators.items()}
        drifts = {name: drift.tolist() for name, (drift, _) in learned.items() if settings.drift}
        errors = {name: error.tolist() for name, (_, error) in learned.items() if settings.ledger}
        for robot, recall in enumerate(recalls(self._books.findings).tolist()):
            model = BeliefModel(
                drift={name: rows[robot] for name, rows in drifts.items()},
                record_error={name: rows[robot] for name, rows in errors.items()},
                recall=recall if settings.recall else None,
                ignored=self._trust.ignored_by(robot),
            )
            planner.assume(robot, model)
