"""Remedies for a team that has no loop of ours to put them in: a user's, or a trained policy."""

from typing import Any

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.teams.description import Description, ShippedTeam, access_of, describe, name_of
from epcaw_sim.teams.parts.remedies.part import Remedies
from epcaw_sim.teams.protocol import Team, checked_decision, require_fit
from epcaw_sim.teams.toolkit import Planner


class AidedTeam(ShippedTeam):
    """Whatever else the team offers is passed through."""

    def __init__(self, team: Team, remedies: Remedies) -> None:
        self._team, self._remedies = team, remedies
        self.name, self.control, self.access = name_of(team), team.control, access_of(team)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._team, name)

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._team.reset(briefing, seed)
        self._planner = Planner(briefing, seed)
        self._remedies.reset(self._planner, seed)

    def decide(self, views: Views) -> Decision:
        decision = checked_decision(self._team.decide(views))
        self._planner.observe(views)
        return self._remedies.amend(self._planner, decision)

    def _describe(self) -> Description:
        return self._remedies.added_to(describe(self._team))

    def _fit(self, simulation: Simulation) -> None:
        require_fit(self._team, simulation)
