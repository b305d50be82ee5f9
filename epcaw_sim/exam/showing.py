"""Grades as JSON, as tables and as a reliability diagram."""

from collections.abc import Mapping
from typing import Any

from epcaw_sim.exam.grading import Grade
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable

_SCORES = (
    "The prior scores 0 and the exact answers 100; the interval is of 95%. The gap is the mean "
    "squared distance to the exact answer. A missing or invalid answer counts as the worst."
)
_HIDDEN = " With the rates hidden, no reader can know the exact answer, so 100 is out of reach."
_RELIABILITY = (
    "Every option of every valid answer is one statement. A reader is calibrated if the share "
    "that were true is what it stated."
)


def as_json(grades: Mapping[str, Grade]) -> dict[str, Any]:
    """If there are both, the figures with hidden rates are under the key `hidden`."""
    (rates, first), *rest = grades.items()
    return {"rates": rates, **first.figures(), **{name: each.figures() for name, each in rest}}


def as_tables(grades: Mapping[str, Grade]) -> list[TextTable]:
    tables = []
    for rates, grade in grades.items():
        figures = grade.figures()
        rows = [_row(kind, own) for kind, own in (*figures["kinds"].items(), ("all", figures))]
        header = ("Kind", "Questions", "Answered", "Score", "Gap", "Brier", "Exact Brier")
        note = _SCORES + _HIDDEN if rates == "hidden" else _SCORES
        tables.append(TextTable(f"Scores with the rates {rates}", header, rows, note))
        bins = [
            (f"{said:.0%}", f"{true.value:.0%}", f"{exact:.0%}", f"{count:,}")
            for said, true, exact, count in grade.reliability()
        ]
        if bins:
            names = ("Stated", "True", "Exact", "Statements")
            title = f"Reliability with the rates {rates}"
            tables.append(TextTable(title, names, bins, _RELIABILITY, text_columns=0))
    return tables


def as_chart(grades: Mapping[str, Grade]) -> Chart:
    panels = []
    for rates, grade in grades.items():
        bins, unknown = grade.reliability(), float("nan")
        true = [Point(said, share, count) for said, share, _, count in bins]
        exact = [Point(said, Estimate(mean, unknown, unknown), n) for said, _, mean, n in bins]
        series = [Series("Share that were true", true), Series("Mean exact answer", exact, True)]
        panels.append(Panel(f"Rates {rates}", series))
    note = "Points below the diagonal are overconfident. Bars are 95% intervals over questions."
    labels = "Stated probability", "Probability"
    return Chart("reliability", "Reliability", _RELIABILITY, "reliability", *labels, panels, note)


def _row(kind: str, figures: Mapping[str, Any]) -> tuple[str, ...]:
    score = "n/a" if figures["score"] is None else f"{figures['score']:z.1f}"
    if figures["low"] is not None:
        score += f" [{figures['low']:z.1f}, {figures['high']:z.1f}]"
    counts = (f"{figures[name]:,}" for name in ("questions", "answered"))
    return kind, *counts, score, *(f"{figures[n]:.3f}" for n in ("gap", "brier", "exact_brier"))
