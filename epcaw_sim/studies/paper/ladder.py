"""The headline: what each stage adds, among the baselines that it should be judged by."""

from itertools import pairwise

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.comparison import gain_text, resampling
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.paper.design import STAGES

_TEXT = (
    "no-repair makes one plan for an order, as the paper's baseline does. solo has stage 4: it "
    "plans again when evidence refutes a plan. Each row that names a stage adds it to the row "
    "above, and the first adds a council that selects by mean score to solo. The witness and the "
    "rules are our own reading of refinement."
)


def ladder_chapter(ladder: Results) -> Chapter:
    tables = [_rungs(task, group) for task, group in ladder.by("scenario").items()]
    return Chapter("The ladder", _TEXT, [_chart(ladder), *tables])


def _rungs(task: str, group: Results) -> TextTable:
    teams = {result.cell.team: result for result in group}
    steps = pairwise(["solo", *(str(stage.name) for stage in STAGES)])
    added = {upper: gain_text(m.SUCCESS, teams[upper], teams[lower]) for lower, upper in steps}
    rows = [
        [
            *(r.name, m.SUCCESS.text(m.SUCCESS.of(r.sample))),
            *(gain_text(m.SUCCESS, r, teams["solo"]), added.get(r.cell.team, "")),
            *(metric.value_text(r.sample) for metric in (m.FAILURES, m.BITS)),
        ]
        for r in group
    ]
    header = ["Team", m.SUCCESS.label, "Over solo", "The stage adds"]
    header += [m.FAILURES.label, m.BITS.label]
    note = (
        f"{group[0].sample.episodes} paired seeds; differences are in points. {resampling(group)}"
    )
    return TextTable(f"The ladder on {task}", header, rows, note)


def _chart(ladder: Results) -> Chart:
    panels = []
    for task, group in ladder.by("scenario").items():
        points = [Point(r.name, m.SUCCESS.shown(m.SUCCESS.of(r.sample))) for r in group]
        panels.append(Panel(task, [Series(m.SUCCESS.label, points)]))
    named = "ladder", "The ladder", "The share of orders delivered on time, with 95% intervals."
    return figures.chart_of(ladder, *named, "groups", "Team", m.SUCCESS.label, panels)
