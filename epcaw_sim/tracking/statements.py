"""Counts a team's calls to a language model, and scores each probability that it gives a fact."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Call, Decision
from epcaw_sim.core.plans import Assumption
from epcaw_sim.core.site import Site, slot
from epcaw_sim.tracking.state import BINS, bin_of

_SUMS = ("count", "stated", "correct", "posterior", "brier", "gap", "posterior_brier", "own_gap")


def statements_in(decision: Decision) -> list[tuple[int, Assumption]]:
    """Each with its robot. A plan that came of calls only repeats them, so it is left out."""
    callers = {call.robot for call in decision.calls}
    unasked = (plan for plan in decision.plans if plan.planner not in callers)
    return [
        *((call.robot, statement) for call in decision.calls for statement in call.statements),
        *((plan.planner, assumption) for plan in unasked for assumption in plan.assumptions),
    ]


class Statements:
    """One episode's totals."""

    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()  # by status
        self._prompt_tokens = self._reply_tokens = 0
        self._sums = np.zeros((BINS, len(_SUMS)))  # by the stated probability's bin

    def note(
        self, decision: Decision, site: Site, truth: Array, posterior: Array, own: Array
    ) -> None:
        """Before the step is taken, since the statements are about the present."""
        self._count(decision.calls)
        for robot, said in statements_in(decision):
            if truth[said.fact] != NONE:
                stated, correct = said.probability, float(truth[said.fact] == said.value)
                entry = slot(site.facts[said.fact], said.value)
                right, own_gap = float(posterior[entry]), (stated - float(own[robot, entry])) ** 2
                squares = (stated - correct) ** 2, (stated - right) ** 2, (right - correct) ** 2
                self._sums[bin_of(stated, BINS)] += (1, stated, correct, right, *squares, own_gap)

    def figures(self) -> dict[str, int | float | None]:
        sums = dict(zip(_SUMS, self._sums.sum(axis=0).tolist(), strict=True))
        count = int(sums["count"])
        totals = {
            "statement_brier": sums["brier"],
            "statement_gap": sums["gap"],
            "statement_own_gap": sums["own_gap"],
            "statement_posterior_brier": sums["posterior_brier"],
            "statement_excess": sums["stated"] - sums["posterior"],
        }
        return {
            "statements": count,
            **{name: total / count if count else None for name, total in totals.items()},
            "model_calls": self._calls.total() - self._calls["capped"],
            "prompt_tokens": self._prompt_tokens,
            "reply_tokens": self._reply_tokens,
            "invalid_replies": self._calls["invalid"],
            "capped_calls": self._calls["capped"],
        }

    def details(self) -> dict[str, dict[str, list[float]]]:
        """Sums by bin, which add up across episodes."""
        return {"statement_bins": dict(zip(_SUMS, self._sums.T.tolist(), strict=True))}

    def _count(self, calls: Sequence[Call]) -> None:
        for call in calls:
            self._calls[call.status] += 1
            self._prompt_tokens += int(call.prompt_tokens)
            self._reply_tokens += int(call.reply_tokens)
