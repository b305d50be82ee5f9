"""The ask gate: which plans are worth one of the supervisor's few answers."""

import numpy as np

from epcaw_sim.core.views import Views, site_of
from epcaw_sim.teams.parts.remedies.calibrator import CURVE_BINS, Calibrator
from epcaw_sim.teams.parts.remedies.review import Review

SUSPECT = 0.95  # an assumption that the critic is surer of is neither tested nor asked about
_TIME_TO_ACT = 0.8  # trips that must be left when the answer comes


def is_askable(views: Views, review: Review) -> bool:
    doubted = review.is_new and any(chance < SUSPECT for chance, _ in review.weakest)
    left = review.time_left - views.supervisor.delay
    return bool(doubted and left >= _TIME_TO_ACT * site_of(views).rules["trip"])


def affordable_share(views: Views, calibrator: Calibrator) -> float:
    """Of the askable plans still to come, the share that the questions left will cover."""
    rules = site_of(views).rules
    trips = max(1, rules.steps - rules.deadline - views.step) / rules.trip
    expected = sum(calibrator.plans) * len(views.robots) * trips
    return min(1.0, views.supervisor.left / max(1.0, expected))


def threshold(views: Views, calibrator: Calibrator) -> float:
    """The calibrated probability below which that share of the plans lies, on the curve."""
    below = np.cumsum([0.0, *calibrator.plans])
    wanted = affordable_share(views, calibrator) * below[-1]
    return float(np.interp(wanted, below, np.linspace(0, 1, CURVE_BINS + 1)))
