"""Whatever follows an environment step by step: its render mode, and logs."""

from typing import Protocol
from warnings import warn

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
        self._renderer = None
        if render_mode is not None:  # importing pygame takes a while, so only then
            from epcaw_sim.render.modes import Renderer

            self._renderer = Renderer(render_mode)
            self.append(self._renderer)

    def start(self, simulation: Simulation) -> None:
        self._simulation = simulation
        for watcher in self:
            watcher.start(simulation)

    def note(self, decision: Decision) -> None:
        for watcher in self:
            watcher.note(decision, self._simulation.team_name)

    def render(self) -> Array | str | None:
        if self._renderer is None:
            warn("render() does nothing: the environment has no render_mode.", stacklevel=3)
            return None
        return self._renderer.render()

    def close(self) -> None:
        for watcher in self:
            watcher.close()
