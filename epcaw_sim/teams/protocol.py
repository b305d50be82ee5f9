"""What a team is, and how one is run on a simulation."""

from typing import Any, Protocol

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.description import ShippedTeam, access_of, name_of


class Team(Protocol):
    """Maps its robots' views to a decision.

    A team may also have a `name` for results, and an `access` of "posterior" or "truth", which
    makes it a reference: its views then hold that in place of each robot's belief.
    """

    control: str

    def reset(self, briefing: Briefing, seed: int) -> None:
        """An episode is about to start. The seed is the team's own, and not the world's."""

    def decide(self, views: Views) -> Decision:
        """Called once a step."""


def unaided(team: Any) -> Any:
    """The team inside its remedies, if it has any."""
    return getattr(team, "_unaided", team)


def with_default_control(scenario: Scenario, control: str) -> Scenario:
    """The scenario under this control, unless its file or an override names one."""
    settings = scenario.settings
    if "control" in settings.model_fields_set or settings.control == control:
        return scenario
    return load_scenario(scenario, {"control": control})


def require_fit(team: Team, simulation: Simulation) -> None:
    """Refuse a team whose actions, trained inputs or saved memory are not this simulation's."""
    control = "plans" if simulation.piloted and not simulation.unpiloted else "cells"
    if team.control != control:
        raise InputError(
            f"The team {name_of(team)} needs control = {team.control!r}, "
            f"and the scenario has {control!r}."
        )
    if isinstance(team, ShippedTeam):
        team._fit(simulation)


def consult(team: Team, simulation: Simulation) -> Decision:
    """The team's decision for the next step. At step 0 the team is reset first."""
    simulation.require_running()
    if simulation.step_count == 0:
        require_fit(team, simulation)
        own_seed = np.random.SeedSequence(simulation.seed).generate_state(1)[0]
        team.reset(simulation.briefing, int(own_seed))
    return decision_of(team, simulation.views(access_of(team)))


def decision_of(team: Team, views: Views) -> Decision:
    decision = team.decide(views)
    if not isinstance(decision, Decision):
        raise InputError(f"decide() must return a Decision, not {type(decision).__name__}.")
    return decision
