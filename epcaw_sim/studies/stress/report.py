"""The report of `epcaw study stress`: where each team breaks, and how epcaw-plus fares."""

import math
from dataclasses import replace
from itertools import product

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.beliefs import split_chapters
from epcaw_sim.experiments.cells import value_text
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import gain_text, means_table, resampling, success_table
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import ratio
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.stress.design import AXES, EVERYTHING, PLUS, Axis
from epcaw_sim.studies.stress.targets import ERRORS, point, targets, value_of, values_on

_INTRODUCTION = (
    "Each axis changes one thing in logistics. epcaw-plus has one setting throughout. The cells "
    "that a target rests on have the most seeds, and some of the rest have short episodes. Every "
    "table gives its seeds. central plans from the exact posterior with solo's planner. It does "
    "not scout, so a team that does can pass it."
)
_ERROR_RATE = Metric(
    "collective_error_rate",
    "Per 100 assumptions",
    lambda sample: ratio(sample.total("collective_errors"), sample.total("assumptions")),
    scale=100,
    digits=2,
)


def report(results: Results) -> Report:
    tasks, goals = results.where(part="tasks"), targets(results)
    bias, errors = _bias(results), _errors(results.where(part="bias"))
    scores = success_table(tasks, (*m.RADIO, m.ECE, m.BRIER), "The three tasks")
    scores, split = replace(scores, note=f"{scores.note} {m.RADIO_NOTE}"), split_chapters(tasks)
    ablated, along = [_ablation(results.where(part="ablation"))], []
    if specific := results.where(part="parts"):
        ablated.append(_specific(specific))
    chapters = [Chapter("Targets", f"What {PLUS} set out to do, and what it does.", [goals])]
    for axis in AXES:
        if not (own := results.where(part=axis.name)):
            continue
        along.append(_gains(axis, own))
        items: list[TextTable | Chart] = [_curves(axis, own), along[-1]]
        if axis.name == "bias":
            items += [bias, _error_curves(axis, own), errors]
        length = f"Episodes last {own[0].sample.mean('steps')[0]:,.0f} steps."
        chapters.append(Chapter(axis.title, f"{axis.text} {length}", items))
    stresses = ", ".join(f"{key} = {value}" for key, value in EVERYTHING.items())
    chapters += [
        Chapter(
            "The three tasks",
            "With no stress. gossip's curve runs over radio.budget, in bits a robot and step.",
            [scores, _bits(tasks, results.where(part="bits")), means_table(tasks)],
        ),
        *split,
        Chapter(
            "Ablation",
            f"Each row changes one part of {PLUS}, under every stress at once: {stresses}.",
            ablated,
        ),
    ]
    printed: list[TextTable | str] = [_INTRODUCTION, goals, scores, *tables_of(split)]
    printed += [bias, errors, *along, *ablated]
    return Report("Where each team breaks", _INTRODUCTION, chapters, printed)


def _curves(axis: Axis, results: Results) -> Chart:
    chart = figures.sweep(results, axis.key, axis.name)
    titles = ("Success", "Gain over solo")
    panels = [replace(panel, title=t) for panel, t in zip(chart.panels, titles, strict=True)]
    if axis.name != "robots":
        return replace(chart, panels=panels)
    doubled = [replace(p, series=[_by_doublings(s) for s in p.series]) for p in panels]
    return replace(chart, panels=doubled, x_label=f"log₂ {axis.key} (2 is 4 robots, 7 is 128)")


def _by_doublings(series: Series) -> Series:
    points = [point._replace(x=round(math.log2(float(point.x)))) for point in series.points]
    return replace(series, points=points)


def _gains(axis: Axis, results: Results) -> TextTable:
    rows = []
    for team, group in results.by("team").items():
        if team == "solo":
            rows.append(["solo's success (%)", *map(m.SUCCESS.value_text, group.samples)])
        else:
            gains = [gain_text(m.SUCCESS, result, results.baseline(result)) for result in group]
            seeds = [result.sample.episodes for result in group]
            rows.append([group[0].name, *(f"{g} ({n})" for g, n in zip(gains, seeds, strict=True))])
    note = f"{resampling(results)} The number of paired seeds is in parentheses."
    header = [axis.key, *map(value_text, values_on(results, axis.name))]
    return TextTable(f"{axis.title}: gain over solo (points)", header, rows, note)


def _bias(results: Results) -> TextTable:
    none, total = point(results, "bias", 0), point(results, "bias", 1)
    pairs = [(teams["epcaw"], teams["solo"]) for teams in (none, total)]
    change = m.SUCCESS.combined(lambda a, b, c, d: (c - d) - (a - b), *pairs[0], *pairs[1])
    gains = [m.SUCCESS.gain_text([epcaw], [solo]) for epcaw, solo in pairs]
    rows = [
        ["Gain over solo (points)", *gains, m.SUCCESS.difference_text(change, *pairs[0], *pairs[1])]
    ]
    for metric in (m.SUCCESS, ERRORS):
        before, after = none["epcaw"], total["epcaw"]
        values = [metric.text(metric.of(sample)) for sample in (before, after)]
        rows.append([metric.label, *values, metric.gain_text([after], [before])])
    note = f"{total['epcaw'].episodes} paired seeds. {resampling(results)}"
    header = ["Of epcaw", "No bias", "Total bias", "Change"]
    return TextTable("What shared bias does to epcaw", header, rows, note)


def _error_curves(axis: Axis, results: Results) -> Chart:
    everyone, few = (
        [_series(results.where(team=team), ERRORS) for team in teams]
        for teams in (results.by("team"), ("epcaw", PLUS))
    )
    # Panels whose labels differ get scales of their own.
    panels = [
        Panel("Every team", everyone, "Errors in an episode"),
        Panel("Close up", few, "Errors in an episode, magnified"),
    ]
    caption = (
        "False assumptions, when a plan was declared, to which every member of its council gave "
        "at least 0.9. With no council, that is the planner alone. Bars are 95% intervals."
    )
    named = ("collective-errors", ERRORS.label, caption)
    return figures.chart_of(results, *named, "lines", axis.key, "", panels)


def _series(results: Results, metric: Metric) -> Series:
    points = [Point(value_of(result), metric.of(result.sample)) for result in results]
    return Series(results[0].name, points, results[0].reference)


def _errors(results: Results) -> TextTable:
    shown = (ERRORS, _ERROR_RATE, m.ECE, m.BRIER, m.OWN_GAP)
    rows = [
        [r.name, str(r.sample.episodes), *(metric.text(metric.of(r.sample)) for metric in shown)]
        for r in results
        if value_of(r) == 1
    ]
    note = (
        "A calibrated team still errs in up to a tenth of what it is confident of, and a larger "
        f"council is less often unanimous. {resampling(results)}"
    )
    return TextTable("Under total bias", ["Team", "Seeds", *(k.label for k in shown)], rows, note)


def _bits(tasks: Results, curves: Results) -> Chart:
    panels, measures = [], (m.BITS, m.BITS_RECEIVED) if tasks.current else (m.BITS,)
    for bits, (task, curve) in product(measures, curves.by("scenario").items()):
        others = [r for r in tasks.where(scenario=task) if r.cell.team in ("solo", "epcaw", PLUS)]
        series = [Series(r.name, [_spent(bits, r, curve[0])]) for r in others]
        series.append(Series("gossip", [_spent(bits, result, result) for result in curve]))
        panels.append(Panel(task, series, x_label=bits.label))
    seeds = curves[0].sample.episodes
    caption = f"On the same {seeds} seeds, with 95% intervals. Up and left is better."
    named = ("bits", "Success against bits", caption)
    return figures.chart_of(curves, *named, "lines", "", m.SUCCESS.label, panels)


def _spent(bits: Metric, result: Result, beside: Result) -> Point:
    """On the seeds that both played."""
    used, success = (
        metric.combined(lambda own, _: own, result.sample, beside.sample)
        for metric in (bits, m.SUCCESS)
    )
    return Point(bits.scale * used.value, m.SUCCESS.shown(success))


def _ablation(results: Results) -> TextTable:
    whole, plain = results[0], (m.ECE, ERRORS, *m.RADIO)
    rows = [
        [
            *(r.name, m.SUCCESS.value_text(r.sample)),
            *(gain_text(metric, r, whole) for metric in (m.SUCCESS, m.BRIER)),
            *(metric.value_text(r.sample) for metric in plain),
        ]
        for r in results
    ]
    header = ["Team", m.SUCCESS.label, "Change (points)", "Change in belief Brier"]
    note = f"{whole.sample.episodes} paired seeds. {resampling(results)}"
    return TextTable("Ablation", [*header, *(metric.label for metric in plain)], rows, note)


def _specific(results: Results) -> TextTable:
    shown = (m.SUCCESS, m.BRIER, m.FAILURES, m.BITS)
    rows = [
        [changed.name, setting, str(changed.sample.episodes)]
        + [gain_text(metric, changed, whole) for metric in shown]
        for setting, (whole, *others) in results.by("setting").items()
        for changed in others
    ]
    header = ["Team", "Scenario", "Seeds", *(metric.label for metric in shown)]
    note = f"Changes from {PLUS}, on paired seeds. {resampling(results)}"
    return TextTable("Each part in its own setting", header, rows, note, text_columns=2)
