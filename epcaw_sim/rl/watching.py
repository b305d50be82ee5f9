"""Whatever follows an environment step by step: its render mode, and logs."""

from typing import Protocol

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation


class Watcher(Protocol):
    def start(self, simulation: Simulation) -> None:
        """The simulation has just been reset."""

    def note(self, decision: Decision, team: str) -> None:
        """The simulation has just enacted this decision."""

    def close(self) -> None: ...


class Watchers(list[Watcher]):
    def __init__(self, render_mode: str | None) -> None:
        super().__init__()

    def start(self, simulation: Simulation) -> None:
        for watcher in self:
            watcher.start(simulation)

    def render(self) -> Array | str | None:
        return None

    def close(self) -> None:
        for watcher in self:
            watcher.close()
