"""The tables that compare teams."""

from collections.abc import Iterator, Sequence
from itertools import product

from epcaw_sim.experiments.metric import FEWEST_UNITS, Metric
from epcaw_sim.experiments.metrics import LEARNED, RADIO, RADIO_NOTE, SUCCESS, users_metric
from epcaw_sim.experiments.results import NOT_STATED, Result, Results
from epcaw_sim.experiments.statistics import Estimate, Sample, ratio
from epcaw_sim.experiments.tables import TextTable

INCONCLUSIVE = (
    f"A difference is inconclusive if its interval holds zero, or if it rests on fewer than "
    f"{FEWEST_UNITS} seeds or sequences."
)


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
            *(_cell(metric, result, interval=False) for metric in others),
        ]
        for result in results
    ]
    header = ["Scenario", "Team", "Episodes", SUCCESS.label, "Gain (points)"]
    note = f"A gain is over the scenario's first team, on the same seeds. {resampling(results)}"
    note = " ".join([note, INCONCLUSIVE, *_caveats(results), *_not_stated(rows)])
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
    title: str,
    results: Results,
    shown: Sequence[Metric],
    note: str = "",
    intervals: Sequence[Metric] | None = None,
) -> TextTable:
    """`intervals` are the metrics that get theirs, if not all do."""
    rows = [
        [_cell(metric, result, intervals is None or metric in intervals) for metric in shown]
        for result in results
    ]
    return _by_team(title, results, [m.label[0].upper() + m.label[1:] for m in shown], rows, note)


def difference_table(
    title: str, results: Results, plain: Sequence[Metric], compared: Sequence[Metric], note: str
) -> TextTable:
    """Each compared metric is followed by its difference from the first team's."""
    rows = [[_cell(metric, result, interval=False) for metric in plain] for result in results]
    header = [metric.label for metric in plain]
    for metric in compared:
        header += [metric.label, "Difference"]
        for row, result in zip(rows, results, strict=True):
            row += [_cell(metric, result), gain_text(metric, result, results.baseline(result))]
    return _by_team(title, results, header, rows, note)


def radio_table(results: Results) -> TextTable:
    return metric_table("Radio", results, (SUCCESS, *RADIO), RADIO_NOTE, [SUCCESS])


def _by_team(
    title: str, results: Results, header: list[str], rows: list[list[str]], note: str
) -> TextTable:
    named = [[r.cell.setting, r.name, *row] for r, row in zip(results, rows, strict=True)]
    note = " ".join([note, *_not_stated(rows), resampling(results)]).strip()
    return TextTable(title, ["Scenario", "Team", *header], named, note, text_columns=2)


def _cell(metric: Metric, result: Result, interval: bool = True) -> str:
    if result.borrows(metric):
        return NOT_STATED
    return metric.text(metric.of(result.sample)) if interval else metric.value_text(result.sample)


def _not_stated(rows: list[list[str]]) -> Iterator[str]:
    if any(NOT_STATED in row for row in rows):
        yield (
            f'"{NOT_STATED.capitalize()}" stands where the figure would be in whole or part that '
            "of the built-in filter, and not the team's."
        )


def means_table(results: Results) -> TextTable:
    rows = []
    for group in results.by("variant").values():
        means, spoke = group[0].cell.means, any(s.count("bits") for s in group.samples)
        scored = " and ".join(dict.fromkeys(result.whose_beliefs for result in group))
        rows.append(
            [
                max(group, key=lambda result: result.capped).name,
                means.navigator,
                "used" if spoke else "unused",
                means.plans_from,
                scored,
            ]
        )
    has_reference = any(result.reference for result in results)
    note = "A reference knows what no real team could." if has_reference else ""
    header = ["Team", "Navigator", "Radio", "Decides from", "Beliefs scored"]
    return TextTable("What each team had", header, rows, note, text_columns=len(header))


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
                gains = (m.gain_text([sample], samples[:1]) for m in LEARNED)
                rows.append([*where, f"… minus {group[0].name}", *gains])
    header = ["Scenario", "Episodes", "Team", *(metric.label for metric in LEARNED)]
    note = f"Differences are on the same seeds. {resampling(results)}"
    return TextTable("Over a sequence", header, rows, note, text_columns=3)


def gain_text(metric: Metric, result: Result, baseline: Result) -> str:
    if result is baseline:
        return "baseline"
    return metric.gain_text([result.sample], [baseline.sample])


def share_of_gain(team: Sample, solo: Sample, other: Sample, others_solo: Sample) -> Estimate:
    """One gain in success as a share of another."""
    samples = (team, solo, other, others_solo)
    return SUCCESS.combined(lambda a, b, c, d: ratio(a - b, c - d), *samples)
