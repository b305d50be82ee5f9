"""Reads the tracker's totals and endings out as plain values."""

from enum import IntEnum
from typing import Any

import numpy as np

from epcaw_sim.calibration import ece_of_bins
from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import Shortfall
from epcaw_sim.core.verdicts import Cause, Explanation, Verdict
from epcaw_sim.tracking.state import BUILT_IN, FIXED_SCORES, GIVEN, LOSSES, WORST

_LABELS: dict[str, type[IntEnum]] = {
    "cause": Cause,
    "failed_on": Shortfall,
    "explanation": Explanation,
}


def read_verdict(ending: Record) -> Verdict:
    given = zip(ending.dtype.names, ending.tolist(), strict=True)
    values: dict[str, Any] = {name: None if value == NONE else value for name, value in given}
    for name, labels in _LABELS.items():
        if values[name] is not None:
            values[name] = labels(values[name]).name.lower()
    for name in ("miscalibrated", "masked", "recurrent"):
        values[name] = None if values[name] is None else bool(values[name])
    return Verdict(**values)


def belief_figures(totals: Record) -> dict[str, float | None]:
    steps = max(1, int(totals.steps))
    scored = totals.guesses.any()
    split = totals.posterior_brier + totals.missing_information + totals.own_gap
    return {
        "brier": float(totals.brier / steps),
        "gap": float(totals.gap / steps),
        "ece": float(ece_of_bins(totals.guesses, totals.confidence, totals.correct))
        if scored
        else 0.0,
        "wrong_records": float(totals.wrong_records / steps),
        "posterior_brier": float(totals.posterior_brier / steps),
        "miscalibration": float(totals.gap / steps * _miscalibrated_share(totals)),
        "missing_information": float(totals.missing_information / steps),
        "own_gap": float(totals.own_gap / steps),
        "brier_remainder": float((totals.brier - split) / steps),
        "stated_share": float(totals.stated_beliefs / max(1, totals.scored_beliefs)),
    }


def fixed_figures(totals: Record) -> dict[str, Any]:
    sums, count = totals.fixed_sums, int(totals.fixed_questions)
    scores = sums[GIVEN] + sums[WORST if totals.stating else BUILT_IN]
    return {
        "fixed_questions": count,
        "fixed_source": "stated" if totals.stating else "built-in",
        "fixed_answered": _ratio(totals.fixed_answers, count),
        **{name: _ratio(total, count) for name, total in zip(FIXED_SCORES, scores, strict=True)},
    }


def plan_figures(totals: Record) -> dict[str, int | float | None]:
    plans, successes = int(totals.plans.sum()), int(totals.plan_successes.sum())
    return {
        "overconfidence": _ratio(totals.plan_probability.sum() - successes, plans),
        "plans": plans,
        "plan_brier": _ratio(totals.plan_brier, plans),
        **_counts("failed_", Cause, totals.causes),
        **_counts("epistemic_", Shortfall, totals.shortfalls),
        **_counts("due_to_", Explanation, totals.explanations),
        "succeeded_despite": int(totals.despite),
        "assumptions": int(totals.assumptions),
        "collective_errors": int(totals.collective_errors),
        "honest_searches": int(totals.honest_searches),
        "confident_failures": int(totals.confident_failures),
        "miscalibrated_plans": int(totals.miscalibrated),
        "masked_plans": int(totals.masked),
        "recurrent_plans": int(totals.recurrent),
        "first_plans_judged": int(totals.first_plans),
        **{
            name: _ratio(total, totals.first_plans)
            for name, total in zip(LOSSES, totals.losses, strict=True)
        },
    }


def false_belief_figures(totals: Record) -> dict[str, int | float | None]:
    return {
        "false_beliefs": int(totals.false_beliefs),
        "false_belief_steps": _ratio(totals.found_out_steps, totals.found_out),
        "false_belief_returns": _ratio(totals.false_returns, totals.found_out),
    }


def claim_figures(totals: Record) -> dict[str, float | None]:
    return {
        "confidence_brier": _ratio(totals.claim_brier, totals.claims),
        "confidence_excess": _ratio(totals.claim_excess, totals.claims),
    }


def details(totals: Record) -> dict[str, dict[str, list[float]]]:
    """Sums by bin or by stretch of time, which add up across episodes."""
    tables = {
        "belief_bins": {"count": "guesses", "stated": "confidence", "correct": "correct"},
        "plan_bins": {"count": "plans", "stated": "plan_probability", "correct": "plan_successes"},
        "curve": {"count": "curve_steps", "brier": "curve_brier", "gap": "curve_gap"},
    }
    return {
        table: {column: totals[field].tolist() for column, field in columns.items()}
        for table, columns in tables.items()
    }


def _miscalibrated_share(totals: Record) -> float:
    """The part of the gap that lies between a bin's mean belief and its mean posterior."""
    if totals.statement_gap == 0:
        return 0.0
    excess = totals.statement_belief - totals.statement_posterior
    return float(
        min(1, (excess**2 / np.maximum(1, totals.statements)).sum() / totals.statement_gap)
    )


def _counts(prefix: str, labels: type[IntEnum], counts: Any) -> dict[str, int]:
    return {prefix + label.name.lower(): int(counts[label]) for label in labels}


def _ratio(total: float, count: int) -> float | None:
    return float(total / count) if count else None
