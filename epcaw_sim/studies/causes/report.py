"""The report of `epcaw study causes`: each loss beside what removing its cause gains."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from epcaw_sim.experiments.beliefs import split_chapters
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import INCONCLUSIVE, metric_table, resampling
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.plans import loss_chapters
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import Estimate, Sample, estimate, paired, ratio
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.causes.design import TRUE_MODEL
from epcaw_sim.tracking.fields import names_in

_INTRODUCTION = (
    "Each lost_to term predicts what a first plan would gain if one cause were removed. Here the "
    "causes really are removed, one after another, on the same seeds. Misjudgement goes when the "
    "team is given the true model. Missing information goes when central takes that team's place, "
    "and luck when oracle takes central's."
)
_UNITS = (
    "The terms are in worth: a plan's chance of success, discounted for the time that it takes. "
    "So each is set beside two gains. One is in the same unit: the worth that first plans "
    "realised. The other is in success, which has no discount and counts later plans too. All "
    "three are for each 100 orders that fell due, and an order with no plan adds nothing."
)
_TEAMS = ("solo", TRUE_MODEL["solo"], "gossip", "epcaw, no rules")
_CAUSES = dict(
    zip(("Misjudgement", "Missing information", "Luck"), names_in("losses"), strict=True)
)
_MEASURES = ("Predicted by the term", "Gained in first plans' worth", "Gained in success")


def _per_100_orders(column: str, label: str) -> Metric:
    bounds = (-math.inf, math.inf)
    return Metric(
        column, label, lambda s: ratio(s.total(column), s.total("orders")), bounds, 100, 1
    )


_WORTH = _per_100_orders("first_worth", "Realised worth")
_SUCCESS = _per_100_orders("on_time", "On time")
_FIRST = _per_100_orders("first_successes", "By the first plan")
_LATER = Metric(
    "later",
    "By a later plan",
    lambda sample: _SUCCESS.replicates(sample) - _FIRST.replicates(sample),
    scale=100,
    digits=1,
)
_TERMS = {cause: _per_100_orders(f"first_{name}", cause) for cause, name in _CAUSES.items()}


class _Removal(NamedTuple):
    term: Metric
    team: Sample  # whose term it is
    before: Sample
    after: Sample  # is `before` if the cause was gone already

    def measures(self) -> list[Estimate]:
        gains = (metric.gain([self.after], [self.before]) for metric in (_WORTH, _SUCCESS))
        return [self.term.of(self.team), *gains]

    def surplus(self) -> Estimate:
        """The gain in worth, less the term that predicts it."""
        team, before, after = paired(self.team, self.before, self.after)
        gain = _WORTH.replicates(after) - _WORTH.replicates(before)
        return estimate(gain - self.term.replicates(team))

    def texts(self) -> list[str]:
        predicted = self.term.text(self.term.of(self.team))
        if self.after is self.before:
            return [predicted, "none to remove", "", ""]
        worth, success = (k.gain_text([self.after], [self.before]) for k in (_WORTH, _SUCCESS))
        return [predicted, worth, _WORTH.difference_text(self.surplus(), self.team), success]


def _removal(task: Results, team: str, cause: str) -> _Removal:
    samples = {result.cell.team: result.sample for result in task}
    ladder = [samples[name] for name in (team, TRUE_MODEL.get(team, team), "central", "oracle")]
    rung = list(_CAUSES).index(cause)
    return _Removal(_TERMS[cause], ladder[0], ladder[rung], ladder[rung + 1])


def report(everything: Results) -> Report:
    results, charged = everything.where(part="tasks"), everything.where(part="batteries")
    why = (
        "A term holds the warehouse as it is at one plan, but removing a cause changes the whole "
        "episode. And a first plan that fails need not lose its order."
    )
    table = _table("Predicted and gained", results, _CAUSES, _TEAMS)
    chapters = [
        Chapter(table.title, _UNITS, [predicted_and_gained(results), table, _agreement(results)]),
        Chapter("Where they part", why, [_orders(results, "Of 100 orders")]),
        _batteries(charged),
        *split_chapters(results),
        *loss_chapters(results),
    ]
    title = "Does removing a cause gain what its term predicts?"
    return Report(title, _INTRODUCTION, chapters, [_INTRODUCTION, _UNITS, *tables_of(chapters)])


def _batteries(results: Results) -> Chapter:
    text = (
        "On allocation, a robot meets each order with the charge that its earlier plans left it. "
        "Here its battery never runs down, so that plans no longer bear on each other in that way."
    )
    title, solo = "With endless batteries", TRUE_MODEL["solo"]
    table = _table(title, results, list(_CAUSES)[1:], [solo])
    return Chapter(title, text, [table, _orders(results, "Of 100 orders, with endless batteries")])


def predicted_and_gained(results: Results) -> Chart:
    panels = []
    for cause in _CAUSES:
        for task, group in results.by("scenario").items():
            found = {team: _removal(group, team, cause).measures() for team in _TEAMS}
            series = [
                Series(name, [Point(team, _WORTH.shown(each[at])) for team, each in found.items()])
                for at, name in enumerate(_MEASURES)
            ]
            panels.append(Panel(f"{cause}, on {task}", series, zero=True))
    caption = (
        "If a term is right, the first two marks of a row agree. The gain from removing luck is "
        "the same in every row, and solo with the true model has no misjudgement to remove."
    )
    footnote = f"Bars are 95% intervals over {results[0].sample.episodes} paired seeds."
    title, unit = "What each term predicts, and what removing its cause gains", "Per 100 orders"
    return Chart("causes", title, caption, "groups", "Team", unit, panels, footnote)


def _table(title: str, results: Results, causes: Iterable[str], teams: Sequence[str]) -> TextTable:
    rows = [
        [cause, task, team, *_removal(group, team, cause).texts()]
        for cause in causes
        for task, group in results.by("scenario").items()
        for team in teams
    ]
    header = ["Cause", "Task", "Team", "Predicted", "Gain in worth", "… minus predicted"]
    note = f"All are per 100 orders. {resampling(results)} {INCONCLUSIVE}"
    return TextTable(title, [*header, "Gain in success"], rows, note, text_columns=3)


def _agreement(results: Results) -> TextTable:
    rows, tasks = [], results.by("scenario").values()
    for cause in _CAUSES:
        removals = (_removal(task, team, cause) for task in tasks for team in _TEAMS)
        found = [each.surplus() for each in removals if each.after is not each.before]
        rows.append([cause, f"{sum(each.low <= 0 <= each.high for each in found)} of {len(found)}"])
    note = "Of the gain in worth minus the prediction, over every team and task."
    return TextTable("How often they agree", ["Cause", "Intervals that hold 0"], rows, note)


def _orders(results: Results, title: str) -> TextTable:
    best = Metric(
        "best_worth",
        "Worth on offer",
        lambda sample: np.sum([k.replicates(sample) for k in (_WORTH, *_TERMS.values())], axis=0),
        scale=100,
        digits=1,
    )
    impossible = _per_100_orders("impossible_orders", "Impossible when dealt")
    planned = _per_100_orders("first_plans", "Had a plan")
    shown = (impossible, planned, _SUCCESS, _FIRST, _LATER, _WORTH, best)
    note = (
        "Orders arrive on a schedule, so every team has the same number. The worth on offer is the "
        "realised worth plus the team's three terms. A term can predict a gain only if removing "
        "its cause leaves that sum as it was."
    )
    return metric_table(title, results, shown, note, [impossible, _LATER, best])
