import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim.core.decision import Call, Decision
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.errors import InputError
from epcaw_sim.replay.writer import run_logged
from tests.support import finish, red, staged, started

FORMATS = Path(__file__).parents[1] / "formats"
SAID = (Assumption(0, 0, 0.9), Assumption(0, 1, 0.25))
CALLS = (
    Call(0, "planner", "propose", "Where?", "{", 10, 1, "retried", "not JSON"),
    Call(0, "planner", "propose", "Where?", "There.", 10, 5, statements=SAID),
    Call(1, "planner", "propose", "Where?", "", 7, 0, "invalid", "empty"),
    Call(1, "planner", "propose", "Where?", status="capped"),
)


class Caller:
    control = "cells"

    def reset(self, briefing, seed):
        self.waits = [0] * briefing.robots

    def decide(self, views):
        return Decision(self.waits, calls=CALLS if views.step == 2 else ())


def test_statements_are_scored_against_the_truth_and_the_posterior_of_their_step():
    simulation = started("tiny", 3)
    waits = [0] * simulation.scenario.robots
    posterior, truth = simulation.posterior("stock")[0, :2], simulation.truth("stock")[0]
    stated, correct = np.array([0.9, 0.25]), np.arange(2) == truth
    simulation.step(Decision(waits, calls=CALLS))
    expected = {
        "statements": 2,
        "statement_brier": np.mean((stated - correct) ** 2),
        "statement_gap": np.mean((stated - posterior) ** 2),
        "statement_posterior_brier": np.mean((posterior - correct) ** 2),
        "statement_excess": np.mean(stated - posterior),
        "model_calls": 3,
        "prompt_tokens": 27,
        "reply_tokens": 6,
        "invalid_replies": 1,
        "capped_calls": 1,
    }
    assert {name: simulation.summary("")[name] for name in expected} == pytest.approx(expected)
    simulation.reset(3)
    assert simulation.summary("")["model_calls"] == simulation.summary("")["statements"] == 0


def test_a_plan_that_came_of_calls_is_not_scored_twice():
    for calls, count in ((CALLS, 2), ((), 1)):
        simulation = staged([[1, 1], [2, 2]], red())
        simulation.step(Decision([0, 0], [Plan(0, 0, 0, 0, 0.5, SAID[:1])], calls=calls))
        assert simulation.summary("")["statements"] == count


def test_a_team_that_plans_from_the_posterior_has_no_gap_and_solo_has_one():
    gaps = {}
    for team in ("central", "solo"):
        simulation = started("tiny", 1)
        finish(simulation, team)
        gaps[team] = simulation.summary("")["statement_gap"]
    assert gaps["central"] < 1e-9 < 1e-3 < gaps["solo"]


@pytest.mark.parametrize(
    "change",
    [
        {"robot": 99},
        {"reply": None},
        {"status": "fine"},
        {"reply_tokens": -1},
        {"statements": (Assumption(10**6, 0, 0.5),)},
        {"statements": (Assumption(0, 0, float("nan")),)},
    ],
)
def test_a_call_that_is_not_valid_is_refused_and_changes_nothing(change):
    simulation = started("tiny")
    before, calls = simulation.summary(""), [CALLS[1], replace(CALLS[1], **change)]
    with pytest.raises(InputError):
        simulation.step(Decision([0] * simulation.scenario.robots, calls=calls))
    assert simulation.summary("") == before


def test_a_log_holds_each_call_and_verifies(command, tmp_path):
    summary = run_logged(started("tiny", steps=5), Caller(), tmp_path / "log.gz")
    assert json.loads(command("replay", tmp_path / "log.gz", "--json").out) == summary
    assert command("replay", tmp_path / "log.gz", "--verify").code == 0
    replay = epcaw_sim.load_replay(tmp_path / "log.gz")
    assert replay.table("calls")["reply"] == [call.reply for call in CALLS]
    said = replay.table("statements")
    gap = np.mean((np.array(said["stated"]) - said["posterior"]) ** 2)
    assert gap == pytest.approx(summary["statement_gap"], abs=0.05)


def test_a_log_of_version_1_with_calls_still_reads():
    replay = epcaw_sim.load_replay(FORMATS / "log-v1-calls.jsonl.gz")
    assert replay.table("calls")["status"] == ["retried", "valid", "invalid", "capped"]
    assert replay.table("statements")["stated"] == [0.9, 0.25]
