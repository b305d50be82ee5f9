"""Counts the checks that robots make between orders."""

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.robots import Outcome
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.teams.protocol import Team


class IdleScans:
    def __init__(self) -> None:
        self._count = 0

    def read(self, simulation: Simulation, team: Team) -> None:
        robots = simulation.state.known.robots
        scanned = robots["outcome"] == Outcome.SCANNED.value
        self._count += int(np.count_nonzero(scanned & (robots["order"] == NONE)))

    def figures(self) -> dict[str, float]:
        return {"idle_scans": float(self._count)}
