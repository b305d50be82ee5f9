"""One item with a stale record, and robots whose scans may miss it: every outcome, listed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array


class Outcomes(NamedTuple):
    """Each way in which the world can turn out."""

    chance: Array  # (outcomes,) sums to 1
    truth: Array  # (outcomes,) the item's place when the council sits
    seen: Array  # (seats, outcomes) a seat's scans, a bit for each, set if it found the tag
    places: int


@dataclass(frozen=True)
class Case:
    """The record names zone 0. Seat s scans zone s modulo `zones`, and the seats take turns.

    The item drifts between the scans, so what two seats saw is not independent given the truth.
    """

    seats: int = 7
    zones: int = 3
    scans: int = 2  # by each seat
    between: int = 5  # steps from one scan to the next, and from the last to the sitting
    record_age: int = 100  # at step 0
    record_error: float = 0.15
    stay: float = 100  # mean steps until the item is moved
    missing: float = 0.1  # chance that a moved item is in no zone
    recall: float = 0.7

    @property
    def schedule(self) -> list[tuple[int, int]]:
        """The step and the seat of each scan. The chair looks first, so it has most to be told."""
        turns = range(self.seats * self.scans)
        return [((turn + 1) * self.between, turn % self.seats) for turn in turns]

    @cached_property
    def outcomes(self) -> Outcomes:
        places = self.zones + 1
        prior = np.append(np.full(self.zones, (1 - self.missing) / self.zones), self.missing)

        def drifted(joint: Array, steps: int) -> Array:
            stays = (1 - 1 / self.stay) ** steps
            return stays * joint + (1 - stays) * joint.sum(axis=1, keepdims=True) * prior

        counted = np.where(
            np.arange(places) == 0, 1 - self.record_error, self.record_error / self.zones
        )
        joint = drifted((prior * counted)[None] / (prior @ counted), self.record_age)
        seen = np.zeros((self.seats, 1), np.int64)
        for _, seat in self.schedule:
            finds = self.recall * (np.arange(places) == seat % self.zones)
            joint = drifted(joint, self.between)
            joint = np.concatenate([joint * (1 - finds), joint * finds])
            seen = np.tile(seen, 2)
            seen[seat] = 2 * seen[seat] + np.repeat([0, 1], len(joint) // 2)
        joint = drifted(joint, self.between)
        history, truth = np.nonzero(joint)
        return Outcomes(joint[history, truth], truth, seen[:, history], places)
