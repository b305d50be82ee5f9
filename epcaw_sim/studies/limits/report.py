"""The report of `epcaw study limits`: what a network loses, exactly and in real episodes."""

from collections.abc import Callable

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.beliefs import split_chapters
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import gain_text, resampling
from epcaw_sim.experiments.metric import Metric, written
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import Estimate, Sample, ratio
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.limits.design import ALONE, BITS, REVIEWED, TASK, name_of
from epcaw_sim.studies.limits.exact_report import exact_chapters
from epcaw_sim.teams.councils.wiring import SHAPES

_INTRODUCTION = (
    "A network of agents that pass limited messages can't beat one Bayesian decision maker, the "
    "centre, that has the same evidence. Under a proper score its excess loss is the expected "
    "divergence of the two posteriors: squared distance for the Brier score, and conditional "
    "mutual information for log loss (arXiv 2603.26993). The bound is on expected score, not on "
    "task success."
)
_ANY = (-np.inf, np.inf)


def _per_verdict(label: str, plus: str, *minus: str) -> Metric:
    def replicates(sample: Sample) -> Array:
        return ratio(sample.total(plus) - sum(map(sample.total, minus)), sample.total("verdicts"))

    return Metric(label, label, replicates, _ANY)


def _identity(score: str, divergence: str) -> list[Metric]:
    ours, centre, apart = (f"{side}_{score}" for side in ("verdict", "centre", "divergence"))
    return [
        _per_verdict("Chair", ours),
        _per_verdict("Centre", centre),
        _per_verdict("Excess", ours, centre),
        _per_verdict(divergence, apart),
        _per_verdict("Difference", ours, centre, apart),
    ]


_BRIER, _LOG = _identity("brier", "Squared distance"), _identity("log", "Divergence")
_SCORES = {"Brier": _BRIER, "Log loss (bits)": _LOG}
_QUESTIONS = m.mean("questions", digits=1)


def report(results: Results) -> Report:
    networks = Results(r for r in results if r.sample.count("verdicts"))
    chapters = [
        *exact_chapters(),
        Chapter(
            "The identities in real episodes",
            f"Councils of 8 on {TASK}, in episodes of {results[0].sample.mean('steps')[0]:.0f} "
            "steps. A verdict is the chair's distribution over an item's "
            "places when the last message is in. Every verdict is scored, whether or not a plan "
            "came of it, against the truth and the exact posterior at that step. These robots "
            "don't know the true model, so their loss includes their miscalibration. Each network "
            "sends its robots to different places, so each has a centre of its own.",
            [
                _identity_table("The Brier identity in real episodes", networks, _BRIER),
                _identity_table("The log-loss identity in real episodes (bits)", networks, _LOG),
                _agreement(networks),
                _identity_chart(networks),
                _loss_chart(networks),
            ],
        ),
        Chapter(
            "Task success",
            "The chair alone is the same team with no links. epcaw's council has no bit limit, and "
            "its witnesses broadcast evidence that every robot keeps.",
            [_success(results), _success_chart(results), _review(networks)],
        ),
        *split_chapters(results),
    ]
    title = "What a council loses by being a network"
    return Report(title, _INTRODUCTION, chapters, [_INTRODUCTION, *tables_of(chapters)])


def _identity_table(title: str, networks: Results, metrics: list[Metric]) -> TextTable:
    chair, centre, excess, divergence, difference = metrics
    rows = [
        [
            *(r.name, f"{r.sample.total('verdicts')[0]:,.0f}"),
            *(metric.value_text(r.sample) for metric in (chair, centre)),
            *(metric.text(metric.of(r.sample)) for metric in (excess, divergence)),
            difference.text(difference.of(r.sample), signed=True),
        ]
        for r in networks
    ]
    note = "The excess is measured against the truth, and the next column without it."
    header = ["Network", "Verdicts", *(metric.label for metric in metrics)]
    return TextTable(title, header, rows, f"{note} {resampling(networks)}")


def _agreement(networks: Results) -> TextTable:
    rows = []
    for score, (*_, difference) in _SCORES.items():
        each = [difference.of(sample) for sample in networks.samples]
        agreeing = sum(found.low <= 0 <= found.high for found in each)
        overall = written(difference.of(*networks.samples), 1, 4, signed=True)
        rows.append([score, f"{agreeing} of {len(each)}", overall])
    header = ["Score", "Intervals that hold 0", "Mean difference"]
    note = (
        f"The networks share their {networks[0].sample.episodes} seeds, so they tend to err "
        f"together. {resampling(networks)}"
    )
    return TextTable("Do the two sides agree?", header, rows, note)


def _success(results: Results) -> TextTable:
    alone = _named(results, ALONE)
    rows = [
        [
            *(r.name, m.SUCCESS.text(m.SUCCESS.of(r.sample)), gain_text(m.SUCCESS, r, alone)),
            *(metric.value_text(r.sample) for metric in (m.FAILURES, *m.RADIO)),
        ]
        for r in results
    ]
    header = ["Team", m.SUCCESS.label, "Gain (points)", m.FAILURES.label]
    header += [metric.label for metric in m.RADIO]
    note = f"Bits include headers. {m.RADIO_NOTE} {resampling(results)}"
    return TextTable("Success by shape and bits", header, rows, note)


def _review(networks: Results) -> TextTable:
    plain, brier, rows = _named(networks, name_of(*REVIEWED)), _BRIER[0], []
    for result in (r for r in networks if r.name.startswith(f"{plain.name}, review")):
        gains = (gain_text(metric, result, plain) for metric in (brier, m.SUCCESS))
        rows.append([result.name, _QUESTIONS.value_text(result.sample), *gains])
    header = ["Network", "Questions", "Change in chair's Brier", "Gain in success (points)"]
    note = f"Against the same network with no review. {resampling(networks)}"
    return TextTable("What review buys back in real episodes", header, rows, note)


def _identity_chart(networks: Results) -> Chart:
    panels = [
        Panel(
            title,
            [Series("networks", [Point(r.name, metrics[-1].of(r.sample)) for r in networks])],
            f"Excess − {metrics[3].label.lower()}",
            zero=True,
        )
        for title, metrics in _SCORES.items()
    ]
    title, caption = "One side minus the other", "The identity says 0. Bars are 95% intervals."
    return Chart("identity", title, caption, "intervals", "Network", "", panels)


def _loss_chart(networks: Results) -> Chart:
    panels = [
        _by_bits(networks, title, metrics[2].of, f"Excess {score}")
        for (title, metrics), score in zip(_SCORES.items(), ("Brier", "log loss"), strict=True)
    ]
    title, caption = "Excess over the centre in real episodes", "Bars are 95% intervals."
    return Chart("loss", title, caption, "lines", "Bits a link", "Excess", panels)


def _success_chart(results: Results) -> Chart:
    alone = _named(results, ALONE).sample

    def gain(sample: Sample) -> Estimate:
        return m.SUCCESS.shown(m.SUCCESS.gain([sample], [alone]))

    panels = [_by_bits(results, TASK, gain)]
    title, caption = "Gain over the chair alone", "On the same seeds. Bars are 95% intervals."
    return Chart("gain", title, caption, "lines", "Bits a link", "Gain in success (points)", panels)


def _by_bits(
    results: Results, title: str, figure: Callable[[Sample], Estimate], y_label: str = ""
) -> Panel:
    def points(shape: str) -> list[Point]:
        names = {0: ALONE} | {bits: name_of(shape, bits) for bits in BITS}
        return [Point(str(x), figure(_named(results, name).sample)) for x, name in names.items()]

    return Panel(title, [Series(shape, points(shape)) for shape in SHAPES], y_label)


def _named(results: Results, team: str) -> Result:
    return results.where(team=team)[0]
