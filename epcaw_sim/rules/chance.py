"""Counter-based chance: a draw depends on its seed, stream, step and entity, and on nothing else.

Two teams on one seed therefore meet the same orders and draws, whatever else they do.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.jit.decorators import inline, inner


class Stream(IntEnum):
    """One for each kind of draw. Renumbering changes every episode."""

    START = 0
    BATTERY = 1
    AGE = 2
    FRESH = 3
    DRIFT = 4
    LANDING = 5
    MISCOUNT = 6
    WRONG_VALUE = 7
    ARRIVAL = 8
    PRODUCT = 9
    DOCK = 10
    CONTEST = 11
    TURN = 12
    SCAN = 13
    SLIP = 14
    LOSS = 15
    BUSY = 16
    RACK = 17
    DETOUR = 18
    AMBIGUITY = 19
    TIP = 20
    FORGERY = 21
    SCANNER = 22
    LIAR = 23
    LIE = 24
    BLIND = 25
    OVERDUE = 26
    LEAP = 27
    LYING = 28
    INBOX = 29


_ODD = np.uint64(0x9E3779B97F4A7C15)


@inline
def _mix(bits: Any) -> Any:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def uniform(seed: Any, stream: Stream, step: Any, entity: Any) -> Any:
    """A number in [0, 1)."""
    bits = _mix(np.uint64(seed) * _ODD + np.uint64(stream.value + 1))
    bits = _mix(bits + np.uint64(np.int64(step)) * _ODD)
    bits = _mix(bits + np.uint64(np.int64(entity)) * _ODD)
    return np.float64(bits >> np.uint64(11)) * 2.0**-53


@inline
def below(limit: Any, draw: float) -> int:
    """A whole number in [0, limit), from a uniform draw."""
    return int(draw * limit)


@inner
def weighted(weights: Array, count: Any, draw: float) -> int:
    """An index by the first `count` weights, which sum to 1, from a uniform draw."""
    last = 0
    for index in range(count):
        if weights[index] > 0:
            last = index
            draw -= weights[index]
            if draw < 0:
                break
    return last


@inner
def is_drawn(seed: Any, stream: Stream, entity: int, drawn: int, count: int) -> bool:
    """Is this entity one of the `drawn` that a lot picks from `count`?"""
    ahead = 0
    for other in range(count if drawn > 0 else 0):
        ahead += uniform(seed, stream, 0, other) < uniform(seed, stream, 0, entity)
    return ahead < drawn


def shuffled(count: int, stream: Stream, variant: int = 0) -> Array:
    """An order of `count` things that belongs to the scenario and not to any seed."""
    with np.errstate(over="ignore"):
        return np.argsort(uniform(0, stream, variant, np.arange(count)), kind="stable")
