"""Methods with several training runs: the interquartile mean, and intervals over the runs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments.charts import Panel, Point, Series
from epcaw_sim.experiments.comparison import INCONCLUSIVE, users_metrics
from epcaw_sim.experiments.figures import chart_of
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.metrics import ALL, SUCCESS
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import Estimate, Sample, over_runs
from epcaw_sim.experiments.tables import TextTable

OVERALL = "mean over settings"
_TITLE = "Over training runs"


@dataclass(frozen=True, eq=False)
class Method:
    """A method in one setting, or in all. A team by itself is a method with one run."""

    setting: str
    name: str
    runs: Sequence[Results]  # each run's results, one for each setting

    @property
    def samples(self) -> list[Sample]:
        return [sample for run in self.runs for sample in run.samples]

    @property
    def reference(self) -> bool:
        return any(run[0].reference for run in self.runs)

    @property
    def label(self) -> str:
        return f"{self.name} (reference)" if self.reference else self.name

    def of(self, metric: Metric) -> Estimate:
        return over_runs(self._replicates(metric), None, metric.bounds)

    def gain(self, metric: Metric, baseline: "Method") -> Estimate:
        if baseline is self:
            return Estimate(math.nan, math.nan, math.nan)
        span = metric.bounds[1] - metric.bounds[0]
        ours, theirs = self._replicates(metric, baseline), baseline._replicates(metric, self)
        return over_runs(ours, theirs, (-span, span))

    def extremes(self, metric: Metric) -> tuple[float, float]:
        """The values of its lowest and its highest run."""
        values = self._replicates(metric)[:, 0]
        return float(values.min()), float(values.max())

    def _replicates(self, metric: Metric, *others: "Method") -> Array:
        """(runs, replicates), on the seeds that all its runs and those of the others finished."""
        own = self.samples
        common = metric.paired(*own, *(sample for other in others for sample in other.samples))
        found = np.array([metric.replicates(sample) for sample in common[: len(own)]])
        return found.reshape(len(self.runs), -1, found.shape[-1]).mean(axis=1)


def runs_chapters(results: Results) -> list[Chapter]:
    """Empty unless some method has several runs."""
    if not (groups := _methods(results)):
        return []
    text = (
        "A method's figure is the interquartile mean of its runs: their mean without the lowest "
        "and the highest quarter. The other sections show each run as a team."
    )
    panels = [Panel(group[0].setting, [_series(method) for method in group]) for group in groups]
    caption = "Interquartile means, with 95% intervals over both runs and seeds."
    words = ("runs", "Success of each method", caption, "intervals", "Method", SUCCESS.label)
    return [Chapter(_TITLE, text, [_table(groups), chart_of(results, *words, panels)])]


def runs_rows(results: Results) -> Iterator[dict[str, Any]]:
    """The rows of runs.csv. There are none unless some method has several runs."""
    for group in _methods(results):
        for method in group:
            for metric in (*ALL, *users_metrics(results)):
                gain = method.gain(metric, group[0])
                yield {
                    "setting": method.setting,
                    "method": method.name,
                    "runs": len(method.runs),
                    "metric": metric.key,
                    **method.of(metric)._asdict(),
                    **dict(zip(("lowest", "highest"), method.extremes(metric), strict=True)),
                    "baseline": group[0].name,
                    **dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)),
                }


def _methods(results: Results) -> list[list[Method]]:
    """Those of each setting; then of all together, if every run has results in each."""
    if not any(result.cell.method for result in results):
        return []
    groups: list[tuple[str, Results]] = list(results.by("setting").items())
    if len(groups) > 1 and len(results) == len(groups) * len(results.by("variant")):
        groups.append((OVERALL, results))
    return [
        [
            Method(setting, name, list(runs.by("variant").values()))
            for name, runs in group.by("method_variant").items()
        ]
        for setting, group in groups
    ]


def _table(groups: Sequence[Sequence[Method]]) -> TextTable:
    rows = []
    for group in groups:
        for method in group:
            gain, samples = method.gain(SUCCESS, group[0]), (*method.samples, *group[0].samples)
            ends = (Estimate(end, math.nan, math.nan) for end in method.extremes(SUCCESS))
            rows.append(
                [
                    *(method.setting, method.label, str(len(method.runs))),
                    SUCCESS.text(method.of(SUCCESS)),
                    " to ".join(map(SUCCESS.text, ends)) if len(method.runs) > 1 else "",
                    "baseline" if method is group[0] else SUCCESS.difference_text(gain, *samples),
                ]
            )
    header = ["Scenario", "Method", "Runs", SUCCESS.label, "Range of runs", "Gain (points)"]
    note = (
        "Success is the interquartile mean of the runs, which for two or three is their mean. "
        f"Brackets hold 95% intervals over both runs and seeds. {INCONCLUSIVE}"
    )
    return TextTable(_TITLE, header, rows, note, text_columns=2)


def _series(method: Method) -> Series:
    point = Point(method.label, SUCCESS.shown(method.of(SUCCESS)))
    return Series(method.label, [point], method.reference)
