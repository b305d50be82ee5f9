"""What any number of steps of drift does to one fact, in a time that doesn't grow with that number.

In a step, a fact with value v is drawn afresh from its prior with chance hazard[v].
"""

import math
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.rows import copy
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.jit.lanes import LANES, every, load, store, total
from epcaw_sim.jit.scratch import scratch_row

# A world draws so much of its past step by step. Changing it changes those with older records.
STEPPED_TRIPS = 100

SINGLE, DOUBLE = 1e-9, 1e-16  # chances that are negligible in each precision
_FEW = 16.0  # redraws that are expected at the highest hazard

# The upper half of Talbot's contour, in 24 points. Summed over them, weight × f(point) inverts a
# Laplace transform f whose poles are all real and negative, to about 1e-13.
_ANGLES = (np.arange(12) + 0.5) * np.pi / 12
_POINTS = 24 * (0.5017 * _ANGLES / np.tan(0.6407 * _ANGLES) - 0.6122 + 0.2645j * _ANGLES)
_SLOPES = 0.5017 * (1 / np.tan(0.6407 * _ANGLES) - 0.6407 * _ANGLES / np.sin(0.6407 * _ANGLES) ** 2)
_WEIGHTS = 2 * np.exp(_POINTS) * (0.2645 - 1j * _SLOPES)


class Drift(NamedTuple):
    """Of one kind of fact, under one model."""

    prior: Array
    hazard: Array
    highest: float  # hazard
    negligible: float  # SINGLE or DOUBLE


@inline
def drift_of(kind: Record, hazard: Array, negligible: float) -> Drift:
    highest = 0.0
    for value in range(kind.values if kind.drifts else 0):
        highest = max(highest, hazard[value])
    return Drift(kind.prior, hazard, highest, negligible)


@inline
def age(chances: Array, drift: Drift, steps: int) -> None:
    """`chances` are a scratch row."""
    if steps * drift.highest > _FEW:
        _age_by_transform(chances, drift.prior, drift.hazard, steps)
    elif steps * drift.highest > drift.negligible:
        _age_by_redraws(chances, drift, steps)


@inner
def _age_by_redraws(chances: Array, drift: Drift, steps: int) -> None:
    """Redraws are offered at one rate, and taken with chance hazard / rate.

    So the result is a mean over the number of offers, which is binomial.
    """
    values, prior, hazard, rate = (
        len(chances),
        drift.prior,
        drift.hazard,
        min(drift.highest, 1 - 1e-12),
    )
    after, mean = scratch_row(values + -values % LANES), scratch_row(values + -values % LANES)
    copy(chances, after)
    weight, offers, odds = math.exp(steps * math.log1p(-rate)), 0, rate / (1 - rate)
    per_offer = every(after, 1 / rate)
    while weight > drift.negligible or offers <= steps * rate:
        leaving = every(after, 0)
        for first in range(0, values, LANES):
            leaving += load(after, first, LANES) * load(hazard, first, values - first)
        moved, share = every(after, total(leaving)), every(after, weight)
        for first in range(0, values, LANES):
            row, width = load(after, first, LANES), values - first
            change = moved * load(prior, first, width) - row * load(hazard, first, width)
            store(mean, first, LANES, load(mean, first, LANES) + share * row)
            store(after, first, LANES, row + change * per_offer)
        weight, offers = weight * (odds * (steps - offers) / (offers + 1)), offers + 1
    for value in range(values):
        chances[value] = max(0.0, mean[value])


@inner
def _age_by_transform(chances: Array, prior: Array, hazard: Array, steps: int) -> None:
    """The z-transform of the chances is simple, and twelve of its values give them back.

    At z = 1 + s it is (chances + prior × moved) / (s + hazard), where `moved` is that of the
    chance of a redraw.
    """
    aged = scratch_row(len(chances))
    for index in range(len(_POINTS)):
        x, y = _POINTS[index].real / steps, _POINTS[index].imag / steps
        # exp(x + iy) − 1, with no digits lost
        s = complex(
            math.expm1(x) * math.cos(y) - 2 * math.sin(y / 2) ** 2, math.exp(x) * math.sin(y)
        )
        leaving = staying = 0j
        for value in range(len(chances)):
            leaving += chances[value] * hazard[value] / (s + hazard[value])
            staying += prior[value] * s / (s + hazard[value])
        moved, weight = leaving / staying, _WEIGHTS[index] * (1 + s) / steps
        for value in range(len(chances)):
            aged[value] += (
                weight * (chances[value] + prior[value] * moved) / (s + hazard[value])
            ).real
    for value in range(len(chances)):
        chances[value] = max(0.0, aged[value])
