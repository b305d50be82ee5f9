import json
import re
from collections import Counter

import numpy as np
import pytest

from epcaw_sim.exam.kinds import KINDS, drafts_of
from epcaw_sim.exam.patrols import Patrols
from epcaw_sim.exam.setting import set_questions
from epcaw_sim.exam.sitting import read_reply
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.text.inference import RatedClue, infer
from tests.exam import reference

ODD = {
    "tiny": {"robots.count": 1},
    "red-item": {},
    "hard": {"stock.tampering": 1, "shift.at": 0.01, "bias.strength": 0.5},
    "stockroom": {
        "stock.drift": 0,
        "stock.record_error": 0,
        "robots.recall": 1,
        "stock.missing": 0,
    },
    "logistics": {"inventory.file": "hardware.csv", "control": "plans"},
}


def exam(scenario="stockroom", count=10, seed=0, rates="stated", **keys):
    return list(set_questions([load_scenario(scenario, keys)], count, seed, rates))


@pytest.mark.parametrize("scenario", ODD)
def test_any_scenario_gives_all_five_kinds_whose_answers_follow_from_given(scenario):
    questions = exam(scenario, **ODD[scenario])
    assert Counter(each.kind for each in questions) == dict.fromkeys(KINDS, 2)
    for each in questions:
        assert np.abs(np.subtract(reference.answer(each.given), each.answer)).max() < 1e-9
        assert each.answer[each.truth] > 0
        unread = {"now": 0, "facts": [fact | {"readings": []} for fact in each.given["facts"]]}
        assert each.given["prior"] == pytest.approx(reference.answer(unread))


def test_the_prompt_shows_every_number_that_the_answer_rests_on():
    for each in exam("hard", 15, **{"scanners.broken": 0.5}):
        shown = set(map(float, re.findall(r"-?\d+(?:\.\d+)?", each.prompt)))
        products = {a * b for a in shown for b in shown}  # a broken scanner's recall is one
        assert each.given["now"] in shown
        for fact in each.given["facts"]:
            assert {fact["prior"][-1], *fact["hazard"]} - {0} <= shown
            for reading in fact["readings"]:
                assert reading["step"] in shown
                assert reading["rate"] in {1, *shown, *products}


def test_answers_are_calibrated_against_the_truth_in_every_kind():
    """The truth's chance, less what the answer expects of it, has mean 0 only if that is so."""
    questions = exam("stockroom", 500, **{"stock.products": 16, "stock.count_every": 4})
    for kind in KINDS:
        own = [each for each in questions if each.kind == kind]
        assert abs(_surprise([(each.answer, each.truth) for each in own])) < 3
    stale = [(reference.answer(each.given, ages=False), each.truth) for each in questions]
    assert _surprise(stale) < -10


def _surprise(pairs):
    """In standard errors."""
    errors = [said[truth] - np.dot(said, said) for said, truth in pairs]
    return np.mean(errors) / (np.std(errors) / np.sqrt(len(errors)))


def test_the_choice_of_questions_reads_no_truth():
    patrol = Patrols(load_scenario("stockroom"), 0.5).play(np.random.default_rng(0))
    chosen = []
    for truth in (patrol.truth.copy(), np.zeros_like(patrol.truth)):
        patrol.truth[:] = truth
        drafts = (drafts_of(kind, patrol, np.random.default_rng(1)) for kind in KINDS)
        chosen.append([(draft.shown, draft.needs, apt) for each in drafts for draft, apt in each])
    assert chosen[0] == chosen[1]


def test_where_and_when_a_patrol_scans_doesnt_depend_on_the_stock():
    def scans(**keys):
        patrol = Patrols(load_scenario("stockroom", keys)).play(np.random.default_rng(3))
        clues = patrol.journal.clues(0)
        assert (patrol.truth[:6] >= 0).all()  # nothing was picked
        return [
            (clue.step, clue.robot, clue.value) for clue in clues if clue.robot >= 0
        ], patrol.truth

    (usual, truth), (other, other_truth) = (
        scans(),
        scans(**{"stock.drift": 0, "stock.missing": 0.5}),
    )
    assert usual == other
    assert len(usual) > 5
    assert (truth != other_truth).any()


def test_with_all_the_evidence_the_exams_filter_is_the_trackers():
    patrols = Patrols(load_scenario("stockroom"), 0.5)
    patrol, rates = patrols.play(np.random.default_rng(2)), {"counted": 0.15, "tipped": 0.5}
    stock = patrol.rates.kinds[0]
    for item, expected in enumerate(patrols._simulation.posterior("stock")):
        clues = [RatedClue(*c[:3], rates.get(c.type, 0.9)) for c in patrol.journal.clues(item)]
        assert infer(stock.prior, stock.hazard, clues, patrol.now) == pytest.approx(
            expected, abs=1e-3
        )


def test_an_exam_is_fixed_by_its_seed_and_hiding_rates_changes_only_its_words():
    stated, hidden = exam(count=12), exam(rates="hidden")
    assert exam() == stated[:10]
    assert not {each.id for each in stated} & {each.id for each in (*hidden, *exam(seed=1))}
    assert [each.given for each in hidden] == [each.given for each in stated[:10]]
    assert not [each for each in hidden if re.search(r"\d\.\d", each.prompt)]


def test_a_completion_is_the_exact_answer_as_a_model_should_write_it(tmp_path):
    zones = 'zone _a"b: x 0-1, y 0-2\nzone <model_c\\>: x 2-4, y 0-2'
    floor = f"epcaw-map 1\n{zones}\ngrid\nR...R\n.....\n..D..\n"
    (tmp_path / "odd.map").write_text(floor)
    for each in exam(tmp_path / "odd.map", **{"stock.products": 2, "robots.count": 2}):
        assert sum(json.loads(each.completion).values()) == 100
        assert read_reply(each.completion, each.options) == pytest.approx(each.answer, abs=0.01)
        assert "<" not in each.prompt


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--count", 0), "from 1 to 100,000"),
        (("--count", 10**9), "from 1 to 100,000"),
        (("--count", 5, "--seed", -1), "no seed"),
        (("nowhere", "--count", 5), "nowhere"),
        (("--count", 5, "--set", "stock.drfit=1"), "drift"),
    ],
)
def test_bad_arguments_are_refused_and_write_nothing(command, tmp_path, words, message):
    done = command("questions", *words, "--out", tmp_path / "q.jsonl")
    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert message in done.err


def test_only_a_file_of_questions_is_replaced(command, tmp_path):
    out = tmp_path / "q.jsonl"
    assert [command("questions", "--count", 1, "--out", out).code for _ in range(2)] == [0, 0]
    out.write_text('{"id": "1", "probabilities": [1, 0]}')
    assert "won't be replaced" in command("questions", "--count", 1, "--out", out).err


@pytest.mark.parametrize(
    "reply",
    [
        '{"yes": 87.5, "no": 12.5}',
        '{"no": 0.125, "yes": 0.875}',
        r'P = \frac{7}{8}, not {"yes": 50, "no": 50}. So: ```{"yes": 87.5, "no": 12.5}``` {ok}',
    ],
)
def test_a_reply_may_have_decimals_and_show_its_working(reply):
    assert read_reply(reply, ["yes", "no"]).tolist() == [0.875, 0.125]
