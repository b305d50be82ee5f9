"""The way in to TorchRL, for an install that may lack the extra."""

from pathlib import Path
from typing import TYPE_CHECKING

from epcaw_sim.extras import require_extra
from epcaw_sim.rl.factories import vector_env
from epcaw_sim.rl.mixture import DealtOverrides

if TYPE_CHECKING:
    from torchrl.envs import EnvBase


def torchrl_env(
    scenario: str | Path = "logistics",
    num_envs: int = 256,
    overrides: DealtOverrides = None,
    threads: int | None = None,
) -> "EnvBase":
    """A TorchRL environment whose batch is the worlds of `vector_env`, with the same arguments.

    The robots are the group "robot", with their masks. The global state is "state".
    """
    require_extra("torchrl", "torchrl_env")
    from epcaw_sim.rl.torch.env import WarehouseTorchEnv

    return WarehouseTorchEnv(vector_env(scenario, num_envs, overrides, threads))
