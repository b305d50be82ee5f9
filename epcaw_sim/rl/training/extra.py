"""The way in to training, for an install that may lack the extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from epcaw_sim.extras import require_extra
from epcaw_sim.rl.mixture import DealtOverrides

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def sb3_env(
    scenario: str | Path = "logistics",
    num_envs: int = 16,
    overrides: DealtOverrides = None,
    threads: int | None = None,
    inputs: Sequence[str] | None = None,
    render_mode: str | None = None,
    render_world: int = 0,
) -> "VecEnv":
    """A Stable-Baselines3 VecEnv with a slot for each robot of each of `num_envs` worlds.

    An observation is the parts named in `inputs`, end to end; by default, all of them. The
    other arguments are those of `vector_env`.
    """
    require_extra("train", "Training")
    from epcaw_sim.rl.training.vec_env import RobotVecEnv

    return RobotVecEnv(scenario, num_envs, threads, inputs, overrides, render_mode, render_world)
