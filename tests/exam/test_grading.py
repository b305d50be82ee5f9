import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from epcaw_sim.exam.papers import write_questions
from epcaw_sim.exam.setting import set_questions
from epcaw_sim.scenario.load import load_scenario
from tests.exam import reference

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    path = tmp_path_factory.mktemp("exam") / "questions.jsonl"
    write_questions(path, set_questions([load_scenario("stockroom")], 200, 1000, "stated"))
    return path, [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def graded(command, paper, tmp_path):
    """`graded(reader)` is the JSON for what `reader(question)` gives; None leaves a line out."""

    def grade(reader, *more, questions=paper):
        said = ((each["id"], reader(each)) for each in questions[1])
        lines = [json.dumps({"id": id, "probabilities": p}) for id, p in said if p is not None]
        (tmp_path / "answers.jsonl").write_text("\n".join([*lines, *more]))
        done = command("grade", questions[0], tmp_path / "answers.jsonl", "--json")
        assert done.code == 0
        return json.loads(done.out) | {"warning": done.err}

    return grade


def exact(question):
    return reference.answer(question["given"])


def ageless(question):
    return reference.answer(question["given"], ages=False)


def test_the_exact_filter_scores_100_the_prior_0_and_a_reader_that_never_ages_is_told_apart(graded):
    best, prior, stale = graded(exact), graded(lambda each: each["given"]["prior"]), graded(ageless)
    assert (best["score"], best["low"], best["gap"]) == pytest.approx((100, 100, 0), abs=1e-9)
    assert (prior["score"], prior["high"]) == pytest.approx((0, 0), abs=1e-9)
    assert [kind["score"] for kind in best["kinds"].values()] == pytest.approx([100] * 5)
    assert (best["questions"], best["answered"]) == (200, 200)
    assert best["brier"] < prior["brier"]
    assert stale["high"] < 80


def test_the_figures_are_the_plain_formulas_and_the_interval_a_bootstraps(graded, paper):
    def distance(one, other):
        return np.sum(np.subtract(one, other) ** 2)

    asked, found = paper[1], graded(ageless)
    gaps = np.array([distance(ageless(each), each["answer"]) for each in asked])
    priors = np.array([distance(each["given"]["prior"], each["answer"]) for each in asked])
    briers = [distance(ageless(e), np.eye(len(e["options"]))[e["truth"]]) for e in asked]
    assert (found["gap"], found["brier"]) == pytest.approx((gaps.mean(), np.mean(briers)))
    assert found["score"] == pytest.approx(100 * (1 - gaps.sum() / priors.sum()))
    draws = np.random.default_rng(0).integers(200, size=(4000, 200))
    spread = np.std(100 * gaps[draws].sum(axis=1) / priors[draws].sum(axis=1))
    assert found["high"] - found["low"] == pytest.approx(2 * 1.97 * spread, rel=0.1)


def test_leaving_a_question_out_never_beats_any_answer_to_it(graded, paper):
    def contrary(question):
        return np.eye(len(question["options"]))[np.argmin(question["answer"])].tolist()

    assert graded(lambda each: None)["score"] == pytest.approx(graded(contrary)["score"])
    hardest = sorted(paper[1], key=lambda e: -np.sum(np.subtract(ageless(e), e["answer"]) ** 2))
    for dropped in (hardest[:1], hardest[:50]):
        choosy = graded(lambda each, dropped=dropped: None if each in dropped else ageless(each))
        assert choosy["score"] <= graded(ageless)["score"]
        assert choosy["answered"] == 200 - len(dropped)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda p: p[1:], "neither a list of 5"),
        (lambda p: [100 * each for each in p], "from 0 to 1"),
        (lambda p: [each / 2 for each in p], "add up to 0.5"),
        (lambda p: [float("nan"), *p[1:]], "from 0 to 1"),
        (lambda p: list(map(str, p)), "from 0 to 1"),
        (lambda p: {"Nowhere": 1}, "nor a dict by option"),
    ],
)
def test_an_invalid_answer_counts_as_a_missing_one_and_is_named(graded, paper, spoil, reason):
    first = paper[1][0]
    spoilt = graded(lambda each: spoil(each["answer"]) if each is first else each["answer"])
    missing = graded(lambda each: None if each is first else each["answer"])
    assert spoilt["score"] == missing["score"] < 100
    assert "line 1: " in spoilt["warning"]
    assert reason in spoilt["warning"]


def test_two_answers_to_one_question_are_none_and_stray_lines_change_nothing(graded, paper):
    first, exactly = paper[1][0], lambda each: each["answer"]
    second = json.dumps({"id": first["id"], "probabilities": first["given"]["prior"]})
    assert graded(exactly, second)["answered"] == 199
    stray = graded(exactly, "not JSON", "[1]", '{"id": "x"}', '{"id": ["x"]}', "")
    assert (stray["answered"], "4 of its lines" in stray["warning"]) == (200, True)


def test_answers_may_be_rounded_or_given_by_option(graded):
    by_option = graded(lambda e: dict(zip(e["options"], np.round(e["answer"], 2), strict=True)))
    assert by_option["answered"] == 200
    assert by_option["score"] > 99.9


def test_hidden_rates_are_scored_apart(graded, paper, tmp_path):
    hidden = [each | {"rates": "hidden", "id": f"h{each['id']}"} for each in paper[1][:20]]
    (path := tmp_path / "both.jsonl").write_text("\n".join(map(json.dumps, paper[1] + hidden)))
    found = graded(
        lambda each: each["answer"] if each["rates"] == "stated" else each["given"]["prior"],
        questions=(path, paper[1] + hidden),
    )
    assert (found["questions"], found["score"]) == pytest.approx((200, 100))
    assert (found["hidden"]["questions"], found["hidden"]["score"]) == pytest.approx((20, 0))


def test_the_tables_and_the_diagram_show_an_overconfident_reader(graded, command, paper, tmp_path):
    graded(lambda each: np.eye(len(each["options"]))[np.argmax(each["answer"])].tolist())
    done = command("grade", paper[0], tmp_path / "answers.jsonl", "--save", tmp_path / "a.png")
    hits = np.mean([np.argmax(each["answer"]) == each["truth"] for each in paper[1]])
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.out.splitlines()]
    assert [row[0] for row in rows if len(row) == 7][2:] == [
        *dict.fromkeys(e["kind"] for e in paper[1]),
        "all",
    ]
    assert [row[1::2] for row in rows if row[:1] == ["100%"]] == [[f"{hits:.0%}", "200"]]
    assert Image.open(tmp_path / "a.png").width > 600


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda line: "", "no questions"),
        (lambda line: line[:50], "line 1: this is not a question"),
        (lambda line: '{"id": "1", "probabilities": [1]}', "not a question"),
        (lambda line: f"{line}\n{line}", "line 2: an earlier question"),
        (lambda line: json.dumps(json.loads(line) | {"truth": 9}), "damaged"),
        (lambda line: json.dumps(json.loads(line) | {"given": {}}), "given.prior"),
        (lambda line: json.dumps(json.loads(line) | {"version": 2}), "newer epcaw-sim"),
    ],
)
def test_a_damaged_file_of_questions_is_refused(command, paper, tmp_path, change, message):
    (tmp_path / "q.jsonl").write_text(change(json.dumps(paper[1][0])))
    done = command("grade", tmp_path / "q.jsonl", FORMATS / "answers-v1.jsonl")
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_files_of_the_first_version_are_graded_with_nothing_compiled(tmp_path):
    files = [str(FORMATS / f"{name}-v1.jsonl") for name in ("questions", "answers")]
    words = [sys.executable, "-m", "epcaw_sim", "grade", *files, "--json"]
    environment = os.environ | {"EPCAW_CACHE": str(tmp_path)}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    assert (done.stderr, list(tmp_path.iterdir())) == ("", [])
    assert (json.loads(done.stdout)["questions"], json.loads(done.stdout)["answered"]) == (5, 5)
