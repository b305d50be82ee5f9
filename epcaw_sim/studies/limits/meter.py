"""Scores a network's verdicts against the truth and the posterior."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import rel_entr

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.teams.protocol import Team

_LEAST = 1e-9  # a verdict of 0 would make the log loss infinite
_FIGURES = [
    *("verdicts", "verdict_brier", "centre_brier", "divergence_brier"),
    *("verdict_log", "centre_log", "divergence_log"),
]


class VerdictMeter:
    """Sums over every verdict that a chair reaches, whatever becomes of its plan.

    The losses come from the truth, and the divergences from the two beliefs without the truth.
    """

    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()
        self._read = 0

    def read(self, simulation: Simulation, team: Team) -> None:
        findings: Sequence[Any] = getattr(team, "findings", ())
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
