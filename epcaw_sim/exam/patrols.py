"""The episodes that questions come from.

A working robot scans where it believes its item to be, and picks the item if it is there. Then the
mere fact of a scan, or that an item is still in stock, tells of evidence that a question doesn't
show. So these robots patrol zones by lot and pick nothing, and any choice of their readings has an
exact answer.
"""

from dataclasses import dataclass, replace

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.llm.view import Wording
from epcaw_sim.teams.text.journal import Journal
from epcaw_sim.teams.text.rates import KindRates, Rates
from epcaw_sim.teams.toolkit import Planner

_ROBOTS = 2, 4  # the fewest and the most
_TRIPS = 1, 4  # between which a patrol ends


@dataclass(frozen=True)
class Patrol:
    """A patrol as it ends."""

    now: int
    words: Wording
    rates: Rates
    journal: Journal
    truth: Array  # (facts,)
    broken: Array  # (robots,) whether its scanner is
    strong: Array  # (robots,)

    def rates_of(self, fact: int) -> KindRates:
        return self.rates.kinds[self.words.site.facts["kind"][fact]]


class Patrols:
    def __init__(self, scenario: Scenario, tip_accuracy: float | None = None) -> None:
        """With a `tip_accuracy`, every item gets such a tip about once a trip."""
        keys: dict[str, object] = {
            "control": "cells",
            "steps": scenario.in_steps(_TRIPS[1]) + 1,
            "robots.count": int(np.clip(scenario.robots, *_ROBOTS)),
            # Scripts fix the truth by hand, and the rest follow no rate that a question states.
            **{f"script.{key}": [] for key in ("robots", "items", "orders")},
            "stock.tampering": 0,
            "shift.at": None,
        }
        if tip_accuracy is not None:
            keys |= {"tips.every": 1, "tips.accuracy": tip_accuracy}
        self._scenario = load_scenario(scenario, keys)
        self._simulation, self._rates = Simulation(self._scenario), Rates(self._scenario)

    def play(self, lot: np.random.Generator) -> Patrol:
        simulation, journal = self._simulation, Journal()
        simulation.reset(int(lot.integers(2**31)))
        briefing, last = simulation.briefing, self._scenario.in_steps(lot.uniform(*_TRIPS))
        planner = Planner(briefing, int(lot.integers(2**31)))
        journal.note(views := simulation.views())
        while views.step < last:
            planner.observe(views)
            for robot in planner.idle():
                planner.send(robot, int(lot.integers(len(briefing.zones))))
            holders = np.flatnonzero(views.robots["order"] != NONE).tolist()
            simulation.step(replace(planner.drive(), refused=holders))
            journal.note(views := simulation.views())
        world = simulation.state.world
        truth, broken, strong = world.truth[0].copy(), world.scanners[0] < 1, views.robots["strong"]
        return Patrol(last, Wording(briefing), self._rates, journal, truth, broken, strong.copy())
