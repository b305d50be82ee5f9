"""Follows the first plan of each order that counts towards success."""

import numpy as np

from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.planning.scoring import thrift
from epcaw_sim.teams.protocol import Team
from epcaw_sim.tracking.fields import names_in

_LOSSES = names_in("losses")
_FIGURES = [f"first_{name}" for name in ("plans", "successes", "worth", *_LOSSES)]


class FirstPlanMeter:
    """Sums over the orders that fall due within the episode, as success does.

    A first plan's realised worth is 0 if it failed, and otherwise the planner's discount for the
    time that it was to take. The losses are differences in the expectation of that.
    """

    def __init__(self) -> None:
        self._sums = dict.fromkeys(_FIGURES, 0.0)
        self._deadlines: dict[int, int] = {}  # by order, as are the next two
        self._durations: dict[int, int] = {}
        self._ended: set[int] = set()
        self._simulation: Simulation | None = None

    def read(self, simulation: Simulation, team: Team) -> None:
        self._simulation = simulation
        robots, plans = simulation.state.world.robots[0], simulation.state.tracker.plans[0]
        self._deadlines.update(np.asarray(robots)[["order", "deadline"]].tolist())
        for active, order, duration in np.asarray(plans)[["active", "order", "duration"]].tolist():
            if active:
                self._durations.setdefault(order, duration)
        self._count_endings(simulation)

    def figures(self) -> dict[str, float]:
        if self._simulation is not None:
            self._count_endings(self._simulation)  # those of the last step
        return self._sums

    def _count_endings(self, simulation: Simulation) -> None:
        for verdict in simulation.verdicts():
            order, deadline = verdict.order, self._deadlines[verdict.order]
            if order in self._ended or deadline > simulation.scenario.steps:
                continue
            self._ended.add(order)
            for name in _LOSSES:
                self._sums[f"first_{name}"] += getattr(verdict, name) or 0.0
            self._sums["first_plans"] += 1
            if verdict.success:
                time_left = deadline - verdict.committed
                self._sums["first_successes"] += 1
                self._sums["first_worth"] += thrift(self._durations[order], time_left, False)
