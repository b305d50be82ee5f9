"""Scores answers by their distance from the exact ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.exam.papers import ExamQuestion
from epcaw_sim.experiments.statistics import Estimate, Sample, estimate, ratio

BINS = 10


@dataclass(frozen=True)
class Grade:
    """Of questions whose rates are all stated, or all hidden."""

    sample: Sample  # a unit for each question
    kinds: Array  # (questions,)

    def figures(self) -> dict[str, Any]:
        by_kind = {
            kind: _figures(self.sample.only(self.kinds == kind))
            for kind in dict.fromkeys(self.kinds.tolist())
        }
        return _figures(self.sample) | {"kinds": by_kind}

    def reliability(self) -> list[tuple[float, Estimate, float, int]]:
        """Of each bin: the mean stated, the share that were true, the exact mean and the count."""
        count, stated, true, exact = (
            self.sample.total(f"bins.{name}") for name in ("count", "stated", "true", "exact")
        )
        means = ratio(stated, count)[0], ratio(true, count).T, ratio(exact, count)[0], count[0]
        return [
            (float(said), estimate(share, (0, 1)), float(right), int(size))
            for said, share, right, size in zip(*means, strict=True)
            if size
        ]


def grade(questions: Sequence[ExamQuestion], answers: Mapping[str, Array]) -> dict[str, Grade]:
    """By "stated" and "hidden", which are never pooled."""
    grades = {}
    for rates in ("stated", "hidden"):
        if asked := [question for question in questions if question.rates == rates]:
            marks = [marks_of(question, answers.get(question.id)) for question in asked]
            columns = {name: np.array([[each[name]] for each in marks]) for name in marks[0]}
            kinds = np.array([question.kind for question in asked])
            grades[rates] = Grade(Sample(np.arange(len(asked)), columns), kinds)
    return grades


def score_of(gap: Any, prior_gap: Any) -> Array:
    """Of sums over the same questions."""
    return 100 * (1 - ratio(gap, prior_gap))


def _gap(said: Array | None, exact: Array) -> float:
    """No answer is as far off as any can be: certainty of the least likely option."""
    if said is None:
        said = np.eye(len(exact))[exact.argmin()]
    return float(((said - exact) ** 2).sum())


def marks_of(question: ExamQuestion, said: Array | None) -> dict[str, Any]:
    exact, prior = np.array(question.answer), np.array(question.given["prior"])
    true = np.eye(len(exact))[question.truth]
    stated = exact[:0] if said is None else said
    places = np.clip(stated * BINS, 0, BINS - 1).astype(int)
    weights = {"count": np.ones_like(exact), "stated": stated, "true": true, "exact": exact}
    return {
        "answered": float(said is not None),
        "gap": _gap(said, exact),
        "prior_gap": _gap(prior, exact),
        "brier": _gap(said, true),
        "prior_brier": _gap(prior, true),
        "exact_brier": _gap(exact, true),
        **{f"bins.{n}": np.bincount(places, w[: len(places)], BINS) for n, w in weights.items()},
    }


def _figures(sample: Sample) -> dict[str, Any]:
    score = estimate(score_of(sample.total("gap"), sample.total("prior_gap")), (-np.inf, 100))
    means = ("gap", "brier", "prior_gap", "prior_brier", "exact_brier")
    figures = {name: float(sample.mean(name)[0]) for name in means}
    figures |= {"score": score.value, "low": score.low, "high": score.high}
    counts = {"questions": len(sample.units), "answered": sample.count("answered")}
    return counts | {name: None if np.isnan(value) else value for name, value in figures.items()}
