"""The report of `epcaw study peers`."""

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.beliefs import split_chapters
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import gain_text, metric_table, resampling
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import Sample, estimate, ratio
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.peers.design import SPREADS

_INTRODUCTION = (
    "On delegation, each robot hands every new order to a free peer, and a slip loses the order. "
    "Regret is the slips to be expected of the partners chosen, beyond the best free peer's. "
    "Greedy takes the peer with the best record, by Bayes' rule on its own trials. The bandit "
    "also hears what each peer says of itself, and adds a bonus for what it has not tried."
)
_SHARE = (0.0, 1.0)


def _any_lock(sample: Sample) -> Array:
    locked = sample.column("locked_in")
    return Sample(sample.units, {"any": np.where(np.isnan(locked), np.nan, locked > 0)}).mean("any")


_REGRET = m.mean("regret", digits=1)
_LOCKS = (
    Metric("runs_locked", "Runs with a lock (%)", _any_lock, _SHARE, scale=100, digits=0),
    m.mean("locked_in", scale=100, digits=1),
    m.mean("partner_concentration", digits=2),
    m.mean("peer_error"),
)


def report(results: Results) -> Report:
    choice, spread = results.where(part="choice"), results.where(part="spread")
    regret, locks, widths = _regret(choice), _locks(choice), _spread(spread)
    chapters = [
        Chapter("Regret", "Differences are from greedy.", [regret, _over_time(choice)]),
        Chapter("Locking on", "A habit is one robot's choices for one class of load.", [locks]),
        Chapter(
            "As skills differ more",
            "The eight levels of skill are spaced evenly round an even chance of a slip.",
            [widths, _along_spread(spread)],
        ),
        *_skill_chapters(choice),
        *split_chapters(choice),
    ]
    return Report("Do robots know whom to ask?", _INTRODUCTION, chapters, tables_of(chapters))


def _skill_chapters(choice: Results) -> list[Chapter]:
    if not choice.current:
        return []
    text = (
        "A slipped grip counts against a robot's skill if the robot was less skilled than its "
        "planner assumed, and otherwise as a failure of execution."
    )
    shown = (m.FAILURES, m.PEER, m.EXECUTION)
    table = metric_table("Misjudged peers", choice, shown, "All are failed plans per order.")
    return [Chapter(table.title, text, [table])]


def _less(result: Result, greedy: Result) -> str:
    return "" if result is greedy else _REGRET.reduction_text([result.sample], [greedy.sample])


def _regret(choice: Results) -> TextTable:
    rows = [
        [
            *(r.name, str(r.sample.episodes), _REGRET.text(_REGRET.of(r.sample))),
            *(_less(r, choice[0]), m.SUCCESS.value_text(r.sample)),
            gain_text(m.SUCCESS, r, choice[0]),
            *(metric.value_text(r.sample) for metric in m.RADIO),
        ]
        for r in choice
    ]
    header = ["Choice", "Seeds", "Regret", "Less (%)", m.SUCCESS.label, "Gain"]
    header += [metric.label for metric in m.RADIO]
    return TextTable("Regret in an episode", header, rows, f"{m.RADIO_NOTE} {resampling(choice)}")


def _locks(choice: Results) -> TextTable:
    rows = [[r.name, *(metric.text(metric.of(r.sample)) for metric in _LOCKS)] for r in choice]
    note = (
        "A habit is locked if 7 of its last 10 orders went to one partner while a better one was "
        "free. Concentration is the share of orders that went to a habit's favourite. The error is "
        "in a peer's chance of a slip, as believed at the end."
    )
    return TextTable("Habits", ["Choice", *(metric.label for metric in _LOCKS)], rows, note)


def _over_time(choice: Results) -> Chart:
    def series(result: Result) -> Series:
        count, regret = (result.sample.total(f"regret_curve.{key}") for key in ("count", "regret"))
        curve = ratio(regret, count).T
        stride = result.sample.mean("steps")[0] / len(curve)
        points = [Point((at + 0.5) * stride, estimate(y, _SHARE)) for at, y in enumerate(curve)]
        return Series(result.name, points)

    panels = [Panel(choice[0].cell.scenario, [series(result) for result in choice])]
    caption, axes = "Bands are 95% intervals.", ("Step", "Regret for each handover")
    return Chart("regret", "Regret over time", caption, "curves", *axes, panels)


def _spread(spread: Results) -> TextTable:
    rows = [
        [
            *(str(width), *(_REGRET.value_text(r.sample) for r in (greedy, bandit))),
            *(gain_text(_REGRET, greedy, bandit), _less(bandit, greedy)),
            gain_text(m.SUCCESS, bandit, greedy),
        ]
        for width, (greedy, bandit) in zip(SPREADS, spread.by("setting").values(), strict=True)
    ]
    header = ["Spread", "Greedy's regret", "Bandit's", "Saved", "Less (%)", "Gain in success"]
    note = (
        "The spread is the worst level's chance of a slip, less the best's. "
        f"{spread[0].sample.episodes} paired seeds."
    )
    return TextTable("By the spread of skills", header, rows, note)


def _along_spread(spread: Results) -> Chart:
    pairs = list(zip(SPREADS, spread.by("setting").values(), strict=True))
    regrets = [
        Series(team, [Point(width, _REGRET.of(pair[at].sample)) for width, pair in pairs])
        for at, team in enumerate(("greedy", "bandit"))
    ]
    saved = [Point(width, _REGRET.gain([g.sample], [b.sample])) for width, (g, b) in pairs]
    panels = [
        Panel("Regret", regrets, "Regret in an episode"),
        Panel("The bandit's gain", [Series("bandit", saved)], "Regret saved", zero=True),
    ]
    caption, title = "Bars are 95% intervals, on the same seeds.", "Regret and the spread of skills"
    return Chart("spread", title, caption, "lines", "Spread of skills", "", panels)
