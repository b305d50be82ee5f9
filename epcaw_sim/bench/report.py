"""A suite's tables, its chart, and the rows of scores.csv."""

import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from epcaw_sim.bench.scoring import BITS, CALIBRATION, OVERALL, Scoreboard, Standing
from epcaw_sim.bench.suites import EXAM, Suite
from epcaw_sim.experiments.cells import value_text
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.metric import written
from epcaw_sim.experiments.report import Chapter, Report
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.store import SCORES
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.teams.description import Description

_CHECKING = (
    "Anyone who has this folder can run `epcaw bench --verify` on it. That plays each log again, "
    "without the team's code or model, and checks that the tables follow from the logs. It can't "
    "show how a team came by its decisions."
)


def suite_report(board: Scoreboard, keys: Mapping[str, Any]) -> Report:
    """`keys` are those that the played teams set."""
    suite, seeds = board.suite, board.suite.seeds(board.quick)
    played = ", ".join(standing.name for standing in board.standings if standing.played)
    scale = (
        f"A task's score is 0 for the success of {suite.floor}, and 100 for every order on time. "
        + "In the exam, the prior scores 0 and the exact answers 100. " * suite.has_exam
        + f"The overall score is the mean over tasks, on seeds {seeds[0]} to {seeds[-1]}."
    )
    scores, allowed = scores_table(board), allowed_table(board, keys)
    chapters = [
        Chapter(scores.title, scale, [scores, _chart(board), *_lead_tables(board)]),
        Chapter(
            "By task",
            "Every team meets the same orders and the same draws of chance.",
            [task_table(board, intervals=True), _success_table(board), contents_table(suite)],
        ),
        Chapter(allowed.title, "Compare like with like.", [allowed]),
        Chapter("Comparing and checking", f"{_comparing(board)} {_CHECKING}", []),
    ]
    title = f"{played} on {suite.name}" + " (quick run)" * board.quick
    printed = (scores, task_table(board, intervals=False), allowed, scale, _comparing(board))
    return Report(title, _comparing(board), chapters, printed, {SCORES: list(score_rows(board))})


def score_rows(board: Scoreboard) -> Iterator[dict[str, Any]]:
    for standing in board.standings:
        calibration, remark = board.calibration(standing)
        found = {task: board.score(standing, task) for task in (*board.suite.scored, OVERALL)}
        found |= {CALIBRATION: calibration, BITS: board.mean(standing, "bits")}
        for task, (score, low, high) in found.items():
            notes = [
                "reference" * standing.reference,
                "quick run" * board.quick,
                remark if task == CALIBRATION else "unfinished" * board.lacks(standing, task),
                _unanswered(board, standing) * (task == EXAM),
            ]
            figures = {"score": score, "low": low, "high": high}
            note = "; ".join(filter(None, notes))
            yield {"team": standing.name, "task": task, **figures, "note": note}


def scores_table(board: Scoreboard) -> TextTable:
    rows = []
    for standing, below in zip_longest(board.standings, board.standings[1:]):
        ranked = below is not None and below.reference == standing.reference
        rows.append(
            [
                _label(standing),
                "unfinished" if board.lacks(standing) else _text(board.score(standing)),
                _lead_text(board.lead(standing, below)) if ranked else "",
                _calibration_text(*board.calibration(standing)),
                _text(_bare(board.mean(standing, "bits")), 1e-3),
            ]
        )
    header = ["Team", "Overall", "Lead over the next", "Calibration", "Bits sent (kbit)"]
    note = (
        "Brackets hold 95% intervals over seeds. Calibration is 100 for answers that a robot's own "
        f"evidence warrants, and 0 for answers as far from those as {board.suite.floor}'s. Bits "
        "are for an episode."
    )
    played = any(standing.played for standing in board.standings)
    return TextTable("Scores", header, rows, note + " An arrow marks a team played here." * played)


def task_table(board: Scoreboard, intervals: bool) -> TextTable:
    def cell(standing: Standing, task: str) -> str:
        found, remark = board.score(standing, task), _unanswered(board, standing) * (task == EXAM)
        return written(found if intervals else _bare(found), 1, 0) + f" ({remark})" * bool(remark)

    tasks = board.suite.scored
    rows = [
        [_label(standing), *(cell(standing, task) for task in tasks)]
        for standing in board.standings
    ]
    note = (
        "The shipped scripts read only the games' turns. In the exam, text-bayesian is given the "
        "exact answers, and the others the prior."
    )
    return TextTable("Score in each task", ["Team", *tasks], rows, note * board.suite.has_exam)


def allowed_table(board: Scoreboard, keys: Mapping[str, Any]) -> TextTable:
    header = ["Team", "Decides from", "Navigator", "Handovers"]
    tokens = ("prompt_tokens", "reply_tokens", "capped_calls")
    rows = []
    for standing in board.standings:
        prompts, replies, capped = (board.mean(standing, name).value for name in tokens)
        spent = f"{prompts + replies:,.0f}" + " (capped)" * (capped > 0)
        handovers = _text(_bare(board.mean(standing, "handovers")))
        means = standing.means.plans_from, standing.means.navigator
        rows.append([_label(standing), *means, handovers, spent if prompts + replies > 0 else ""])
    if any(row[-1] for row in rows):
        header.append("Tokens")
    chosen = ", ".join(f"{key}={value_text(value)}" for key, value in keys.items())
    note = (
        "A handover passes an order to a peer, and costs bits only where the task says so. Counts "
        "are for an episode."
    )
    if any(standing.reference for standing in board.standings):
        note += " A reference sees more than any team may, and is no competitor."
    if any(standing.means.plans_from == Description.plans_from for standing in board.standings):
        note += " A team that has its robots' views can pool their evidence without sending a bit."
    note += f" The teams played here set {chosen}." * bool(keys)
    cut = [row[: len(header)] for row in rows]
    return TextTable("What each team was allowed", header, cut, note, text_columns=3)


def contents_table(suite: Suite, keys: bool = True) -> TextTable:
    """With the keys, it is too wide for a terminal."""
    rows = [
        [
            task.name,
            task.tests,
            ", ".join([task.scenario, *(f"{k}={value_text(v)}" for k, v in task.keys.items())]),
        ]
        for task in suite.tasks
    ]
    exam = [EXAM, "Reasoning from stated evidence to exact chances.", "stockroom"]
    header = ["Task", "What it tests", *["Scenario and keys"] * keys]
    shown = [row[: len(header)] for row in rows + [exam] * suite.has_exam]
    return TextTable("The tasks", header, shown, text_columns=len(header))


def _success_table(board: Scoreboard) -> TextTable:
    tasks = [task.name for task in board.suite.tasks]
    rows = [
        [_label(standing), *(_text(_bare(board.mean(standing, "success", t)), 100) for t in tasks)]
        for standing in board.standings
    ]
    return TextTable("Orders on time (%)", ["Team", *tasks], rows)


def _lead_tables(board: Scoreboard) -> Iterator[TextTable]:
    if not (played := [standing for standing in board.standings if standing.played]):
        return
    rows = [
        [
            _label(other),
            *("" if each is other else _lead_text(board.lead(each, other)) for each in played),
        ]
        for other in board.standings
    ]
    header = ["Over", *(f"Lead of {standing.name}" for standing in played)]
    yield TextTable("Leads in overall score", header, rows, "Each is paired by seed.")


def _unanswered(board: Scoreboard, standing: Standing) -> str:
    return f"{count} unanswered" if (count := board.unanswered(standing)) else ""


def _comparing(board: Scoreboard) -> str:
    name = board.suite.name
    if board.quick:
        return (
            f"A quick run plays only the first seeds of {name}, and the shipped teams are scored "
            "on those too. Compare it with no other figures, and don't publish it."
        )
    return (
        f"These scores can be compared with any others of a full run of {name}, under any version "
        "of epcaw-sim that has that suite, but not with those of another suite or of a quick run."
    )


def _chart(board: Scoreboard) -> Chart:
    # A series for each team keeps them in order, and series of one name look alike.
    series = [
        Series(
            "played here" if standing.played else "shipped",
            [Point(_label(standing), board.score(standing))],
            standing.reference,
        )
        for standing in board.standings
    ]
    title = f"Overall score on {board.suite.name}" + " (quick run)" * board.quick
    caption = "With 95% intervals over seeds."
    panel = Panel(title, series, zero=True)
    return Chart(OVERALL, "Overall score", caption, "intervals", "Team", "Score", [panel])


def _label(standing: Standing) -> str:
    return f"→ {standing.label}" if standing.played else standing.label


def _text(found: Estimate, scale: float = 1) -> str:
    return written(found, scale, 1)


def _bare(found: Estimate) -> Estimate:
    return found._replace(low=math.nan)


def _lead_text(lead: Estimate) -> str:
    if math.isnan(lead.value):
        return ""
    return written(lead, 1, 1, signed=True) + " inconclusive" * (lead.low <= 0 <= lead.high)


def _calibration_text(found: Estimate, remark: str) -> str:
    if math.isnan(found.value):
        return remark
    return _text(found) + f" ({remark.partition(',')[0]})" * bool(remark)
