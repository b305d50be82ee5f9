"""The way in to training, for an install that may lack the extra."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from epcaw_sim.core.errors import InputError
from epcaw_sim.scenario.load import load_scenario

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib"))):
        raise InputError(
            'Training needs the extra `train`. In the clone, run: pip install ".[train]"'
        )


def sb3_env(
    scenario: str | Path = "logistics",
    num_envs: int = 16,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    inputs: Sequence[str] | None = None,
) -> "VecEnv":
    """A Stable-Baselines3 VecEnv with a slot for each robot of each of `num_envs` worlds.

    An observation is the parts named in `inputs`, end to end; by default, all of them.
    """
    require_extra()
    from epcaw_sim.rl.training.vec_env import RobotVecEnv

    return RobotVecEnv(load_scenario(scenario, overrides), num_envs, threads, inputs)
