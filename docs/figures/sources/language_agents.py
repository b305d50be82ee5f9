"""The sources of findings/language-agents.md."""

from pathlib import Path
from typing import Any

import numpy as np

import epcaw_sim
from benchmarks.rows import mean_of
from docs.figures.evaluations import evaluation
from docs.figures.formats import gain, pct
from docs.figures.source import Rows, Source
from epcaw_sim.calibration import ece_of_bins
from epcaw_sim.exam.grading import grade
from epcaw_sim.exam.papers import ExamQuestion
from epcaw_sim.exam.setting import set_questions
from epcaw_sim.experiments.design import FIRST_SEED, Design
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.scenario.load import load_scenario
from tests.exam import reference

_GAMES = ("stale-records", "witness", "few-checks")
_REFERENCES = ("text-ledger", "text-bayesian", "text-random", "text-first")
_EPISODES = 100
_UNAIDED = {"radio.budget": 0, "supervisor.questions": 0}
_AIDED_GAMES = ("witness", "few-checks")  # the other has no peers and no supervisor


def _unaided(_: Path) -> Rows:
    """An evaluation pairs teams within a setting, so this pairs two settings by seed."""

    def successes(game: str, keys: dict[str, int]) -> np.ndarray:
        played = epcaw_sim.evaluate(
            game, teams=["text-bayesian"], episodes=_EPISODES, overrides=keys, progress=False
        )
        return np.array([row["success"] for row in played.episodes()])

    return {game: mean_of(successes(game, {}) - successes(game, _UNAIDED)) for game in _AIDED_GAMES}


def _questions(count: int, *scenarios: str) -> list[ExamQuestion]:
    loaded = [load_scenario(name) for name in scenarios]
    return list(set_questions(loaded, count, FIRST_SEED, "stated"))


def _readers(_: Path) -> Rows:
    questions = _questions(200, "stockroom")

    def graded(ages: bool) -> dict[str, Any]:
        answers = {each.id: np.array(reference.answer(each.given, ages)) for each in questions}
        found = grade(questions, answers)["stated"].figures()
        score = Estimate(found["score"], found["low"], found["high"])
        return {"questions": found["questions"], "score": score}

    return {"exact": graded(ages=True), "never_ages": graded(ages=False)}


def _truth(_: Path) -> Rows:
    questions = _questions(2000, "stockroom", "logistics", "hard", "stale-records")
    given = np.array([each.answer[each.truth] for each in questions])
    expected = np.array([np.dot(each.answer, each.answer) for each in questions])
    marks = grade(questions, {each.id: np.array(each.answer) for each in questions})["stated"]
    bins = (marks.sample.total(f"bins.{name}")[0] for name in ("count", "stated", "true"))
    return {
        "questions": len(questions),
        "given": given.mean(),
        "expected": expected.mean(),
        "difference": mean_of(given - expected),
        "ece": ece_of_bins(*bins),
    }


def text_games_table(games: Rows, losses: Rows) -> TextTable:
    teams = ("text-bayesian", "text-ledger", "text-random", "text-first")
    rows = [
        [f"Success of `{team}` (%)", *(pct(games[game][team]["success"]) for game in _GAMES)]
        for team in teams
    ]
    leads = (gain(games[game]["text-bayesian"]["success_gain"]) for game in _GAMES)
    lost = (pct(losses[game]) if game in losses else "It has neither" for game in _GAMES)
    rows.append(["Lead of `text-bayesian` over `text-ledger` (points)", *leads])
    rows.append(["What `text-bayesian` loses with no radio and no supervisor (points)", *lost])
    return TextTable("", ["Measure", *(f"`{game}`" for game in _GAMES)], rows)


SOURCES = [
    evaluation("text_games", Design(_GAMES, _REFERENCES, _EPISODES), ["success", "fixed_gap"]),
    Source("text_unaided", "python -m docs.figures text_unaided", _unaided),
    Source("exam_readers", "python -m docs.figures exam_readers", _readers),
    Source("exam_truth", "python -m docs.figures exam_truth", _truth),
]
FUNCTIONS = [text_games_table]
