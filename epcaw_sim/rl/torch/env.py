"""The vector environment as TorchRL wants it. Tensors share their memory with its arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import Array
from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.errors import InputError
from epcaw_sim.rl.vector import WarehouseVectorEnv

GROUP, _MASK = "robot", "action_mask"
_ENDS = ("done", "terminated", "truncated")


class WarehouseTorchEnv(EnvBase):
    """Made by `epcaw_sim.torchrl_env`."""

    def __init__(self, worlds: WarehouseVectorEnv) -> None:
        super().__init__(device="cpu", batch_size=[worlds.num_envs])
        self._worlds, self._seed = worlds, None
        self._robots = robots = (worlds.num_envs, worlds.num_robots)
        self.group_map = {GROUP: [f"{GROUP}_{index}" for index in range(worlds.num_robots)]}
        self.observation_slices, self.declare = worlds.observation_slices, worlds.declare
        self.observation_columns = worlds.observation_columns
        self.truth, self.beliefs, self.summaries = worlds.truth, worlds.beliefs, worlds.summaries
        self.posterior, self.own_posterior = worlds.posterior, worlds.own_posterior

        spaces: Any = worlds.observation_space
        parts = {
            name: Bounded(box.low.flat[0].item(), box.high.flat[0].item(), box.shape)
            for name, box in spaces.items()
            if name != _MASK
        }
        mask = Categorical(2, spaces[_MASK].shape, dtype=torch.bool)
        # Only the infos themselves say which keys they have.
        infos = {name: Unbounded((*robots, 1)) for name in _own(worlds.reset()[1])}
        self.observation_spec = self._of_robots(
            {**parts, _MASK: mask, "info": Composite(infos, shape=robots)}
        )
        state = (*self.batch_size, *worlds.state_space.shape)
        self.observation_spec["state"] = Bounded(-1, 1, state)
        self.action_spec = self._of_robots({"action": Categorical(mask.shape[-1], robots)})
        self.reward_spec = self._of_robots({"reward": Unbounded((*robots, 1))})
        flag = Categorical(2, (*self.batch_size, 1), dtype=torch.bool)
        self.done_spec = Composite({name: flag.clone() for name in _ENDS}, shape=self.batch_size)

    def close(self, **options: Any) -> None:
        self._worlds.close_extras()
        super().close(**options)

    def _of_robots(self, specs: dict[str, Any]) -> Composite:
        return Composite({GROUP: Composite(specs, shape=self._robots)}, shape=self.batch_size)

    def _set_seed(self, seed: Any) -> None:
        if seed is not None:
            check_index(seed, MAX_SEED + 1, "seed")
        self._seed = seed

    def _reset(self, tensordict: TensorDictBase | None, **options: Any) -> TensorDict:
        """Its keyword arguments are the options of the vector environment's `reset`."""
        if tensordict is not None and "_reset" in tensordict.keys():  # noqa: SIM118
            options["reset_mask"] = tensordict["_reset"].numpy()
        observations, infos = self._worlds.reset(seed=self._seed, options=options)
        self._seed = None
        return self._packed(observations, infos, np.zeros(self._worlds.num_envs, np.bool_))

    def _step(self, tensordict: TensorDictBase) -> TensorDict:
        actions = tensordict.get((GROUP, "action"), None)
        if actions is None:
            raise InputError(f"Give the actions under the key {(GROUP, 'action')}.")
        observations, _, _, ended, infos = self._worlds.step(actions.numpy(force=True))
        return self._packed(observations, infos, ended, reward=_column(infos["rewards"]))

    def _packed(
        self,
        observations: Mapping[str, Array],
        infos: Mapping[str, Array],
        ended: Array,
        **more: Any,
    ) -> TensorDict:
        parts = {name: torch.from_numpy(part) for name, part in observations.items()}
        parts[_MASK] = parts[_MASK].bool()
        info = TensorDict({name: _column(infos[name]) for name in _own(infos)}, self._robots)
        done = torch.from_numpy(ended[:, None])
        packed = {
            GROUP: TensorDict({**parts, "info": info, **more}, self._robots),
            "state": torch.from_numpy(self._worlds.state()),
            **dict(zip(_ENDS, (done, torch.zeros_like(done), done.clone()), strict=True)),
        }
        return TensorDict(packed, self.batch_size, self.device)


def _own(infos: Mapping[str, Array]) -> list[str]:
    """Without the rewards, and the masks that Gymnasium wants."""
    return [name for name in infos if name != "rewards" and not name.startswith("_")]


def _column(values: Array) -> torch.Tensor:
    return torch.from_numpy(values.astype(np.float32)[..., None])
