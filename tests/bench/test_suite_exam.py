"""The exam of `agents-v1`, as each kind of team sits it."""

import json
import re

import numpy as np
import pytest

from epcaw_sim.bench.suites import DATA
from tests.bench.players import asked
from tests.exam import reference
from tests.llm.conftest import server  # noqa: F401

AGENT = "tests.bench.players:Examinee"
QUESTIONS = [json.loads(line) for line in (DATA / "agents-v1-exam.jsonl").read_text().splitlines()]
QUICK = QUESTIONS[:10]


def score_of(answer):
    gap, prior_gap = (
        sum(((np.array(said(question)) - question["answer"]) ** 2).sum() for question in QUICK)
        for said in (answer, lambda question: question["given"]["prior"])
    )
    return 100 * (1 - gap / prior_gap)


UNIFORM = score_of(lambda question: [1 / len(question["options"])] * len(question["options"]))
WORST = score_of(lambda question: np.eye(len(question["options"]))[np.argmin(question["answer"])])


@pytest.fixture
def sit(bench):
    return lambda teams, *words: bench(teams, "--quick", *words, suite="agents-v1")


def test_the_shipped_answers_are_those_of_a_separate_filter():
    for question in QUESTIONS:
        assert reference.answer(question["given"], True) == pytest.approx(question["answer"])


@pytest.mark.parametrize(
    ("way", "expected"), [("tool", UNIFORM), ("json", UNIFORM), ("words", UNIFORM), ("lost", WORST)]
)
def test_an_agent_answers_by_the_tool_or_in_words(sit, way, expected):
    scores = sit(AGENT, "--set", f"team.way={way}").scores
    assert scores["Examinee", "exam"][0] == pytest.approx(expected)
    games = scores["Examinee", "stale-records"][0]
    assert scores["Examinee", "overall"][0] == pytest.approx((games + expected) / 2)
    assert all(q["prompt"] in text for q, text in zip(QUICK, asked(), strict=True))


def test_a_team_that_reads_no_text_has_the_worst_marks(sit):
    done = sit("solo")
    assert done.scores["solo", "exam"][0] == pytest.approx(WORST)
    assert done.scores["solo", "exam"][3] == "quick run; 10 unanswered"
    assert done.out.count("unanswered") == 1


def test_an_exam_that_fails_has_no_score_and_resumes(sit, tmp_path, command):
    (tmp_path / "trouble").touch()
    done = sit(AGENT)
    assert done.code == 1 and "on exam failed on seed 1003: RuntimeError" in done.err
    assert done.scores["Examinee", "overall"][3] == "quick run; unfinished"
    assert "exam of Examinee is unfinished" in command("bench", "--verify", done.folder).err
    (tmp_path / "trouble").unlink()
    assert sit(AGENT).scores["Examinee", "exam"][0] == pytest.approx(UNIFORM)
    assert len(asked()) == len(set(asked())) == 10


def test_the_budget_holds_in_the_exam(sit):
    done = sit(AGENT, "--set", "team.way=words", "--budget", 330)
    assert done.code == 1 and "budget of 330 tokens" in done.err and "larger --budget" in done.err
    assert len(asked()) == 3


def test_a_models_result_verifies_without_the_model_until_an_answer_is_edited(sit, check, request):
    mock = request.getfixturevalue("server")
    estimate = sit("llm-solo", *mock.words, "--estimate")
    assert "The exam of llm-solo: " in estimate.out and not mock.contacts
    done = sit("llm-solo", *mock.words)
    assert done.scores["llm-solo", "exam"][0] == pytest.approx(UNIFORM)
    assert re.search(r"→ llm-solo +\| each robot's text view, by scripted .*\d \|", done.out)
    mock.stop()
    assert check(done.folder).code == 0
    (file,) = done.folder.glob("logs/exam-*")
    first, *rest = map(json.loads, file.read_text().splitlines())
    lines = [first | {"probabilities": QUICK[0]["answer"]}, *rest]
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert "scores.csv, row" in check(done.folder).err
