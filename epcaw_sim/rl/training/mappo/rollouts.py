"""Playing a stretch of an episode in every world, and keeping what an update needs."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.rl.training.mappo.insight import insights
from epcaw_sim.rl.vector import WarehouseVectorEnv
from epcaw_sim.teams.inputs import gather


class Moment(NamedTuple):
    """Each has the worlds first. In a rollout, the steps come before those."""

    inputs: Array  # (worlds, robots, size): the actor's, and then the critic's insights
    masks: Array  # (worlds, robots, actions)
    orders: Array  # (worlds, robots): the number of the one that each robot holds
    arrived: Array  # (worlds,): how many orders count towards success so far


class Rollout(NamedTuple):
    moments: Moment  # before each step, and after the last
    actions: Array  # (steps, worlds, robots)
    rewards: Array  # the same


class Player:
    """One episode in every world. The actor is run only for the robots that have a choice."""

    def __init__(self, env: WarehouseVectorEnv, inputs: Iterable[str], seeds: list[int]) -> None:
        self._env, self._inputs = env, inputs
        self._now = self._moment(env.reset(seed=seeds)[0])

    def play(self, steps: int, draw: Callable[[Array, Array], Array]) -> Rollout:
        """`draw` maps inputs and masks to actions."""
        moments, actions, rewards = [self._now], [], []
        for _ in range(steps):
            inputs, masks = self._now[:2]
            choosing, chosen = has_choice(masks), np.zeros(masks.shape[:2], np.int64)
            chosen[choosing] = draw(inputs[choosing], masks[choosing])
            observations, *_, infos = self._env.step(chosen)
            self._now = self._moment(observations)
            moments.append(self._now)
            actions.append(chosen)
            rewards.append(infos["rewards"])
        stacked = Moment(*map(np.array, zip(*moments, strict=True)))
        return Rollout(stacked, np.array(actions), np.array(rewards, np.float32))

    def _moment(self, observations: Mapping[str, Array]) -> Moment:
        of_each = self._env._mixture.gather
        own = gather(observations, self._env.observation_slices, self._inputs)
        return Moment(
            np.concatenate([own, of_each(insights)], axis=-1),
            observations["action_mask"].astype(np.bool_),
            of_each(lambda batch: batch.state.world.robots["order"]).copy(),
            of_each(lambda batch: batch.state.world.clock["orders"]).astype(np.float32),
        )


def has_choice(masks: Array) -> Array:
    """The first action, to continue, is always allowed."""
    return np.any(masks[..., 1:], axis=-1)
