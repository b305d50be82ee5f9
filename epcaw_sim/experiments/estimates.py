"""The rows of summary.csv."""

from collections.abc import Iterator, Sequence
from typing import Any

from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.comparison import users_metrics
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.metrics import ALL
from epcaw_sim.experiments.results import Result, Results, labels
from epcaw_sim.tracking.fields import FIELDS


def estimates(results: Results, cells: Sequence[Cell]) -> Iterator[dict[str, Any]]:
    """Every metric of every cell, and its paired difference."""
    for result in results:
        which, baseline = labels(result.cell, cells), results.baseline(result)
        for metric in (*ALL, *users_metrics(results)):
            gain = metric.gain([result.scored], [baseline.scored])
            yield {
                **which,
                "episodes": result.sample.episodes,
                "metric": metric.key,
                **metric.of(result.scored)._asdict(),
                "baseline": baseline.cell.variant,
                **dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)),
                "capped_episodes": result.capped,
                "caveat": _caveat(metric, result, baseline),
            }


def _caveat(metric: Metric, result: Result, baseline: Result) -> str:
    if result.borrows(metric):
        return "the built-in filter's figure, not the team's"
    if baseline.borrows(metric):
        return "the gain is over the built-in filter's figure, not the baseline's"
    field = FIELDS.get(metric.key.removesuffix("_per_order"))
    if field and field.redefined and not result.current:
        return f"as it was defined before {field.redefined}"
    return ""
