"""Figures of self-knowledge: from the sums that the tracker keeps of orders and questions."""

from collections.abc import Callable

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import KIND_NAMES, Kind
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import Sample, estimate, ratio
from epcaw_sim.tracking.orders import Phase, Task

PHASES = {Phase.BEFORE: "before", Phase.DURING: "during", Phase.AFTER: "after"}
_TASKS = {task: task.name.lower().replace("_", " ").replace("looka", "look-a") for task in Task}
_SHARE = (0.0, 1.0)
_FEWEST_STATEMENTS = 10  # in a bin, for it to be drawn
_FOOTNOTE = "Statements scored: the robots' own, on their orders."


def _percentage(label: str, share: Callable[[Sample], Array]) -> Metric:
    return Metric(label, label, share, _SHARE, scale=100, digits=1)


def _order_sums(sample: Sample, name: str, phase: Phase) -> Array:
    """(replicates, tasks, bins)"""
    sums = sample.total(f"order_bins.{name}")
    return sums.reshape(len(sums), len(Phase), len(Task), -1)[:, phase]


def order_metrics(phase: Phase) -> list[Metric]:
    """Of the statements made in a phase: predicted, reached, their difference, ECE and skill."""

    def by_bin(sample: Sample, name: str) -> Array:
        return _order_sums(sample, name, phase).sum(axis=1)

    def mean(sample: Sample, name: str) -> Array:
        return ratio(by_bin(sample, name).sum(axis=1), by_bin(sample, "count").sum(axis=1))

    def ece(sample: Sample) -> Array:
        return m.ece_of(*(by_bin(sample, name) for name in ("count", "stated", "correct")))

    def skill(sample: Sample) -> Array:
        reached = mean(sample, "correct")
        return 1 - ratio(mean(sample, "brier"), reached * (1 - reached))

    def excess(sample: Sample) -> Array:
        return mean(sample, "stated") - mean(sample, "correct")

    return [
        _percentage("Predicted (%)", lambda sample: mean(sample, "stated")),
        _percentage("Reached (%)", lambda sample: mean(sample, "correct")),
        Metric("excess", "Excess (points)", excess, (-1, 1), scale=100, digits=1),
        Metric("ece", "ECE", ece, _SHARE),
        Metric("skill", "Skill", skill, (-np.inf, 1)),
    ]


def auroc(phase: Phase) -> Metric:
    """The chance that a success was given more than a failure; a tie counts half."""

    def replicates(sample: Sample) -> Array:
        count, wins = (
            sums.reshape(len(sums), len(Phase), -1)[:, phase]
            for sums in (sample.total(f"order_ranks.{name}") for name in ("count", "correct"))
        )
        losses = count - wins
        beaten = losses.cumsum(axis=1) - losses / 2
        return ratio((wins * beaten).sum(axis=1), wins.sum(axis=1) * losses.sum(axis=1))

    return Metric("auroc", "AUROC", replicates, _SHARE)


PLAN_ECE = Metric("plan_ece", "Plan ECE", m.pooled_ece("plan_bins"), _SHARE)
RIGHT_REFUSALS = _percentage(
    "Right refusals (%)", lambda s: ratio(s.total("right_refusals"), s.total("refusals"))
)
WASTED = m.mean("wasted_steps", digits=0)
IMPOSSIBLE = m.mean("impossible_orders", digits=1)
FALSE_COMPLETIONS = m.mean("false_completions", digits=1)
QUESTIONS = m.mean("questions", digits=1)
REFUSALS = m.mean("refusals", digits=1)


def curves_by_task(result: Result, name: str) -> Chart:
    def series(task: Task, phase: Phase) -> Series:
        count, stated, correct = (
            _order_sums(result.sample, key, phase)[:, task]
            for key in ("count", "stated", "correct")
        )
        shares = ratio(correct, count * (count[0] >= _FEWEST_STATEMENTS)).T
        bins = zip(ratio(stated, count)[0].tolist(), shares, count[0], strict=True)
        return Series(PHASES[phase], [Point(x, estimate(y, _SHARE), int(n)) for x, y, n in bins])

    panels = [Panel(_TASKS[task], [series(task, phase) for phase in PHASES]) for task in Task]
    caption = (
        "Points below the diagonal are overconfident, and a larger marker holds more statements. "
        "A task's type is mostly hidden from the robot, so even the best forecast lies below the "
        "diagonal on impossible orders and above it on plain ones."
    )
    title = f"Predicted and actual success by type of task: {result.name}"
    axes = "Stated probability of success", "Share delivered on time"
    return Chart(name, title, caption, "reliability", *axes, panels, _FOOTNOTE)


def _question_sums(sample: Sample, name: str) -> Array:
    """(replicates, kinds, tasks)"""
    sums = sample.total(f"question_bins.{name}")
    return sums.reshape(len(sums), len(KIND_NAMES), len(Task))


def where_questions_go(askers: Results) -> list[Chart]:
    def chart(name: str, title: str, parts: list[str], summed: int) -> Chart:
        counts = {r.name: _question_sums(r.sample, "count").sum(axis=summed) for r in askers}
        shares = {team: 100 * ratio(n, n.sum(axis=1, keepdims=True)) for team, n in counts.items()}
        series = [
            Series(part, [Point(team, estimate(share[:, at])) for team, share in shares.items()])
            for at, part in enumerate(parts)
            if any(share[0, at] >= 0.5 for share in shares.values())
        ]
        caption, panels = "A part of under half a percent is left out.", [Panel("hard", series)]
        return Chart(name, title, caption, "stacks", "Team", "Share of questions (%)", panels)

    return [
        chart("questions-by-fact", "Questions, by kind of fact", list(KIND_NAMES), 2),
        chart("questions-by-task", "Questions, by type of task", list(_TASKS.values()), 1),
    ]


def _of_questions(label: str, name: str, kind: slice | Kind, task: slice | Task) -> Metric:
    def share(sample: Sample) -> Array:
        chosen = _question_sums(sample, name)[:, kind, task]
        asked = _question_sums(sample, "count").sum(axis=(1, 2))
        return ratio(chosen.reshape(len(chosen), -1).sum(axis=1), asked)

    return _percentage(label, share)


_ANY = slice(None)
QUESTION_SHARES = (
    _of_questions("Answers that were news (%)", "news", _ANY, _ANY),
    _of_questions("On an item's place (%)", "count", Kind.STOCK, _ANY),
    _of_questions("For an impossible order (%)", "count", _ANY, Task.IMPOSSIBLE),
)
