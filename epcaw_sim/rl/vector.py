"""The Gymnasium vector environment: many worlds at once, on all cores."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from joblib import cpu_count
from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import as_sequence, check_index
from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.site import vector_size
from epcaw_sim.engine.batch import MAX_SEED, Batch
from epcaw_sim.engine.checks import checked_confidence
from epcaw_sim.errors import InputError
from epcaw_sim.rl.declaration import Declaration
from epcaw_sim.rl.spaces import INFO_KEYS, global_state, observation_space, state_space
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.site import build_site

_MOST_PROBABILITIES = 10**9  # about 16 GB, with what is kept beside each


class WarehouseVectorEnv(VectorEnv):
    """Made by `epcaw_sim.vector_env`. A world's reward is its robots' mean; infos hold each."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        scenario: str | Path | Scenario,
        num_envs: int,
        overrides: Mapping[str, Any] | None,
        threads: int | None,
    ) -> None:
        loaded = load_scenario(scenario, overrides)
        most = _MOST_PROBABILITIES // (loaded.robots * vector_size(build_site(loaded)))
        for name, count, limit in (("num_envs", num_envs, most), ("threads", threads, 1024)):
            if count is not None and not (
                isinstance(count, int | np.integer) and 0 < count <= limit
            ):
                raise InputError(f"{name} must be a whole number from 1 to {limit}, not {count!r}.")
        self.num_envs, self.num_robots = int(num_envs), loaded.robots
        self._batch = batch = Batch(loaded, self.num_envs)
        self.observation_slices = dict(batch.layout.slices)
        shape = (self.num_envs, self.num_robots)
        self.single_observation_space = observation_space(batch, shape[1:])
        self.observation_space = observation_space(batch, shape)
        self.single_action_space = spaces.MultiDiscrete(np.full(shape[1:], batch.choices))
        self.action_space = spaces.Box(0, batch.choices - 1, shape, np.int64)
        self.state_space = state_space(batch)
        ranges = min(threads or cpu_count(), self.num_envs)
        self._ranges = list(pairwise(np.linspace(0, self.num_envs, ranges + 1, dtype=int).tolist()))
        self._pool: ThreadPoolExecutor | None = None
        self._seeds = [np.random.default_rng() for _ in range(self.num_envs)]
        self._declared = Declaration()
        self._process = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pool": None}

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        """World i is the PettingZoo environment reset with seed + i, or with seed[i]."""
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError(
                "All the worlds are reset together, so a reset_mask must name them all."
            )
        seeds = self._next_seeds(seed)
        batch = self._batch
        batch.restart(np.array(seeds, np.int64), self._spread)
        batch.expect_no_plans()
        self._declared = Declaration()
        vectors = batch.blank_observations()
        self._spread(lambda first, last: batch.observe(vectors, first, last))
        return batch.layout.parts(vectors, batch.masks()), self._infos()

    def step(
        self, actions: ArrayLike
    ) -> tuple[dict[str, Array], Array, Array, Array, dict[str, Any]]:
        """All worlds end together. The step after that ignores its actions, and resets them."""
        batch = self._batch
        batch.require_started()
        shape, choices = batch.state.actions.shape, batch.choices
        try:
            chosen = np.asarray(actions)
        except ValueError:
            raise InputError(f"Actions must be whole numbers shaped {shape}.") from None
        if chosen.shape != shape or chosen.dtype.kind not in "iu":
            raise InputError(
                f"Actions must be whole numbers shaped {shape}, not {chosen.dtype} {chosen.shape}."
            )
        if chosen.min() < 0 or chosen.max() >= choices:
            raise InputError(f"Every action must be from 0 to {choices - 1}.")
        if batch.done:
            observations, infos = self.reset()
        else:
            batch.state.actions[:] = chosen
            stated, vectors = self._take_declared(), batch.blank_observations()
            self._spread(lambda first, last: batch.advance(stated, vectors, first, last))
            batch.step_count += 1
            observations, infos = batch.layout.parts(vectors, batch.masks()), self._infos()
        never, ended = np.zeros(self.num_envs, np.bool_), np.full(self.num_envs, batch.done)
        return observations, infos["rewards"].mean(axis=1), never, ended, infos

    def declare(
        self, beliefs: Mapping[str, ArrayLike] | None = None, confidence: ArrayLike | None = None
    ) -> None:
        """As the PettingZoo environment's, with an axis of worlds in front."""
        self._declared = self._declared.adding(self._batch, (self.num_envs,), beliefs, confidence)

    def truth(self, kind: str = "stock") -> Array:
        """(worlds, facts), at the moment of the last observations, as are the four below."""
        return self._batch.all_truth(kind)

    def beliefs(self, kind: str = "stock") -> Array:
        """(worlds, robots, facts, values)"""
        return self._batch.all_beliefs(kind)

    def posterior(self, kind: str = "stock") -> Array:
        """(worlds, facts, values)"""
        return self._batch.all_posteriors(kind)

    def own_posterior(self, kind: str = "stock") -> Array:
        """(worlds, robots, facts, values)"""
        return self._batch.all_own_posteriors(kind)

    def state(self) -> Array:
        self._batch.require_started()
        return global_state(self._batch)

    def summaries(self) -> list[dict[str, Any]]:
        """Each world's episode so far, as `epcaw run --json` prints one."""
        return [self._batch.summary_of(index, "policy") for index in range(self.num_envs)]

    def close_extras(self, **_: Any) -> None:
        if self._pool is not None and self._process == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def _next_seeds(self, seed: Any) -> list[int]:
        """A world with no seed takes the next of the sequence that its last seed began."""
        if seed is None or isinstance(seed, Integral):
            seed = [None if seed is None else int(seed) + index for index in range(self.num_envs)]
        elif not isinstance(seed, Iterable):
            check_index(seed, MAX_SEED + 1, "seed")
        given = as_sequence(seed, "Seeds")
        if len(given) != self.num_envs:
            raise InputError(f"Give one seed, or one for each of the {self.num_envs} worlds.")
        chosen = {world: each for world, each in enumerate(given) if each is not None}
        for each in chosen.values():
            check_index(each, MAX_SEED + 1, "seed")
        for world, each in chosen.items():
            self._seeds[world] = np.random.default_rng(each)
        return [
            chosen[world] if world in chosen else int(source.integers(MAX_SEED))
            for world, source in enumerate(self._seeds)
        ]

    def _take_declared(self) -> Array:
        """Returns the stated beliefs."""
        batch, declared = self._batch, self._declared
        if not declared:
            return batch.unstated
        self._declared = Declaration()
        if declared.confidence is not None:
            batch.state.confidence[:] = checked_confidence(declared.confidence, batch.starts.shape)
        return batch.enter(declared.beliefs)

    def _spread(self, work: Callable[[int, int], None]) -> None:
        """This thread takes the first range itself."""
        own, *rest = self._ranges
        if self._process != os.getpid():  # a forked process has the pool, and none of its threads
            self._pool, self._process = None, os.getpid()
        if rest and self._pool is None:
            self._pool = ThreadPoolExecutor(len(rest), "epcaw")
        others = [self._pool.submit(work, *span) for span in rest] if self._pool else []
        try:
            work(*own)
        finally:
            for other in others:
                other.result()

    def _infos(self) -> dict[str, Any]:
        """Each is (worlds, robots)."""
        state = self._batch.state
        scores = state.tracker.scores[:, STOCK]
        infos = {name: scores[name].copy() for name in INFO_KEYS}
        infos["rewards"] = state.world.robots["reward"].copy()
        return infos | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in infos}
