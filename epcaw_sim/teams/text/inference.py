"""The exact chances of one fact, from any chosen readings of it.

The compiled filter takes in all of a robot's evidence as it comes. This one starts afresh from a
list, in double precision, and compiles nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array


class RatedClue(NamedTuple):
    step: int
    type: str  # as a Clue's
    value: int
    rate: float  # a count's chance of error, a tip's accuracy or a scan's recall; otherwise 1


def infer(
    prior: Sequence[float], hazard: Sequence[float], clues: Sequence[RatedClue], now: int
) -> Array:
    """(values,) The fact had the chances `prior` at its first clue, and they are oldest first."""
    chances, leaving = np.array(prior), np.array(hazard)
    one_step = np.diag(1 - leaving) + np.outer(leaving, prior)
    then = clues[0].step if clues else now
    for clue in clues:
        likelihood = _likelihood(clue, len(prior))
        weighed = chances @ np.linalg.matrix_power(one_step, clue.step - then) * likelihood
        weighed = weighed if weighed.any() else likelihood  # what a liar says may be impossible
        chances, then = weighed / weighed.sum(), clue.step
    return chances @ np.linalg.matrix_power(one_step, now - then)


def _likelihood(clue: RatedClue, values: int) -> Array:
    rate = clue.rate
    if_so, if_not = {
        "counted": (1 - rate, rate / (values - 1)),
        "tipped": (rate + (1 - rate) / values, (1 - rate) / values),
        "seen": (1.0, 0.0),
        "absent": (0.0, 1.0),
        "missed": (1 - rate, 1.0),
    }[clue.type]
    return np.where(np.arange(values) == clue.value, if_so, if_not)
