"""The charts that evaluations and studies share, each made from results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments.cells import value_text
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.metrics import BITS, BITS_RECEIVED, SUCCESS
from epcaw_sim.experiments.results import NOT_STATED, Result, Results
from epcaw_sim.experiments.statistics import Estimate, estimate, ratio

_GAIN = "Gain in success (points)"
_FEWEST_STATEMENTS = 10  # in a bin, for it to be drawn


def success(results: Results) -> Chart:
    panels = by_setting(results, lambda r: [Point(r.name, SUCCESS.shown(SUCCESS.of(r.sample)))])
    caption = "The share of orders delivered on time, with 95% intervals."
    return chart_of(
        results, "success", "Success", caption, "intervals", "Team", SUCCESS.label, panels
    )


def gains(results: Results, name: str = "gain") -> Chart:
    others = Results(r for r in results if r is not results.baseline(r))
    panels = by_setting(others, lambda r: [Point(r.name, _gain(r, results))], zero=True)
    caption = "Differences on the same seeds. One whose 95% interval crosses zero is inconclusive."
    title = f"Gain over {_baselines(results)}"
    return chart_of(results, name, title, caption, "intervals", "Team", _GAIN, panels)


def reliability(results: Results, of: str) -> Chart:
    """`of` is "belief" or "plan"."""

    def points(result: Result) -> list[Point]:
        return binned_points(result, f"{of}_bins", "correct", _FEWEST_STATEMENTS)

    x_label, y_label = {
        "belief": ("Confidence in the top guess", "Share of guesses that were right"),
        "plan": ("Stated probability of success", "Share of plans that succeeded"),
    }[of]
    caption = (
        "Points below the diagonal are overconfident. There are ten equal bins, with 95% "
        "intervals. A larger marker holds more of the team's statements, and a bin with fewer "
        f"than {_FEWEST_STATEMENTS} is not drawn."
    )
    name, title, panels = f"{of}-reliability", f"Reliability of {of}s", by_setting(results, points)
    return chart_of(results, name, title, caption, "reliability", x_label, y_label, panels)


def binned_points(result: Result, table: str, column: str, fewest: int = 0) -> list[Point]:
    """Each bin's mean of a column, at its mean stated probability. NaN in a bin of too few."""
    count, stated, sums = (
        result.sample.total(f"{table}.{name}") for name in ("count", "stated", column)
    )
    shares = ratio(sums, count * (count[0] >= fewest)).T
    bins = zip(ratio(stated, count)[0].tolist(), shares, count[0], strict=True)
    return [Point(x, estimate(share, (0, 1)), int(np.nan_to_num(size))) for x, share, size in bins]


def over_time(results: Results, metric: Metric) -> Chart:
    """Of `brier` or `gap`."""

    def points(result: Result) -> list[Point]:
        count, sums = (result.sample.total(f"curve.{name}") for name in ("count", metric.key))
        curve: Array = ratio(sums, count).T
        stride = (result.sample.mean("steps")[0] + 1) / len(curve)
        return [
            Point(float((at + 0.5) * stride), estimate(curve[at], metric.bounds))
            for at in np.flatnonzero(count[0] > 0)
        ]

    name, title = f"{metric.key}-over-time", f"{metric.label} over time"
    caption, panels = "Bands are 95% intervals.", by_setting(results, points)
    return chart_of(results, name, title, caption, "curves", "Step", metric.label, panels)


def stacked(
    results: Results, name: str, title: str, caption: str, y_label: str, parts: Sequence[Metric]
) -> Chart:
    panels = [
        Panel(
            setting,
            [Series(m.label, [Point(r.name, m.of(r.sample)) for r in group]) for m in parts],
        )
        for setting, group in results.by("setting").items()
    ]
    return chart_of(results, name, title, caption, "stacks", "Team", y_label, panels)


def success_against_bits(results: Results) -> Chart:
    def panels(bits: Metric) -> list[Panel]:
        def points(result: Result) -> list[Point]:
            used = bits.shown(bits.of(result.sample)).value
            return [Point(used, SUCCESS.shown(SUCCESS.of(result.sample)))]

        return [replace(panel, x_label=bits.label) for panel in by_setting(results, points)]

    both = [*panels(BITS), *(panels(BITS_RECEIVED) if results.current else [])]
    title, caption = "Success against bits", "Up and to the left is better. Bars are 95% intervals."
    return chart_of(results, "bits", title, caption, "scatter", "", SUCCESS.label, both)


def sweep(results: Results, key: str, name: str, metric: Metric = SUCCESS) -> Chart:
    """A metric and its paired difference along a varied key, for each combination of the rest.

    A team that the key doesn't go to is a level line.
    """
    values = {value_text(v): v for r in results if (v := r.cell.varied.get(key)) is not None}
    numeric = all(type(value) in (int, float) for value in values.values())
    lines: dict[tuple[str, bool], dict[tuple[str, bool], list[Point]]] = defaultdict(dict)
    for result in results:
        rest = dict(result.cell.varied)
        at = [value_text(rest.pop(key))] if key in rest else list(values)
        line, baseline = (
            replace(result, cell=replace(result.cell, varied=rest)),
            results.baseline(result),
        )
        found = {False: metric.of(result.sample)}
        if baseline is not result:
            found[True] = metric.gain([result.sample], [baseline.sample])
        for is_gain, y in found.items():
            points = lines[line.cell.setting, is_gain].setdefault((line.name, line.reference), [])
            points += [Point(values[x] if numeric else x, metric.shown(y)) for x in at]
    difference = _GAIN if metric is SUCCESS else f"Difference in {metric.label}"
    panels = [
        Panel(
            setting,
            [
                Series(team, sorted(points) if numeric else points, reference)
                for (team, reference), points in series.items()
            ],
            difference if is_gain else metric.label,
            zero=is_gain,
        )
        for (setting, is_gain), series in sorted(lines.items(), key=lambda item: item[0][1])
    ]
    caption = (
        f"Differences are from {_baselines(results)}, on the same seeds. Bars are 95% intervals."
    )
    return chart_of(results, name, f"Along {key}", caption, "lines", key, metric.label, panels)


def learning(results: Results, shown: Sequence[Metric]) -> list[Chart]:
    """Each metric along the sequence, and then its paired difference from the first team."""

    def series(result: Result, metric: Metric, against: Result | None) -> Series:
        points = []
        for at in range(result.cell.sequence):
            ours, theirs = (r.sample.at(slice(at, at + 1)) for r in (result, against or result))
            found = metric.of(ours) if against is None else metric.gain([ours], [theirs])
            points.append(Point(at + 1, metric.shown(found)))
        return Series(result.name, points, result.reference)

    values, differences = [], []
    for (setting, group), metric in product(results.by("setting").items(), shown):
        values.append(Panel(setting, [series(r, metric, None) for r in group], metric.label))
        # The first team has no points, but holds its place so that the others keep their colours.
        gained = [Series(group[0].name, [], group[0].reference)]
        gained += [series(result, metric, group[0]) for result in group[1:]]
        differences.append(Panel(setting, gained, f"Difference: {metric.label}", zero=True))
    caption = "Beliefs start afresh in every episode. Bands are 95% intervals over sequences."
    axes = ("curves", "Episode of the sequence", "")
    title = f"Difference from {_baselines(results)}"
    pairing = "Pairing takes out the ups and downs that teams share by meeting the same seeds."
    return [
        chart_of(results, "learning", "Learning curve", caption, *axes, values),
        chart_of(results, "learning-gain", title, pairing, *axes, differences),
    ]


def by_setting(
    results: Results, points: Callable[[Result], list[Point]], zero: bool = False
) -> list[Panel]:
    return [
        Panel(setting, [Series(r.name, points(r), r.reference) for r in group], zero=zero)
        for setting, group in results.by("setting").items()
    ]


def chart_of(results: Results, *fields: Any) -> Chart:
    """Every figure says whose beliefs were scored."""
    sources = {result.cell.variant: result.whose_beliefs for result in results}
    stating = [team for team, source in sources.items() if source not in ("built-in", NOT_STATED)]
    silent = [team for team, source in sources.items() if source == NOT_STATED]
    notes = ["built-in"] if any("built-in" in source for source in sources.values()) else []
    if stating:
        notes.append(f"stated for {', '.join(stating)}" if notes or silent else "stated")
    if silent:
        notes.append(f"none for {', '.join(silent)}")
    return replace(Chart(*fields), footnote=f"Beliefs scored: {'; '.join(notes)}.")


def _gain(result: Result, results: Results) -> Estimate:
    return SUCCESS.shown(SUCCESS.gain([result.sample], [results.baseline(result).sample]))


def _baselines(results: Results) -> str:
    return " or ".join(dict.fromkeys(results.baseline(result).name for result in results))
