"""The vector environment as Stable-Baselines3 wants it: each robot is one environment."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from epcaw_sim.core.arguments import as_numbers
from epcaw_sim.core.arrays import Array
from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.rl.mixture import DealtOverrides
from epcaw_sim.rl.vector import WarehouseVectorEnv
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.inputs import gather

FIRST_WORLD_SEED = 2**62  # far above any seed that someone would evaluate on


class RobotVecEnv(VecEnv):
    """Made by `epcaw_sim.sb3_env`. Slot `world * robots + robot` is that robot of that world."""

    def __init__(
        self,
        scenario: str | Path | Scenario,
        worlds: int,
        threads: int | None,
        inputs: Sequence[str] | None,
        overrides: DealtOverrides = None,
        render_mode: str | None = None,
        render_world: int = 0,
    ) -> None:
        env = WarehouseVectorEnv(scenario, worlds, overrides, threads, render_mode, render_world)
        self._worlds, self.render_mode, self._shown = env, render_mode, render_world
        self.inputs = chosen_inputs(env._mixture.layout.sizes, inputs)
        self._steps, self._chance = env._batch.scenario.steps, np.random.default_rng()
        super().__init__(
            env.num_envs * env.num_robots,
            spaces.Box(-1, 1, (sum(self.inputs.values()),), np.float32),
            spaces.Discrete(env._batch.choices),
        )
        self.metadata["render_fps"] = env.metadata["render_fps"]

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Start the sequence from which each episode's world seeds are drawn."""
        try:
            self._chance = np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise InputError(f"A seed must be a whole number from 0 up, not {seed!r}.") from None
        return [seed] * self.num_envs

    def reset(self) -> Array:
        """It takes the options of `set_options`, once. They are those of `vector_env`."""
        options = self._options[0]
        self._reset_options()
        seeds = self._chance.integers(FIRST_WORLD_SEED, MAX_SEED, self._worlds.num_envs)
        self._returns = np.zeros(self.num_envs)
        return self._take(self._worlds.reset(seed=seeds.tolist(), options=options)[0])

    def declare(self, messages: ArrayLike) -> None:
        """(slots, radio.channel) bits to broadcast in the next step; a row of -1 is silence."""
        words = as_numbers(messages, "Messages")
        if words.ndim != 2 or len(words) != self.num_envs:
            raise InputError(f"Give {self.num_envs} messages, one for each robot of each world.")
        self._worlds.declare(
            messages=words.reshape(self._worlds.num_envs, self._worlds.num_robots, -1)
        )

    def render(self, mode: str | None = None) -> Any:
        """Of the one world that is drawn, in the mode that the environment was made with."""
        frames = self._worlds.render()
        return frames and frames[self._shown]

    def own_posterior(self, kind: str = "stock") -> Array:
        """(slots, facts, values)"""
        own = self._worlds.own_posterior(kind)
        return own.reshape(self.num_envs, *own.shape[2:])

    def step_async(self, actions: Array) -> None:
        try:
            self._actions = np.reshape(actions, (self._worlds.num_envs, self._worlds.num_robots))
        except (TypeError, ValueError):
            raise InputError(
                f"Give {self.num_envs} actions, one for each robot of each world."
            ) from None

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        """As Stable-Baselines3 expects, an episode's last step gives the next one's start."""
        observation, _, _, ended, info = self._worlds.step(self._actions)
        vectors, rewards = self._take(observation), info["rewards"].ravel()
        self._returns += rewards
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if ended[0]:
            infos, vectors = self._endings(vectors), self.reset()
        if self._worlds._batch.scenario.settings.radio.channel:
            for own, bits in zip(infos, info["bits"].ravel().tolist(), strict=True):
                own["bits"] = bits
        return vectors, rewards.astype(np.float32), np.full(self.num_envs, ended[0]), infos

    def action_masks(self) -> Array:
        """(slots, actions), under the name that MaskablePPO looks for."""
        return self._masks

    def close(self) -> None:
        self._worlds.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"Robots share their worlds, so none has a {attr_name!r} to set.")

    def env_method(
        self, method_name: str, *_: Any, indices: VecEnvIndices = None, **__: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"A robot's one method is 'action_masks', not {method_name!r}.")
        return list(self._masks[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _take(self, observation: Mapping[str, Array]) -> Array:
        self._masks = observation["action_mask"].reshape(self.num_envs, -1).astype(np.bool_)
        vectors = gather(observation, self._worlds.observation_slices, self.inputs)
        return vectors.reshape(self.num_envs, -1)

    def _endings(self, last: Array) -> list[dict[str, Any]]:
        summaries = self._worlds.summaries()
        return [
            {
                "terminal_observation": last[slot],
                "TimeLimit.truncated": True,
                "episode": {"r": float(self._returns[slot]), "l": self._steps},
                "summary": summaries[slot // self._worlds.num_robots],
            }
            for slot in range(self.num_envs)
        ]


def chosen_inputs(sizes: dict[str, int], names: Sequence[str] | None) -> dict[str, int]:
    if names is None:
        return sizes
    names = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError(f"The inputs should be a list of some of: {', '.join(sizes)}.")
    for name in names:
        if name not in sizes:
            hint = did_you_mean(name, sizes) or f" Its parts are: {', '.join(sizes)}."
            raise InputError(f"This scenario's observation has no part {name!r}.{hint}")
    return {name: sizes[name] for name in names}
