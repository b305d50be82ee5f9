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

    def __init__(
        self, context: PlanningContext, seats: Array, specialists: bool, believed: Knowledge | None
    ) -> None:
        self._context, self._chair, self._believed = context, seats[:1], believed
        self._remits: dict[int, int] | None = None  # by robot, an index into SPECIALISMS
        if specialists:
            self._remits = {r: seat % len(SPECIALISMS) for seat, r in enumerate(seats.tolist())}
        self.members: list[int] = seats[:1].tolist()  # the chair, and those whose scores have come
        self._latest: dict[int, Array] = {}  # NaN for a score that evidence has overtaken
        self._first: Array | None = None  # the table as the first round left it

    def chances(self, slate: Array, members: Array) -> Array:
        """(plans, members), of success."""
        return self._context.scores(slate, members)[:, :-1]

    def as_judged(self, slate: Array, members: Array, chances: Array) -> Array:
        """(plans, members): what they send, which for a specialist is its own factor alone."""
        if self._remits is None:
            return chances
        return self._factors(slate, members)[self._of(members.tolist()), :, range(len(members))].T

    def score(self, slate: Array) -> None:
        """The chair does."""
        self.own, self.by_ledger = self._context.scores(slate, self._chair, self._believed).T
        if self._remits is not None:
            self._own_factors = self._factors(slate, self._chair)

    def enter(self, members: Array, scores: Array) -> None:
        self._latest.update(zip(members.tolist(), scores, strict=True))
        self.members = [self.members[0], *self._latest]
        if self._first is None:
            self._first = self.table()

    def void(self, slate: Array, facts: set[int]) -> None:
        """The members scored the plans that assume these facts before they heard of them."""
        for row, (count, assumed) in enumerate(
            columns(slate, "assumptions", "facts") if facts else ()
        ):
            if facts.intersection(assumed[:count]):
                for scores in self._latest.values():
                    scores[row : row + 1] = np.nan

    def table(self) -> Array:
        """(plans, members)"""
        sent = np.full((len(self.members), len(self.own)), np.nan)
        for row, scores in zip(sent[1:], self._latest.values(), strict=True):
            row[: len(scores)] = scores
        chairs = (
            self.own if self._remits is None else self._own_factors[self._of(self.members), :, 0]
        )
        return np.where(np.isnan(sent), chairs, sent).T

    def first_table(self) -> Array:
        """A member that joined later has its last scores in it."""
        table = self.table()
        if self._first is None:
            return table
        plans, members = self._first.shape
        table[:plans, :members] = self._first
        return table[:plans]

    def by_remit(self) -> Array | None:
        return None if self._remits is None else self._own_factors[self._of(self.members), :, 1].T

    def probabilities(self) -> Array:
        """(plans,) the mean score; of specialists, the product of each remit's mean."""
        if self._remits is None:
            return self.table().mean(axis=1)
        table, remits, factors = (
            self.table(),
            self._of(self.members),
            self._own_factors[:, :, 0].copy(),
        )
        for remit in set(remits):
            factors[remit] = table[:, np.equal(remits, remit)].mean(axis=1)
        return factors.prod(axis=0)

    def _of(self, members: list[int]) -> list[int]:
        assert self._remits is not None
        return [self._remits[member] for member in members]

    def _factors(self, slate: Array, members: Array) -> Array:
        """(remits, plans, members + 1), the last by the ledger alone."""
        return np.array([self._context.scores(slate, members, None, each) for each in SPECIALISMS])
