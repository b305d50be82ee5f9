"""The sources of findings/benchmark.md. Measuring one also rewrites its shipped results."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from docs.figures.evaluations import results_in
from docs.figures.source import Rows, Source
from epcaw_sim.bench import report
from epcaw_sim.bench.cards import ship
from epcaw_sim.bench.running import cards_in, suite_experiment
from epcaw_sim.bench.scoring import Scoreboard
from epcaw_sim.bench.suites import SUITES, Suite
from epcaw_sim.experiments.experiment import conduct
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.experiments.unfinished import plain_report


def measure_suite(suite: Suite, folder: Path, jobs: int | None = None) -> Rows:
    """As the command, but with no logs, and no report that would need the shipped results."""
    experiment = suite_experiment(suite, suite.teams, False, {}, folder)
    conduct(replace(experiment, report=plain_report), folder, jobs, None)
    ship(suite, cards_in(suite, False, folder, results_in(folder)))
    rows: dict[str, dict[str, float]] = {}
    for row in report.score_rows(Scoreboard(suite, False, [])):
        rows.setdefault(row["team"], {})[row["task"]] = row["score"]
    return rows


def _for_a_page(table: TextTable) -> TextTable:
    """With names as code, and true minus signs."""

    def named(label: str) -> str:
        name, space, rest = label.partition(" ")
        return f"`{name}`{space}{rest}"

    def typeset(cell: str) -> str:
        return cell.replace("[-", "[−").replace(" -", " −").replace("-", "−", cell.startswith("-"))

    rows = [[named(name), *map(typeset, cells)] for name, *cells in table.rows]
    return replace(table, title="", rows=rows, note="")


def suite_scores(name: str) -> TextTable:
    return _for_a_page(report.scores_table(Scoreboard(SUITES[name], False, [])))


def suite_tasks(name: str) -> TextTable:
    return _for_a_page(report.task_table(Scoreboard(SUITES[name], False, []), intervals=False))


def suite_contents(name: str) -> TextTable:
    return _for_a_page(report.contents_table(SUITES[name]))


SOURCES = [
    Source(
        name.replace("-", "_"),
        f"epcaw bench {name} --teams {','.join(suite.teams)} --out {name}",
        partial(measure_suite, suite),
    )
    for name, suite in SUITES.items()
]
FUNCTIONS = [suite_scores, suite_tasks, suite_contents]
