"""The loop that every planning team runs. They differ only in their councils and their parts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.agenda import Agenda
from epcaw_sim.teams.councils.protocol import Council
from epcaw_sim.teams.description import Description, ShippedTeam
from epcaw_sim.teams.epistemic import EpistemicState, History, epistemic_state
from epcaw_sim.teams.memory import KeptExperience
from epcaw_sim.teams.parts.assembly import shipped_parts
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.protocol import checked_decision
from epcaw_sim.teams.settings import TeamSettings
from epcaw_sim.teams.toolkit import Planner, context_of
from epcaw_sim.teams.workflow import Workflow


class _Episode(NamedTuple):
    planner: Planner
    council: Council
    parts: Sequence[Part]
    workflow: Workflow
    agenda: Agenda
    history: History


class PlannerTeam(ShippedTeam):
    control = "cells"

    def __init__(
        self,
        name: str,
        settings: TeamSettings,
        council: Callable[[PlanningContext], Council],
        added: Sequence[Part],
        description: Description,
    ) -> None:
        """The `added` parts follow those that the settings choose, and last as long as the team."""
        self.name, self.settings, self.access = name, settings, settings.access
        self._convene, self._added, self._description = council, added, description
        self._kept = KeptExperience(settings.memory, settings.remember)
        self._episode: _Episode | None = None

    def __getstate__(self) -> dict[str, Any]:
        """An open sitting can't be copied. The copy then takes the episode over, as a new team."""
        sitting = self._episode is not None and self._episode.agenda.in_session
        return {**vars(self), "_episode": None if sitting else self._episode}

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._kept.start(briefing)
        self._briefing, self._seed, self._episode = briefing, seed, None

    def decide(self, views: Views) -> Decision:
        planner, council, parts, workflow, agenda, _ = self._observe(views)
        workflow.note_endings()
        for part in parts:
            part.observe(planner)
        dropped = workflow.monitor()
        agenda.advance(dropped)
        for part in parts:
            part.before_driving(planner)
        decision = council.report(planner.drive())
        for part in parts:
            decision = checked_decision(part.amend(planner, decision), "A part's amend()")
        return decision

    def epistemic_state(self, robot: int) -> EpistemicState:
        """What a robot knows, doubts and assumes, as of the last decision."""
        if (episode := self._episode) is None:
            raise RuntimeError("The team has made no decision in this episode yet.")
        resolution = episode.workflow.under_way.get(robot)
        rules = self._kept.experience.rules_in_words(robot) + episode.council.rules_of(robot)
        plan = resolution.plan if resolution else None
        return epistemic_state(episode.planner, robot, plan, rules, episode.history)

    def save_memory(self, path: str | Path) -> None:
        """Write what the team has learned, for the `memory` key of another team."""
        self._kept.save(Path(path))

    @property
    def findings(self) -> Sequence[Any]:
        """A network's verdicts in this episode, for the study that scores them."""
        return getattr(self._episode and self._episode.council, "findings", ())

    def _describe(self) -> Description:
        return self._description

    def _fit(self, simulation: Simulation) -> None:
        self._kept.check(simulation.briefing)

    def _observe(self, views: Views) -> _Episode:
        if self._episode is not None:
            if views.step <= self._episode.planner.views.step:
                raise InputError("A team plays in one environment at a time. Make one for each.")
            self._episode.planner.observe(views)
            return self._episode
        planner, history = Planner(self._briefing, self._seed), History()
        planner.observe(views)
        context = context_of(planner)
        parts = [
            history,
            *shipped_parts(self.settings, context, self._kept.experience),
            *self._added,
        ]
        for part in parts:
            part.reset(planner, self._seed)
        council = self._convene(context)
        workflow = Workflow(planner, council, parts)
        agenda = Agenda(context, council, workflow)
        self._episode = _Episode(planner, council, parts, workflow, agenda, history)
        return self._episode
