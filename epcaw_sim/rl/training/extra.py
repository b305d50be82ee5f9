"""The way in to training, for an install that may lack the extra."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from epcaw_sim.extras import require_extra
from epcaw_sim.scenario.load import load_scenario

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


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
    require_extra("train", "Training")
    from epcaw_sim.rl.training.vec_env import RobotVecEnv

    return RobotVecEnv(load_scenario(scenario, overrides), num_envs, threads, inputs)
