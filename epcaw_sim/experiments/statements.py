"""A report's chapter on language models: their statements against the posterior, and their cost."""

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import metric_table
from epcaw_sim.experiments.metrics import Metric, mean
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import Sample, estimate, ratio
from epcaw_sim.experiments.tables import TextTable

_SHARE = (0.0, 1.0)


def _pooled(sample: Sample, name: str) -> Array:
    """The mean over all statements, so that an episode weighs as much as it states."""
    sums, count = (sample.total(f"statement_bins.{key}").sum(axis=1) for key in (name, "count"))
    return ratio(sums, count)


def _base_rate(sample: Sample) -> Array:
    rate = _pooled(sample, "correct")
    return rate * (1 - rate)


STATEMENTS = (
    mean("statements", "Statements an episode", digits=1),
    Metric("pooled_statement_gap", "Gap", lambda s: _pooled(s, "gap"), _SHARE),
    Metric(
        "pooled_statement_excess",
        "Excess",
        lambda s: _pooled(s, "stated") - _pooled(s, "posterior"),
        (-1, 1),
    ),
    Metric("pooled_statement_brier", "Brier", lambda s: _pooled(s, "brier"), _SHARE),
    Metric(
        "pooled_statement_posterior_brier",
        "Posterior's Brier",
        lambda s: _pooled(s, "posterior_brier"),
        _SHARE,
    ),
    Metric("statement_base_rate_brier", "Base-rate Brier", _base_rate, _SHARE),
)
COSTS = (
    mean("model_calls", "Calls", digits=1),
    mean("prompt_tokens", "Prompt tokens", digits=0),
    mean("reply_tokens", "Reply tokens", digits=0),
    mean("invalid_replies", "Invalid replies", digits=1),
    mean("capped_calls", "Capped calls", digits=1),
)


def model_chapters(results: Results) -> list[Chapter]:
    """None unless a team put questions to a model."""
    callers = Results(result for result in results if _asked(result.sample))
    if not callers:
        return []
    text = (
        "A statement is a probability given to a fact, such as that an item is in a zone. Every "
        "one that a model makes is scored, whether or not its plan is chosen. A scripted team's "
        "are the assumptions of the plans that it declares, so teams are scored on different facts."
    )
    note = (
        "Gap is the mean squared distance to the exact posterior, and excess the mean stated "
        "probability minus the posterior's. The base-rate forecast gives every statement the share "
        "that were true, known in hindsight."
    )
    items: list[TextTable | Chart] = [
        metric_table("Statements", results, STATEMENTS, note),
        _against_posterior(results),
        metric_table("Calls in an episode", callers, COSTS),
    ]
    return [Chapter("Language models", text, items)]


def model_tables(results: Results) -> list[TextTable]:
    """What the command prints."""
    items = (item for chapter in model_chapters(results) for item in chapter.items)
    return [item for item in items if isinstance(item, TextTable)]


def _asked(sample: Sample) -> bool:
    return bool(sample.count("model_calls") or sample.count("capped_calls"))


def _against_posterior(results: Results) -> Chart:
    def points(result: Result) -> list[Point]:
        count, stated, right = (
            result.sample.total(f"statement_bins.{name}")
            for name in ("count", "stated", "posterior")
        )
        bins = zip(ratio(stated, count)[0].tolist(), ratio(right, count).T, count[0], strict=True)
        return [
            Point(x, estimate(share, _SHARE), int(np.nan_to_num(size))) for x, share, size in bins
        ]

    panels = [
        Panel(setting, [Series(r.name, points(r), r.reference) for r in group])
        for setting, group in results.by("setting").items()
    ]
    caption = (
        "Points below the diagonal are overconfident. There are ten equal bins, with 95% "
        "intervals. A larger marker holds more of the team's statements."
    )
    title, labels = "Statements against the posterior", ("Stated probability", "Mean posterior")
    return Chart("statement-reliability", title, caption, "reliability", *labels, panels)
