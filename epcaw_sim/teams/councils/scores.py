"""Stage 2, as the chair sees it: its own scores, and the latest that each member has sent."""

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.scoring import SPECIALISMS
from epcaw_sim.teams.councils.slate import columns


class ScoreSheet:
    """Where a member has no score that still stands, the chair's own takes its place."""

    own: Array  # (plans,) the chair's chances of success
    by_ledger: Array  # (plans,)

    def __init__(self, context: PlanningContext, seats: Array, believed: Knowledge | None) -> None:
        self._context, self._seats, self._believed = context, seats, believed
        self.members: list[int] = seats[:1].tolist()  # the chair, and those whose scores have come
        self._latest: dict[int, Array] = {}  # NaN for a score that evidence has overtaken
        self._first: Array | None = None  # the table as the first round left it

    def to_send(self, slate: Array, members: Array, chances: Array) -> Array:
        """(plans, members) scores, given their chances of success."""
        return chances

    def score(self, slate: Array) -> None:
        """Have the chair score the slate."""
        self.own, self.by_ledger = self._context.scores(slate, self._seats[:1], self._believed).T

    def enter(self, members: Array, scores: Array) -> None:
        self._latest.update(zip(members.tolist(), scores, strict=True))
        self.members = [self.members[0], *self._latest]
        if self._first is None:
            self._first = self.table()

    def void(self, slate: Array, facts: set[int]) -> None:
        """The members scored the plans that assume these facts before they heard of them."""
        for row, (count, assumed) in enumerate(columns(slate, "assumptions", "facts")):
            if facts.intersection(assumed[:count]):
                for scores in self._latest.values():
                    scores[row : row + 1] = np.nan

    def table(self) -> Array:
        """(plans, members)"""
        sent = np.full((len(self.members), len(self.own)), np.nan)
        for row, scores in zip(sent[1:], self._latest.values(), strict=True):
            row[: len(scores)] = scores
        return np.where(np.isnan(sent), self._stand_ins(), sent).T

    def first_table(self, last: Array) -> Array:
        """A member that joined later has its scores from the last table."""
        if self._first is None:
            return last
        plans, members = self._first.shape
        return np.hstack([self._first, last[:plans, members:]])

    def by_remit(self) -> Array | None:
        """As in a Ballot."""
        return None

    def probabilities(self, table: Array) -> Array:
        """(plans,) the council's chances of success."""
        return table.mean(axis=1)

    def _stand_ins(self) -> Array:
        return self.own


class SpecialistsSheet(ScoreSheet):
    """Seat by seat, a member scores one factor of a plan's chance: stock, resources or time."""

    def to_send(self, slate: Array, members: Array, chances: Array) -> Array:
        factors = self._factors(slate, members)
        return factors[self._remits(members.tolist()), :, np.arange(len(members))].T

    def score(self, slate: Array) -> None:
        super().score(slate)
        self._chairs, self._ledgers = np.moveaxis(self._factors(slate, self._seats[:1]), -1, 0)

    def by_remit(self) -> Array:
        return self._ledgers[self._remits(self.members)].T

    def probabilities(self, table: Array) -> Array:
        """The product of the factors, each the mean of its specialists' scores."""
        remits, factors = self._remits(self.members), self._chairs.copy()
        for remit in np.unique(remits):
            factors[remit] = table[:, remits == remit].mean(axis=1)
        return factors.prod(axis=0)

    def _stand_ins(self) -> Array:
        return self._chairs[self._remits(self.members)]

    def _remits(self, members: list[int]) -> Array:
        seats = self._seats.tolist()
        return np.array([seats.index(each) % len(SPECIALISMS) for each in members], np.int64)

    def _factors(self, slate: Array, members: Array) -> Array:
        """(remits, plans, members + 1), the last by the ledger alone."""
        return np.array([self._context.scores(slate, members, None, each) for each in SPECIALISMS])
