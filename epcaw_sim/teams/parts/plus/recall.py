"""Each robot learns its scanner's recall in each zone, from what it expected to find there."""

import math

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.jit.decorators import inner

_RECALLS = np.array([0.01, 0.2, 0.45, 0.7, 0.9, 0.98])
_PRIOR = np.array([0.05, 0.03, 0.04, 0.13, 0.55, 0.2])
_PRIOR_ZONES = 6.0  # the prior weighs as much as this many zones
_SEEING = 0.3  # a recall from which scouts find an item sooner or later
_MOST_EXPECTED = 0.9  # no one miss may count for too much: the belief behind it could be a lie
_LIMIT = 9.0  # on the log-likelihood against any recall, so that a zone can be cleared again
_ROUNDS = 4


def new_findings(robots: int, zones: int) -> Array:
    """(robots, zones, recalls) log-likelihood"""
    return np.zeros((robots, zones, len(_RECALLS)))


@inner
def note_scan(findings: Array, expected: float, found: bool, heard: bool) -> None:
    """One item in one scan of a zone, whose row `findings` is.

    Peers report only some of their scans, which tells a blind zone from the rest and no more.
    """
    for index in range(len(_RECALLS)):
        recall = min(1.0, _RECALLS[index] / _SEEING) if heard else _RECALLS[index]
        findings[index] += math.log(recall if found else 1 - recall * min(expected, _MOST_EXPECTED))


def recalls(findings: Array) -> Array:
    """(robots, zones). Zones borrow strength: one blind spot makes another likelier."""
    np.maximum(findings - findings.max(axis=2, keepdims=True), -_LIMIT, out=findings)
    likelihood, shares = np.exp(findings), _PRIOR
    for _ in range(_ROUNDS):
        chances = likelihood * shares
        chances /= chances.sum(axis=2, keepdims=True)
        shares = chances.sum(axis=1, keepdims=True) + _PRIOR_ZONES * _PRIOR
    return chances @ _RECALLS
