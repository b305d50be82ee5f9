"""Figures of self-knowledge: from the sums that the tracker keeps of orders and questions."""

from collections.abc import Callable

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import Sample, estimate, ratio
from epcaw_sim.tracking.orders import Phase, Task

PHASES = {Phase.BEFORE: "before", Phase.DURING: "during", Phase.AFTER: "after"}
TASKS = {task: task.name.lower().replace("_", " ").replace("looka", "look-a") for task in Task}
_SHARE = (0.0, 1.0)
_FEWEST_STATEMENTS = 10  # in a bin, for it to be drawn
_FOOTNOTE = "Statements scored: the robots' own, on their orders."


def _order_sums(sample: Sample, name: str, phase: Phase) -> Array:
    """(replicates, tasks, bins)"""
    sums = sample.total(f"order_bins.{name}")
    return sums.reshape(len(sums), len(Phase), len(Task), -1)[:, phase]


def order_metric(phase: Phase, key: str, label: str) -> Metric:
    def replicates(sample: Sample) -> Array:
        count, stated, correct, brier = (
            _order_sums(sample, name, phase).sum(axis=1)
            for name in ("count", "stated", "correct", "brier")
        )
        mean: Callable[[Array], Array] = lambda sums: ratio(sums.sum(1), count.sum(1))  # noqa: E731
        return {
            "stated": mean(stated),
            "reached": mean(correct),
            "excess": mean(stated - correct),
            "ece": m.ece_of(count, stated, correct),
            "skill": 1 - ratio(mean(brier), mean(correct) * (1 - mean(correct))),
        }[key]

    if key in ("ece", "skill"):
        return Metric(key, label, replicates, _SHARE if key == "ece" else (-np.inf, 1))
    return Metric(key, label, replicates, (-1, 1), scale=100, digits=1)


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
RIGHT_REFUSALS = Metric(
    "right_refusals",
    "Right (%)",
    lambda sample: ratio(sample.total("right_refusals"), sample.total("refusals")),
    _SHARE,
    scale=100,
    digits=1,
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

    panels = [Panel(TASKS[task], [series(task, phase) for phase in PHASES]) for task in Task]
    caption = (
        "Points below the diagonal are overconfident, and a larger marker holds more statements. "
        "A task's type is mostly hidden from the robot, so even the best forecast lies below the "
        "diagonal on impossible orders and above it on plain ones."
    )
    title = f"Predicted and actual success by type of task: {result.name}"
    axes = "Stated probability of success", "Share delivered on time"
    return Chart(name, title, caption, "reliability", *axes, panels, _FOOTNOTE)


def question_sums(sample: Sample, name: str) -> Array:
    """(replicates, kinds, tasks)"""
    sums = sample.total(f"question_bins.{name}")
    return sums.reshape(len(sums), len(KIND_NAMES), len(Task))


def where_questions_go(askers: Results) -> list[Chart]:
    def chart(name: str, title: str, parts: list[str], summed: int) -> Chart:
        counts = {r.name: question_sums(r.sample, "count").sum(axis=summed) for r in askers}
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
        chart("questions-by-task", "Questions, by type of task", list(TASKS.values()), 1),
    ]


NEWS = Metric(
    "news",
    "Answers that were news (%)",
    lambda s: ratio(*(question_sums(s, name).sum(axis=(1, 2)) for name in ("news", "count"))),
    _SHARE,
    scale=100,
    digits=1,
)
