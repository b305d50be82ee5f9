"""A multi-agent warehouse whose records go stale: do agents know what they don't know?

The names in `__all__` are the public surface, and stay as they are from release to release.
Every subpackage is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from epcaw_sim._registration import register_environments

__version__ = "0.2.0"

# Each name's module is imported on first use, so that the command starts quickly.
_HOMES = {
    "parallel_env": "rl.factories",
    "env": "rl.factories",
    "vector_env": "rl.factories",
    "sb3_env": "rl.training.extra",
    "torchrl_env": "rl.torch.extra",
    "fair_policy": "teams.fair.policy",
    "Choice": "core.choices",
    "evaluate": "experiments.evaluate",
    "make_team": "teams.load",
    "load_replay": "episodes.replay",
    "record": "rl.record",
    "text_view": "rl.text",
    "Team": "teams.protocol",
    "Briefing": "core.views",
    "Views": "core.views",
    "Decision": "core.decision",
    "BeliefModel": "core.decision",
    "Plan": "core.plans",
    "Assumption": "core.plans",
    "Action": "core.robots",
    "InputError": "errors",
    "Outcome": "core.robots",
    "Reading": "core.facts",
    "Terrain": "core.floor",
    "Planner": "teams.toolkit",
    "Part": "teams.parts.protocol",
    "run": "episodes.run",
    "text_game": "episodes.game",
    "Turn": "teams.game.turn",
    "GameEnv": "adapters.trl_env",
}

__all__ = [
    "Action",
    "Assumption",
    "BeliefModel",
    "Briefing",
    "Choice",
    "Decision",
    "GameEnv",
    "InputError",
    "Outcome",
    "Part",
    "Plan",
    "Planner",
    "Reading",
    "Team",
    "Terrain",
    "Turn",
    "Views",
    "calibration",
    "env",
    "evaluate",
    "fair_policy",
    "load_replay",
    "make_team",
    "parallel_env",
    "record",
    "run",
    "sb3_env",
    "text_game",
    "text_view",
    "torchrl_env",
    "vector_env",
]

if TYPE_CHECKING:
    from epcaw_sim import calibration
    from epcaw_sim.adapters.trl_env import GameEnv
    from epcaw_sim.core.choices import Choice
    from epcaw_sim.core.decision import BeliefModel, Decision
    from epcaw_sim.core.facts import Reading
    from epcaw_sim.core.floor import Terrain
    from epcaw_sim.core.plans import Assumption, Plan
    from epcaw_sim.core.robots import Action, Outcome
    from epcaw_sim.core.views import Briefing, Views
    from epcaw_sim.episodes.game import text_game
    from epcaw_sim.episodes.replay import load_replay
    from epcaw_sim.episodes.run import run
    from epcaw_sim.errors import InputError
    from epcaw_sim.experiments.evaluate import evaluate
    from epcaw_sim.rl.factories import env, parallel_env, vector_env
    from epcaw_sim.rl.record import record
    from epcaw_sim.rl.text import text_view
    from epcaw_sim.rl.torch.extra import torchrl_env
    from epcaw_sim.rl.training.extra import sb3_env
    from epcaw_sim.teams.fair.policy import fair_policy
    from epcaw_sim.teams.game.turn import Turn
    from epcaw_sim.teams.load import make_team
    from epcaw_sim.teams.parts.protocol import Part
    from epcaw_sim.teams.protocol import Team
    from epcaw_sim.teams.toolkit import Planner


def __getattr__(name: str) -> Any:
    if name == "calibration":
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


register_environments()
