"""What a team is, and how one is run on a simulation."""

from typing import Any, Protocol, cast, get_args

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Access, Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.jit.kernels import expect
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.description import ShippedTeam, access_of, control_of, name_of
from epcaw_sim.teams.importing import refusing_exit
from epcaw_sim.tracking.feasibility import JUDGING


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


def with_default_control(scenario: Scenario, control: str) -> Scenario:
    """The scenario under this control, unless its file or an override names one."""
    settings = scenario.settings
    if "control" in settings.model_fields_set or settings.control == control:
        return scenario
    return load_scenario(scenario, {"control": control})


def require_fit(team: Team, simulation: Simulation) -> None:
    """Refuse a team whose actions, trained inputs or saved memory are not this simulation's."""
    control = "plans" if simulation.piloted and not simulation.unpiloted else "cells"
    if (needed := control_of(team, simulation.step_count)) != control:
        raise InputError(
            f"The team {name_of(team)} needs control = {needed!r}, "
            f"and the scenario has {control!r}."
        )
    expect(JUDGING)
    if isinstance(team, ShippedTeam):
        expect(*team._describe().compiles)
        team._fit(simulation)


def consult(team: Team, simulation: Simulation) -> Decision:
    """The team's decision for the next step. It is reset first at step 0, or as it takes over."""
    simulation.require_running()
    with refusing_exit(f"The team {name_of(team)}"):
        if simulation.step_count == 0 or simulation.team is not team:
            seat(team, simulation)
        simulation.access = access_of(team)
        return checked_decision(team.decide(simulation.views(simulation.access)))


def checked_decision(decision: Any, maker: str = "decide()") -> Decision:
    if not isinstance(decision, Decision):
        raise InputError(f"{maker} must return a Decision, not {type(decision).__name__}.")
    return decision


def checked_team(team: Any) -> Team:
    for needed in ("control", "reset", "decide"):
        if not hasattr(team, needed):
            hint = f" Make one with epcaw_sim.make_team({team!r})." if isinstance(team, str) else ""
            raise InputError(f"This is not a team, since it has no `{needed}`.{hint}")
    if isinstance(team, type):
        raise InputError(f"{team.__name__} is a class. Make a team of it: {team.__name__}().")
    return cast(Team, team)


def seat(team: Team, simulation: Simulation) -> None:
    checked_team(team)
    if access_of(team) not in get_args(Access):
        raise InputError(f"A team's access is one of {', '.join(get_args(Access))}.")
    before = simulation.scenario.settings.control
    try:
        if simulation.step_count > 0 and not simulation.outsiders:
            simulation.switch_control(control_of(team, simulation.step_count))
        require_fit(team, simulation)
    except InputError:
        simulation.switch_control(before)
        raise
    own_seed = np.random.SeedSequence(simulation.seed).generate_state(1)[0]
    team.reset(simulation.briefing, int(own_seed))
    simulation.seat(team, name_of(team))
