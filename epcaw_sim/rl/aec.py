"""The PettingZoo AEC environment: the parallel one, taken a robot at a time."""

from typing import Any

from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from epcaw_sim.engine.checks import checked_action
from epcaw_sim.rl.parallel import WarehouseEnv

_SHARED = (
    "truth",
    "beliefs",
    "posterior",
    "own_posterior",
    "summary",
    "declare",
    "observation_slices",
    "observation_columns",
    "max_cycles",
    "np_random",
)


class WarehouseAECEnv(parallel_to_aec_wrapper):
    """The world moves when the last robot has chosen. A bad action is refused in its own turn."""

    env: WarehouseEnv

    def step(self, action: Any) -> None:
        self.env._simulation.require_started()
        if not self.agents:
            self.env._simulation.require_running()
        if not self.truncations[self.agent_selection]:
            action = checked_action(
                action,
                self.possible_agents.index(self.agent_selection),
                self.env._simulation.choices,
            )
        super().step(action)

    def __getattr__(self, name: str) -> Any:
        if name in _SHARED:
            return getattr(self.env, name)
        if name in ("agents", "agent_selection", "rewards", "terminations", "truncations", "infos"):
            raise AttributeError(f"There is no {name} yet: call reset() first.")
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")
