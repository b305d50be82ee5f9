import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from epcaw_sim import Assumption, Decision, InputError, Plan, calibration, make_team
from epcaw_sim.files.shipped import shipped
from epcaw_sim.teams.load import users_team
from epcaw_sim.teams.parts.remedies import gate
from epcaw_sim.teams.parts.remedies.calibrator import Example, fit, load_calibrator
from epcaw_sim.teams.parts.remedies.review import FEATURES
from tests.support import finish, red, staged, started

V1 = Path(__file__).parents[1] / "formats" / "calibrator-v1.json"


def totals(scenario="hard", team="solo", seeds=3, **remedies):
    """The summaries added up, and every verdict."""
    summaries, verdicts = [], []
    for seed in range(500, 500 + seeds):
        simulation = started(scenario, seed, steps=600)
        verdicts += finish(simulation, team, remedies=remedies)[1]
        summaries.append(simulation.summary(""))
    counts = [name for name, value in summaries[0].items() if type(value) is int]
    return {name: sum(summary[name] for summary in summaries) for name in counts}, verdicts


@pytest.fixture(scope="module")
def unaided():
    return totals(confidence="own")


def test_stating_confidence_changes_nothing_else_and_the_calibrator_s_is_the_best(unaided):
    scores = []
    for counts, verdicts in (unaided, totals(confidence="critic"), totals(confidence="calibrator")):
        assert [counts[key] for key in ("on_time", "plans")] == [
            unaided[0][key] for key in ("on_time", "plans")
        ]
        stated, outcomes = zip(*((v.probability, v.success) for v in verdicts), strict=True)
        scores.append(calibration.score(stated, outcomes))
    own, critic, fitted = scores
    assert own.ece > 0.25 > 0.08 > fitted.ece
    assert max(critic.brier, fitted.brier) < fitted.uncertainty < own.brier


def test_refusal_spares_steps_and_is_mostly_right():
    before, after = (totals("unfillable", refusal=on)[0] for on in (False, True))
    assert after["wasted_steps"] < 0.5 * before["wasted_steps"]
    assert after["right_refusals"] > 0.7 * after["refusals"]


@pytest.mark.parametrize(("patience", "refused_at"), [(3, 6), (7, 7)])
def test_a_robot_considers_refusing_when_its_patience_is_spent(patience, refused_at):
    """It could be on time until step 4, and its team never moves."""
    simulation = staged([[0, 1]], red(deadline=9) | {"stock.record_error": 0.1})
    keys = {"remedies": {"refusal": True, "patience": patience, "refuse_below": 0.01}}
    decisions, _ = finish(simulation, make_team(f"{__name__}:Idle", keys))
    assert [step for step, each in enumerate(decisions) if each.refused] == [refused_at]


class Idle:
    def reset(self, seed):
        pass

    def act(self, observation):
        return 0


def test_the_critic_catches_most_false_completions_and_success_does_not_fall(unaided):
    checked, _ = totals(critic=True)
    assert checked["false_completions"] < 0.5 * unaided[0]["false_completions"]
    assert checked["on_time"] >= unaided[0]["on_time"]


def test_the_critic_asks_and_checks_nothing_where_there_is_nothing_to_doubt():
    assert totals("logistics", seeds=1, critic=True) == totals("logistics", seeds=1)


@pytest.mark.parametrize("team", ["epcaw", "random", "ppo"])
def test_any_team_can_take_the_remedies(team):
    simulation = started(
        steps=300, control="plans" if team == "ppo" else "cells", **{"stock.missing": 0.5}
    )
    finish(simulation, team, remedies={"refusal": True, "ask": "gate", "confidence": "critic"})
    summary = simulation.summary("")
    assert summary["refusals"] > 0
    assert (
        (summary["questions"] > 0)
        == (summary["confidence_brier"] is not None)
        == (team != "random")
    )


def test_the_gate_spends_its_questions_on_the_plans_least_likely_to_succeed():
    news = {}
    for ask in ("gate", "random"):
        sums = 0
        for seed in range(3):
            simulation = started("hard", seed)
            finish(simulation, "solo", remedies={"ask": ask})
            sums += np.array([sum(each) for each in simulation.details()["question_bins"].values()])
        assert 54 <= sums[0] <= 60
        news[ask] = sums[1] / sums[0]
    assert news["gate"] > news["random"] + 0.15


@pytest.mark.parametrize(("questions", "expected"), [(0, 0), (20, 0.25), (40, 0.5), (900, 1)])
def test_the_threshold_is_where_the_curve_has_as_many_plans_as_there_are_questions(
    questions, expected
):
    keys = {"steps": 90, "orders.deadline": 10, "supervisor.questions": questions}
    even = load_calibrator("hard").model_copy(update={"plans": [0.05] * 20})
    assert gate.threshold(staged([[1, 1]], keys).views(), even) == pytest.approx(expected)


def test_the_fit_agrees_with_scikit_learn():
    chance = np.random.default_rng(0)
    features = chance.normal(size=(400, len(FEATURES)))
    outcomes = features[:, 1] - features[:, 4] + chance.logistic(size=400) > 0
    examples = [Example("plan", *row, True) for row in zip(features, outcomes, strict=True)]
    theirs = LogisticRegression(fit_intercept=False, tol=1e-9).fit(features, outcomes)
    ours = fit(examples, 100, "")
    predicted = [ours.predict("plan", row) for row in features]
    assert predicted == pytest.approx(theirs.predict_proba(features)[:, 1], abs=1e-3)
    assert ours.plans == pytest.approx(np.histogram(predicted, 20, (0, 1))[0] / 100)


def test_a_fitted_file_serves_a_team_file_beside_it(command, tmp_path):
    words = ("lookalikes", "--team", "solo", "--episodes", 3, "--out", tmp_path / "my c.json")
    floor = f"map.file={shipped('envs') / 'maps' / 'logistics.map'}"
    assert command("calibrate", *words, "--set", floor).code == 0
    assert load_calibrator(str(words[-1])).fitted_on.endswith("--set map.file=logistics.map")
    team = tmp_path / "team.toml"
    team.write_text('[remedies]\nconfidence = "calibrator"\ncalibrator = "my c.json"\n')
    fitted, plain = (
        json.loads(command("run", "lookalikes", "--team", each, "--seed", 9, "--json").out)
        for each in (team, "solo")
    )
    assert abs(fitted["overconfidence"]) < 0.1 < plain["overconfidence"]
    failed = command("calibrate", "tiny", "--team", "random", "--episodes", 1, "--out", words[-1])
    assert (failed.code, "nothing to fit" in failed.err) == (2, True)
    assert load_calibrator(str(words[-1]))


def test_a_calibrator_of_version_1_still_opens():
    features = np.ones(len(FEATURES))
    assert load_calibrator(str(V1)).predict("plan", features) == pytest.approx(0.7310586)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"format": "x"}, "not a calibrator"),
        ({"plans": [1]}, "plans"),
        ({"weights": {"plan": {"luck": 1}}}, "no feature 'luck'"),
        ({"weights": {"plan": {"own": float("nan")}}}, "weights"),
    ],
)
def test_a_calibrator_that_cannot_be_used_says_why(tmp_path, change, message):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(V1.read_text()) | change))
    with pytest.raises(InputError, match=message):
        make_team("solo", {"remedies.ask": "gate", "remedies.calibrator": tmp_path / "c.json"})
    with pytest.raises(InputError, match=r"no calibrator 'hrad'.*hard"):
        make_team("solo", {"remedies.ask": "gate", "remedies.calibrator": "hrad"})


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ([0], "must return a Decision"),
        (Decision([0], dropped=[99]), "no robot 99"),
        (Decision([0], [Plan(0, 0, 0, 0, 0.5, (Assumption(10**6, 0, 0.5),))]), "no fact"),
    ],
)
def test_a_bad_decision_gets_its_message_through_the_remedies(decision, message):
    wild = SimpleNamespace(control="cells", reset=lambda *_: None, decide=lambda views: decision)
    with pytest.raises(InputError, match=message):
        finish(staged([[0, 1]], red()), users_team(wild, "wild", {"Remedies.critic": True}))
