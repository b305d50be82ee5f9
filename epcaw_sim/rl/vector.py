"""The Gymnasium vector environment: many worlds at once, on all cores."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from pathlib import Path
from typing import Any
from warnings import warn

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from joblib import cpu_count
from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import as_sequence, check_index
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.site import vector_size
from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.errors import InputError
from epcaw_sim.rl.follower import Follower
from epcaw_sim.rl.mixture import DealtOverrides, Mixture, load_worlds, require_alike
from epcaw_sim.rl.parallel import WarehouseEnv
from epcaw_sim.rl.spaces import global_state, observation_space, robot_infos, state_space
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.site import build_site

_MOST_PROBABILITIES = 10**9  # about 16 GB, with what is kept beside each


class WarehouseVectorEnv(VectorEnv):
    """Made by `epcaw_sim.vector_env`. A world's reward is its robots' mean; infos hold each."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        **{key: WarehouseEnv.metadata[key] for key in ("render_modes", "render_fps")},
    }

    def __init__(
        self,
        scenario: str | Path | Scenario,
        num_envs: int,
        overrides: DealtOverrides,
        threads: int | None,
        render_mode: str | None = None,
        render_world: int = 0,
    ) -> None:
        loaded = load_worlds(scenario, overrides)
        _check_count("num_envs", num_envs, _most_worlds(loaded))
        _check_count("threads", 1 if threads is None else threads, 1024)
        self.num_envs, self.num_robots = int(num_envs), loaded[0].robots
        self._source, self._threads = scenario, int(threads or cpu_count())
        self._mixture = worlds = Mixture(loaded, self.num_envs, self._threads)
        self._batch = batch = worlds.batches[0]  # for what all the worlds agree on
        self._facts = worlds.facts
        self._counts_bits = any(each.counts_bits for each in worlds.batches)
        self.render_mode = render_mode
        self._followers = (
            [] if render_mode is None else [Follower(worlds, render_world, render_mode)]
        )
        self.observation_slices = dict(worlds.layout.slices)
        self.observation_columns = dict(worlds.layout.columns)
        shape = (self.num_envs, self.num_robots)
        self.single_observation_space = observation_space(worlds.layout, batch.choices, shape[1:])
        self.observation_space = observation_space(worlds.layout, batch.choices, shape)
        self.single_action_space = spaces.MultiDiscrete(np.full(shape[1:], batch.choices))
        self.action_space = spaces.Box(0, batch.choices - 1, shape, np.int64)
        self.state_space = state_space(batch, self._facts)
        self._pool: ThreadPoolExecutor | None = None
        self._seeds = [np.random.default_rng() for _ in range(self.num_envs)]
        self._process = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pool": None}

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        """World i is the PettingZoo environment reset with seed + i, or with seed[i].

        The option "overrides" takes the place of the first overrides from now on, for a curriculum.
        """
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError(
                "All the worlds are reset together, so a reset_mask must name them all."
            )
        worlds = self._mixture
        if options and "overrides" in options:
            worlds = self._dealt_anew(options["overrides"])
        seeds = self._next_seeds(seed)
        self._mixture, self._batch = worlds, worlds.batches[0]
        vectors = worlds.restart(np.array(seeds, np.int64), self._spread)
        for follower in self._followers:
            follower.reset(worlds, seeds)
        return self._observations(vectors), self._infos()

    def step(
        self, actions: ArrayLike
    ) -> tuple[dict[str, Array], Array, Array, Array, dict[str, Any]]:
        """All worlds end together. The step after that ignores its actions, and resets them."""
        batch = self._batch
        batch.require_started()
        shape, choices = (self.num_envs, self.num_robots), batch.choices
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
            for follower in self._followers:
                follower.step(self._mixture, chosen)
            vectors = self._mixture.step(chosen, self._spread)
            observations, infos = self._observations(vectors), self._infos()
        never, ended = np.zeros(self.num_envs, np.bool_), np.full(self.num_envs, batch.done)
        return observations, infos["rewards"].mean(axis=1), never, ended, infos

    def declare(
        self,
        beliefs: Mapping[str, ArrayLike] | None = None,
        confidence: ArrayLike | None = None,
        messages: ArrayLike | None = None,
    ) -> None:
        """As the PettingZoo environment's, with an axis of worlds in front."""
        self._mixture.declare(beliefs, confidence, messages)

    def truth(self, kind: str = "stock") -> Array:
        """(worlds, facts), at the moment of the last observations, as are the four below."""
        return self._mixture.gather(lambda batch: batch.all_truth(kind), NONE)

    def beliefs(self, kind: str = "stock") -> Array:
        """(worlds, robots, facts, values)"""
        return self._mixture.gather(lambda batch: batch.all_beliefs(kind))

    def posterior(self, kind: str = "stock") -> Array:
        """(worlds, facts, values)"""
        return self._mixture.gather(lambda batch: batch.all_posteriors(kind))

    def own_posterior(self, kind: str = "stock") -> Array:
        """(worlds, robots, facts, values)"""
        return self._mixture.gather(lambda batch: batch.all_own_posteriors(kind))

    def state(self) -> Array:
        self._batch.require_started()
        return self._mixture.gather(lambda batch: global_state(batch, self._facts))

    def summaries(self) -> list[dict[str, Any]]:
        """Each world's episode so far, as `epcaw run --json` prints one."""
        places = map(self._mixture.place_of, range(self.num_envs))
        return [self._mixture.batches[batch].summary_of(index, "policy") for batch, index in places]

    def render(self) -> tuple[Any, ...] | None:
        """As Gymnasium expects, an entry for each world. All but `render_world`'s are None."""
        if self.render_mode is None:
            warn("render() does nothing: the environment has no render_mode.", stacklevel=2)
            return None
        shown = self._followers[0]
        frame = shown.env.render()
        return tuple(frame if world == shown.world else None for world in range(self.num_envs))

    def close_extras(self, **_: Any) -> None:
        for follower in self._followers:
            follower.env.close()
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

    def _dealt_anew(self, overrides: DealtOverrides) -> Mixture:
        loaded, layout = load_worlds(self._source, overrides), self._mixture.layout
        require_alike(self._batch.scenario, loaded[0], "The new overrides")
        _check_count("num_envs", self.num_envs, _most_worlds(loaded))
        worlds = Mixture(loaded, self.num_envs, self._threads, [layout])
        grown = [
            name for name, shape in layout.shapes.items() if worlds.layout.shapes[name] != shape
        ]
        if grown or worlds.facts > self._facts:
            raise InputError(
                f"The new overrides need more room for {', '.join(grown) or 'the state'} than the "
                "spaces have. Put the largest world among the first overrides."
            )
        return worlds

    def _spread(self, jobs: list[Callable[[], None]]) -> None:
        """This thread takes the first job itself."""
        own, *rest = jobs
        if self._process != os.getpid():  # a forked process has the pool, and none of its threads
            self._pool, self._process = None, os.getpid()
        if rest and self._pool is None:
            self._pool = ThreadPoolExecutor(len(rest), "epcaw")
        others = [self._pool.submit(job) for job in rest] if self._pool else []
        try:
            own()
        finally:
            for other in others:
                other.result()

    def _observations(self, vectors: Array) -> dict[str, Array]:
        return self._mixture.layout.parts(
            vectors, self._mixture.gather(lambda batch: batch.masks())
        )

    def _infos(self) -> dict[str, Any]:
        """Each is (worlds, robots)."""
        parts = [
            robot_infos(batch, self._counts_bits) | {"rewards": batch.state.world.robots["reward"]}
            for batch in self._mixture.batches
        ]
        infos = {
            name: self._mixture.join([each[name] for each in parts]).copy() for name in parts[0]
        }
        return infos | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in infos}


def _most_worlds(scenarios: list[Scenario]) -> int:
    largest = max(each.robots * vector_size(build_site(each)) for each in scenarios)
    return _MOST_PROBABILITIES // largest


def _check_count(name: str, count: Any, limit: int) -> None:
    if not (isinstance(count, int | np.integer) and 0 < count <= limit):
        raise InputError(f"{name} must be a whole number from 1 to {limit}, not {count!r}.")
