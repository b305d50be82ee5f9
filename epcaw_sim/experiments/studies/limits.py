"""What `epcaw study limits` plays, and how it scores a network's verdicts."""

from collections import Counter

import numpy as np
from scipy.special import rel_entr

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.experiments.design import Grid
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.teams.councils.wiring import SHAPES
from epcaw_sim.teams.loop import PlannerTeam
from epcaw_sim.teams.protocol import Team

TASK = "logistics"
BITS = (2, 10, 40)  # on this task, an opinion that can name any claim takes 10
ALONE = "chair alone"
REVIEWED = ("tree", 10)
REVIEWERS = {"the chair": [0], "the deepest seat": [7]}
_LEAST = 1e-9  # a verdict of 0 would make the log loss infinite
_FIGURES = [
    *("verdicts", "verdict_brier", "centre_brier", "divergence_brier"),
    *("verdict_log", "centre_log", "divergence_log"),
]


def name_of(shape: str, bits: int) -> str:
    return f"{shape}, {bits} bits"


def grids(quick: bool) -> list[Grid]:
    shapes = [_network(name_of(shape, bits), shape, bits) for shape in SHAPES for bits in BITS]
    reviews = [
        _network(f"{name_of(*REVIEWED)}, review at {who}", *REVIEWED, seats)
        for who, seats in REVIEWERS.items()
    ]
    teams = [_network(ALONE, "links", 1), *shapes, *reviews, "epcaw", "central"]
    episodes, steps = (4, 200) if quick else (100, 500)  # half the task's length, to save time
    return [Grid([TASK], teams, episodes, overrides={"steps": steps})]


def _network(name: str, shape: str, bits: int, review: list[int] | None = None) -> Entrant:
    network = {"shape": shape, "bits": bits, "links": [], "review": review or []}
    return Entrant("network", name, {"council.network": network})


class VerdictMeter:
    """Sums over every verdict that a chair reaches, whatever becomes of its plan.

    The losses come from the truth, and the divergences from the two beliefs without the truth.
    """

    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()
        self._read = 0

    def read(self, simulation: Simulation, team: Team) -> None:
        if not isinstance(team, PlannerTeam):
            return
        findings = team._workflow.findings
        for finding in findings[self._read :]:
            self._score(simulation, finding.items, finding.beliefs)
        self._read = len(findings)

    def figures(self) -> dict[str, float]:
        return {name: float(self._sums[name]) for name in _FIGURES}

    def _score(self, simulation: Simulation, items: Array, beliefs: Array) -> None:
        # An item may be picked while a council sits. The ledger says so, so this is no peeking.
        in_stock = simulation.views().records()["value"][items] != NONE
        q, p = beliefs[in_stock], simulation.posterior("stock")[items[in_stock]]
        truth = np.eye(q.shape[1], dtype=np.bool_)[simulation.truth("stock")[items[in_stock]]]
        floored = (1 - _LEAST * q.shape[1]) * q + _LEAST
        self._sums.update(
            verdicts=len(q),
            verdict_brier=((q - truth) ** 2).sum(),
            centre_brier=((p - truth) ** 2).sum(),
            divergence_brier=((q - p) ** 2).sum(),
            verdict_log=-np.log2(floored[truth]).sum(),
            centre_log=-np.log2(p[truth]).sum(),
            divergence_log=rel_entr(p, floored).sum() / np.log(2),
        )


meter = VerdictMeter
