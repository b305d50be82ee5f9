"""A question before it is worded: the readings that it shows, and the answer that they give."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.exam.patrols import Patrol
from epcaw_sim.teams.text.inference import RatedClue, infer
from epcaw_sim.teams.text.journal import Clue


@dataclass(frozen=True)
class Draft:
    """It asks where its one item is or, if it has `needs`, whether each fact has that value."""

    patrol: Patrol
    shown: dict[int, list[Clue]]  # by fact, the item first
    reader: int | None = None  # the robot that is "you"
    needs: dict[int, int] | None = None

    @property
    def item(self) -> int:
        return next(iter(self.shown))

    @property
    def options(self) -> list[str]:
        return list(self.patrol.words.places) if self.needs is None else ["yes", "no"]

    def answer(self) -> Array:
        if self.needs is None:
            return chances(self.patrol, self.item, self.shown[self.item])
        each = (chances(self.patrol, f, self.shown[f])[value] for f, value in self.needs.items())
        return np.array([feasible := np.prod(list(each)), 1 - feasible])

    def truth(self) -> int:
        if self.needs is None:
            return int(self.patrol.truth[self.item])
        return int(any(self.patrol.truth[fact] != value for fact, value in self.needs.items()))

    def given(self) -> dict[str, Any]:
        """All that the answer follows from, as data."""
        patrol, facts = self.patrol, []
        for fact, clues in self.shown.items():
            rates = patrol.rates_of(fact)
            facts.append(
                {
                    "prior": list(rates.prior),
                    "hazard": list(rates.hazard),
                    "readings": [_rated(patrol, fact, clue)._asdict() for clue in clues],
                    "needed": -1 if self.needs is None else self.needs[fact],
                }
            )
        unread = Draft(patrol, {fact: [] for fact in self.shown}, needs=self.needs)
        return {"now": patrol.now, "prior": unread.answer().tolist(), "facts": facts}


def chances(patrol: Patrol, fact: int, clues: list[Clue]) -> Array:
    rates = patrol.rates_of(fact)
    return infer(rates.prior, rates.hazard, [_rated(patrol, fact, c) for c in clues], patrol.now)


def _rated(patrol: Patrol, fact: int, clue: Clue) -> RatedClue:
    rates, rate = patrol.rates, 1.0
    if clue.type == "counted":
        rate = patrol.rates_of(fact).record_error
    elif clue.type == "tipped":
        rate = rates.tip_accuracy
    elif clue.type == "missed":
        rate = rates.recall[clue.value] * (rates.remaining if patrol.broken[clue.robot] else 1)
    return RatedClue(clue.step, clue.type, clue.value, rate)
