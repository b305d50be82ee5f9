"""What a worker does: play one episode, or one sequence with one team."""

import json
import tempfile
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.experiments.recipes import Recipe
from epcaw_sim.replay.writer import run_logged
from epcaw_sim.scenario.load import load_scenario, scenario_from_dict
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.description import name_of
from epcaw_sim.teams.llm.server import ServerError
from epcaw_sim.teams.load import make_team
from epcaw_sim.teams.loop import PlannerTeam
from epcaw_sim.teams.parts.remedies.part import RemediedTeam
from epcaw_sim.teams.protocol import Team, consult, unaided


class Meter(Protocol):
    """Figures that a study takes from an episode, beyond the summary's. It must change nothing."""

    def read(self, simulation: Simulation, team: Team) -> None:
        """Called each step, after the team has decided and before the world moves on."""

    def figures(self) -> Mapping[str, float]:
        """The same names for every episode. They become columns of episodes.csv and of samples."""


@dataclass(frozen=True, eq=False)
class Work:
    fingerprint: str  # the cell's
    world: str
    recipe: Recipe
    seeds: range
    logs: dict[int, str]  # by seed, the file that its log goes to
    memory: str | None  # the file that what the team has learned goes to
    meter: Callable[[], Meter] | None  # makes one for each episode; a study keeps no logs


@dataclass(frozen=True)
class Episode:
    seed: int
    summary: dict[str, Any]
    details: dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class Done:
    """Files come back as bytes, because a worker may be on another machine."""

    episodes: list[Episode] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Raised:
    seed: int
    message: str
    traceback: str


def perform(work: Work) -> Done | Raised:
    done, seed = Done(), work.seeds[0]
    try:
        simulation, team = Simulation(_scenario(work.world)), work.recipe.make()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "file")
            for seed in work.seeds:
                simulation.reset(seed)
                meter = work.meter() if work.meter else None
                if seed in work.logs:
                    run_logged(simulation, team, file)
                    done.files[work.logs[seed]] = file.read_bytes()
                else:
                    _finish(simulation, team, meter)
                summary = simulation.summary(name_of(team)) | dict(meter.figures() if meter else {})
                done.episodes.append(Episode(seed, summary, simulation.details()))
            if work.memory is not None:
                team.save_memory(file)  # type: ignore[attr-defined]
                done.files[work.memory] = file.read_bytes()
    except ServerError:
        raise  # every other episode would meet it too
    except (Exception, SystemExit) as error:
        return Raised(seed, f"{type(error).__name__}: {error}", traceback.format_exc())
    return done


def compile_kernels(recipes: Collection[Recipe]) -> None:
    """Fill the cache of compiled code, which each worker would otherwise do for itself."""
    simulation = Simulation(load_scenario("red-item"))
    teams = [unaided(recipe.code) for recipe in recipes]
    planners = [team for team in teams if isinstance(team, PlannerTeam)]
    plus = ["epcaw-plus"] * any(team.settings.plus.used for team in planners)
    for team in ("epcaw", "gossip", *plus) if planners else ("random",):
        simulation.reset(0)
        _finish(simulation, make_team(team))
    if any(isinstance(recipe.code, RemediedTeam) for recipe in recipes):
        simulation.reset(0)
        _finish(simulation, make_team("careful"))
    if len(planners) < len(teams):
        simulation.views().observations()
    if any(recipe.control == "plans" for recipe in recipes):
        simulation = Simulation(load_scenario("red-item", {"control": "plans"}))
        simulation.reset(0)
        _finish(simulation, make_team("random", {"control": "plans"}))
        simulation.views().observations()


def _finish(simulation: Simulation, team: Team, meter: Meter | None = None) -> None:
    while not simulation.done:
        decision = consult(team, simulation)
        if meter is not None:
            meter.read(simulation, team)
        simulation.step(decision)


@lru_cache(maxsize=8)
def _scenario(world: str) -> Scenario:
    return scenario_from_dict(json.loads(world))
