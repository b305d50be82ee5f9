"""Each robot weighs each peer by how its sightings have agreed with other robots', and its own.

Trust is the log odds that a peer is honest. Two honest sightings of a fact agree unless it has
drifted in between; if either is a liar's, they seldom do.
"""

import math
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import BeliefModel
from epcaw_sim.jit.decorators import inner
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_AT_FIRST = 2.0
_LIMIT = 9.0  # so that no record is too good to lose, or too bad to mend
RELIABLE = 1.0  # a robot learns about the warehouse only from peers above this
BELIEVED = -0.5  # and ignores those below this
_MOST_AGREEMENT = 0.75  # expected of honest robots, for drift may be faster than a robot thinks
_LIAR_AGREES = 0.3  # times as often as an honest robot: a lie may hit on a stale truth


class Trust(Part):
    """Has each robot ignore the peers that it no longer believes."""

    def __init__(self, robots: int) -> None:
        self.log_odds = new_trust(robots)  # revised as evidence is taken in
        self.believed = np.ones((robots, robots), np.bool_)

    def observe(self, planner: Planner) -> None:
        before, self.believed[:] = self.believed.copy(), self.log_odds > BELIEVED
        for robot in np.flatnonzero((before != self.believed).any(axis=1)).tolist():
            planner.assume(robot, BeliefModel(ignored=self.ignored_by(robot)))

    def ignored_by(self, robot: int) -> list[int]:
        return np.flatnonzero(~self.believed[robot]).tolist()


def new_trust(robots: int) -> Array:
    """(robots, robots): each row is one robot's trust in the others."""
    return np.where(np.eye(robots, dtype=bool), np.inf, _AT_FIRST)


@inner
def compare(trust: Array, one: Any, other: Any, agree: bool, holds: float) -> None:
    """Two robots sighted a fact, which with chance `holds` had not changed. `trust` is one row."""
    honest = min(holds, _MOST_AGREEMENT)
    ratio = 1 / _LIAR_AGREES if agree else (1 - honest) / (1 - _LIAR_AGREES * honest)
    of_one, of_other = trust[one], trust[other]
    _revise(trust, one, ratio, of_other)
    _revise(trust, other, ratio, of_one)


@inner
def _revise(trust: Array, peer: Any, ratio: float, in_witness: float) -> None:
    """A comparison says nothing of the peer if the witness against it is a liar."""
    if trust[peer] <= _LIMIT:
        honest = 1 / (1 + math.exp(-in_witness))
        trust[peer] = max(-_LIMIT, min(_LIMIT, trust[peer] + math.log(1 + honest * (ratio - 1))))
