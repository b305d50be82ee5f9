"""One world of a batch, played again beside it, since only a single world makes frames."""

from typing import Any

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import Array
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.rl.mixture import Mixture
from epcaw_sim.rl.parallel import WarehouseEnv


class Follower:
    """It joins in at the next reset. `env` may be put in a wrapper, such as a recorder."""

    def __init__(self, worlds: Mixture, world: int, render_mode: str | None = None) -> None:
        check_index(world, worlds.size, "world")
        self.world = int(world)
        self._warehouse = WarehouseEnv(worlds.scenario_of(world), render_mode)
        self.env: Any = self._warehouse

    def reset(self, worlds: Mixture, seeds: list[int]) -> None:
        scenario = worlds.scenario_of(self.world)
        if scenario is not self._warehouse._simulation.scenario:
            self._warehouse._simulation = Simulation(scenario)
        self.env.reset(seed=seeds[self.world])

    def step(self, worlds: Mixture, actions: Array) -> None:
        """Before the batch's own step, which uses up what has been declared."""
        if agents := self._warehouse.agents:
            batch, index = worlds.place_of(self.world)
            self._warehouse._declared = worlds.declared[batch].of_world(index)
            self.env.step(dict(zip(agents, actions[self.world].tolist(), strict=True)))
