"""What a network's chair loses against one decision maker who has all of its evidence.

What someone knows is held as a label for each outcome: two outcomes share a label if that someone
can't tell them apart. Every seat decodes under the true model, so its belief is exact given that.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from epcaw_sim.core.arrays import Array
from epcaw_sim.studies.limits.exact.case import Outcomes
from epcaw_sim.studies.limits.exact.coding import code
from epcaw_sim.teams.councils.wiring import CHAIR, Network

SURE = 0.7  # a reviewing seat asks the supervisor unless it gives some place this much


class Identity(NamedTuple):
    """Expected losses under one score. The theorem is that `excess` equals `divergence`."""

    chair: float
    centre: float
    divergence: float

    @property
    def excess(self) -> float:
        return self.chair - self.centre


@dataclass(frozen=True, eq=False)
class Hearing:
    """A network's sitting, in every outcome at once."""

    outcomes: Outcomes
    chair: Array  # labels: its own scans, its messages and any answer to its own question
    centre: Array  # labels: every seat's scans, and every answer
    questions: float  # expected

    def brier(self) -> Identity:
        """The divergence is the expected squared distance between the two posteriors."""
        chance, truth, _, places = self.outcomes
        q, p, y = self._belief(self.chair), self._belief(self.centre), np.eye(places)[truth]
        pairs = ((q, y), (p, y), (q, p))
        return Identity(*(float(chance @ ((a - b) ** 2).sum(axis=1)) for a, b in pairs))

    def log_loss(self) -> Identity:
        """In bits. The divergence is I(truth; centre's evidence | chair's), from four entropies."""
        chance, truth, _, _ = self.outcomes
        chair, centre, each = self.chair, self.centre, np.arange(len(truth))
        losses = [-chance @ np.log2(self._belief(known)[each, truth]) for known in (chair, centre)]

        def entropy(*labels: Array) -> float:
            return entr(np.bincount(together(*labels), chance)).sum() / np.log(2)

        information = (
            entropy(truth, chair)
            + entropy(centre, chair)
            - entropy(truth, centre, chair)
            - entropy(chair)
        )
        return Identity(float(losses[0]), float(losses[1]), float(information))

    def _belief(self, labels: Array) -> Array:
        return posteriors(self.outcomes, labels)[1][labels]


def hear(outcomes: Outcomes, network: Network) -> Hearing:
    known = {seat: [own] for seat, own in enumerate(outcomes.seen)}
    evidence, questions = list(outcomes.seen), 0.0
    for seat in (seat for seats in network.rounds for seat in seats):
        labels = together(*known[seat])
        if seat in network.review:
            asks = (posteriors(outcomes, labels)[1].max(axis=1) < SURE)[labels]
            evidence.append(np.where(asks, 1 + outcomes.truth, 0))
            labels = together(labels, evidence[-1])
            questions += outcomes.chance @ asks
        known[seat] = [labels]
        for link in network.links_from(seat):
            known[link.to].append(code(*posteriors(outcomes, labels), link.bits)[labels])
    return Hearing(outcomes, known[CHAIR][0], together(*evidence), float(questions))


def posteriors(outcomes: Outcomes, labels: Array) -> tuple[Array, Array]:
    """Each label's chance, and the posterior over places that it gives: (labels, places)."""
    places, count = outcomes.places, labels.max() + 1
    joint = np.bincount(labels * places + outcomes.truth, outcomes.chance, count * places)
    chances = joint.reshape(count, places).sum(axis=1)
    return chances, joint.reshape(count, places) / chances[:, None]


def together(*labels: Array) -> Array:
    """The labels of one who knows all of these, numbered from 0 with no gaps."""
    joined = np.zeros_like(labels[0])
    for part in labels:
        joined = joined * (part.max() + 1) + part
        if joined.max() > 16 * len(joined):  # too sparse to count
            joined = np.unique(joined, return_inverse=True)[1]
        else:
            joined = (np.cumsum(np.bincount(joined) > 0) - 1)[joined]
    return joined
