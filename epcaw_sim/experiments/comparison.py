"""The tables that compare teams."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from epcaw_sim.experiments import metrics
from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.metrics import LEARNED, SUCCESS, Metric, users_metric
from epcaw_sim.experiments.results import Result, Results, labels
from epcaw_sim.experiments.tables import TextTable


def resampling(results: Results) -> str:
    """The sentence that says what an interval means here."""
    length = max(result.cell.sequence for result in results)
    unit = "episodes" if length == 1 else f"sequences of {length} episodes"
    return f"Brackets hold 95% intervals over whole {unit}."


def success_table(
    results: Results, others: Sequence[Metric] = (), title: str = "Success"
) -> TextTable:
    """Success and its paired gain; `others` are added without their intervals."""
    rows = [
        [
            *(result.cell.setting, result.name, str(result.sample.episodes)),
            SUCCESS.text(SUCCESS.of(result.sample)),
            gain_text(SUCCESS, result, results.baseline(result)),
            *(metric.value_text(result.sample) for metric in others),
        ]
        for result in results
    ]
    header = ["Scenario", "Team", "Episodes", SUCCESS.label, "Gain (points)"]
    note = f"A gain is over the scenario's first team, on the same seeds. {resampling(results)}"
    note = " ".join([note, *_caveats(results)])
    return TextTable(
        title, [*header, *(metric.label for metric in others)], rows, note, text_columns=2
    )


def users_metrics(results: Results) -> list[Metric]:
    return [users_metric(name) for name in results[0].cell.metrics]


def users_table(results: Results) -> TextTable:
    """Each of a user's own metrics, and its paired difference."""
    rows = [
        [
            *(metric.label, result.cell.setting, result.name),
            metric.text(metric.of(result.sample)),
            gain_text(metric, result, results.baseline(result)),
        ]
        for metric in users_metrics(results)
        for result in results
    ]
    note = (
        f"A difference is from the scenario's first team, on the same seeds. {resampling(results)}"
    )
    header = ["Metric", "Scenario", "Team", "Mean", "Difference"]
    return TextTable("Your metrics", header, rows, note, text_columns=3)


def _caveats(results: Results) -> Iterator[str]:
    if idle := sum(sample.episodes - sample.count("orders") for sample in results.samples):
        yield f"No order fell due in {idle:,} of these episodes, which are left out of success."
    if capped := sum(result.capped for result in results):
        yield f"A team marked capped met a cap on its model's use, in {capped:,} episodes in all."


def metric_table(
    title: str, results: Results, shown: Sequence[Metric], note: str = ""
) -> TextTable:
    rows = [
        [result.cell.setting, result.name, *(m.text(m.of(result.sample)) for m in shown)]
        for result in results
    ]
    header = ["Scenario", "Team", *(m.label[0].upper() + m.label[1:] for m in shown)]
    return TextTable(title, header, rows, f"{note} {resampling(results)}".strip(), text_columns=2)


def means_table(results: Results) -> TextTable:
    rows = []
    for group in results.by("variant").values():
        means, spoke = group[0].cell.means, any(s.count("bits") for s in group.samples)
        scored = " and ".join(dict.fromkeys(result.belief_source for result in group))
        rows.append(
            [
                max(group, key=lambda result: result.capped).name,
                means.navigator,
                "used" if spoke else "unused",
                means.plans_from,
                scored,
            ]
        )
    note = "A reference knows what no real team could. " * any(
        result.reference for result in results
    )
    header = ["Team", "Navigator", "Radio", "Decides from", "Beliefs scored"]
    return TextTable("What each team had", header, rows, note.strip(), text_columns=len(header))


def learning_table(results: Results) -> TextTable:
    """Each team early in its sequences, late in them and throughout; and against the first."""
    length = results[0].cell.sequence
    quarter = max(1, length // 4)
    stretches = [(1, quarter), (length - quarter + 1, length), (1, length)]
    rows = []
    for (setting, group), (first, last) in product(results.by("setting").items(), stretches):
        where = [setting, f"{first} to {last}" if first < last else str(first)]
        samples = [sample.at(slice(first - 1, last)) for sample in group.samples]
        for result, sample in zip(group, samples, strict=True):
            rows.append([*where, result.name, *(m.value_text(sample) for m in LEARNED)])
            if result is not group[0]:
                gains = (m.text(m.gain([sample], samples[:1]), signed=True) for m in LEARNED)
                rows.append([*where, f"… minus {group[0].name}", *gains])
    header = ["Scenario", "Episodes", "Team", *(metric.label for metric in LEARNED)]
    note = f"Differences are on the same seeds. {resampling(results)}"
    return TextTable("Over a sequence", header, rows, note, text_columns=3)


def gain_text(metric: Metric, result: Result, baseline: Result) -> str:
    if result is baseline:
        return "baseline"
    return metric.text(metric.gain([result.sample], [baseline.sample]), signed=True)


def estimates(results: Results, cells: Sequence[Cell]) -> Iterator[dict[str, Any]]:
    """The rows of summary.csv: every metric of every cell, and its paired difference."""
    for result in results:
        which, baseline = labels(result.cell, cells), results.baseline(result)
        for metric in (*metrics.ALL, *users_metrics(results)):
            gain = metric.gain([result.sample], [baseline.sample])
            yield {
                **which,
                "episodes": result.sample.episodes,
                "metric": metric.key,
                **metric.of(result.sample)._asdict(),
                "baseline": baseline.cell.variant,
                **dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)),
                "capped_episodes": result.capped,
            }
