"""Reads the tracker's totals and endings out as plain values."""

from enum import IntEnum
from typing import Any

import numpy as np

from epcaw_sim.calibration import ece_of_bins
from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import Shortfall
from epcaw_sim.core.verdicts import Cause, Explanation, Verdict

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
    return Verdict(**values)


def belief_figures(totals: Record) -> dict[str, float]:
    steps = max(1, int(totals.steps))
    scored = totals.guesses.any()
    return {
        "brier": float(totals.brier / steps),
        "gap": float(totals.gap / steps),
        "ece": ece_of_bins(totals.guesses, totals.confidence, totals.correct) if scored else 0.0,
        "wrong_records": float(totals.wrong_records / steps),
        "posterior_brier": float(totals.posterior_brier / steps),
        "miscalibration": float(totals.gap / steps * _miscalibrated_share(totals)),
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
