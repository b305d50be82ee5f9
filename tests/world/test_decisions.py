"""A decision means the same in any container, and a bad one is refused in words."""

import json
import sys

import numpy as np
import pytest

from epcaw_sim import Assumption, BeliefModel, Decision, InputError, Plan, load_replay
from epcaw_sim.replay.writer import run_logged
from tests.support import WAIT, red, staged

CONTAINERS = [tuple, set, iter, np.array, lambda given: dict.fromkeys(given).keys()]


class Scripted:
    control = "cells"

    def __init__(self, *decisions):
        self.decisions = decisions

    def reset(self, briefing, seed):
        pass

    def decide(self, views):
        made = self.decisions[views.step]() if views.step < len(self.decisions) else None
        return made or Decision([WAIT, WAIT])


def logged(path, container):
    plan = Plan(0, 0, 0, 0, np.float32(0.5), container([Assumption(0, 0, np.array(0.25))]))
    team = Scripted(
        lambda: Decision(iter([WAIT] * 2), plans=container([plan]), rules={0: container(["a"])}),
        lambda: Decision([WAIT] * 2, dropped=container([0])),
        lambda: Decision([WAIT] * 2, refused=container([0]), confidence=iter([0.5, 0.5])),
        lambda: Decision([WAIT] * 2, models={np.int64(0): BeliefModel(ignored=container([1]))}),
    )
    simulation = staged([[1, 1], [2, 2]], red() | {"steps": 5})
    summary = run_logged(simulation, team, path)
    assert (summary["plans"], summary["refusals"]) == (1, 1)
    assert simulation.state.minds.models[0, 0]["ignored"][0] == 0b10
    return path.read_bytes()


@pytest.mark.parametrize("container", CONTAINERS)
def test_any_iterable_gives_the_log_that_a_list_gives(tmp_path, container, command):
    assert logged(tmp_path / "a.gz", container) == logged(tmp_path / "b.gz", list)
    assert command("replay", tmp_path / "a.gz", "--verify").code == 0


@pytest.mark.parametrize(
    "bad",
    [
        lambda: {"plans": None},
        lambda: {"plans": Plan(0, 0, 0, 0, 0.5)},
        lambda: {"plans": [(0, 0, 0, 0, 0.5)]},
        lambda: {"plans": [Plan(0, 0, 0, 0, None)]},
        lambda: {"plans": [Plan(0, 0, 0, 0, [0.5])]},
        lambda: {"plans": [Plan(0, 0, 0, 0, 0.5, None)]},
        lambda: {"plans": [Plan(0, 0, 0, 0, 0.5, [(0, 0, 0.5)])]},
        lambda: {"plans": [Plan(0, 0, 0, 0, 0.5, [Assumption(0, 0, "likely")])]},
        lambda: {"plans": [Plan(0, 0, 0, 0, 0.5, charger=-1.0)]},
        lambda: {"dropped": 0},
        lambda: {"dropped": np.array([True, False])},
        lambda: {"refused": None},
        lambda: {"models": [BeliefModel()]},
        lambda: {"models": {0: {"recall": 0.5}}},
        lambda: {"models": {0: BeliefModel(drift=0.1)}},
        lambda: {"models": {0: BeliefModel(drift={"stock": "fast"})}},
        lambda: {"models": {0: BeliefModel(record_error={"stock": [0.1, 0.2]})}},
        lambda: {"models": {0: BeliefModel(tip_accuracy="high")}},
        lambda: {"models": {0: BeliefModel(ignored=1)}},
        lambda: {"beliefs": np.ones((2, 2, 3)) / 3},
        lambda: {"beliefs": {"stock": [[1], [1, 2]]}},
        lambda: {"confidence": ["sure", "unsure"]},
        lambda: {"rules": {2: ["x"]}},
        lambda: {"rules": {0: "one rule"}},
        lambda: {"rules": {0: [3]}},
        lambda: {"calls": [None]},
    ],
)
def test_a_bad_decision_is_refused_at_its_step_and_the_log_up_to_it_reads(tmp_path, bad):
    team = Scripted(lambda: None, lambda: Decision([WAIT] * 2, **bad()))
    with pytest.raises(InputError):
        run_logged(staged([[1, 1], [2, 2]], red()), team, tmp_path / "a.gz")
    with pytest.warns(UserWarning, match="ends at step 1"):
        load_replay(tmp_path / "a.gz")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda radio: radio.share(0, [1, 2]),
        lambda radio: radio.tell(0.5, 9, [[1]], [1]),
        lambda radio: radio.tell([0, 1], 9, [[1]] * 3, [1]),
        lambda radio: radio.inbox(2),
    ],
)
def test_misuse_of_the_radio_is_refused(misuse):
    with pytest.raises(InputError):
        misuse(staged([[1, 1], [2, 2]]).views().radio)


@pytest.mark.parametrize(
    "where", ["", "def __init__(self):", "def reset(self, *_):", "def decide(self, _):"]
)
def test_a_team_that_calls_exit_does_not_pass_for_one_that_finished(
    where, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "quitter", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    members = [
        "control = 'cells'",
        "reset = decide = lambda *_: None",
        f"{where} sys.exit()".strip(),
    ]
    (tmp_path / "quitter.py").write_text("\n    ".join(["import sys\nclass Team:", *members]))
    done = command("run", "tiny", "--team", "quitter:Team", "--json")
    sys.modules.pop("quitter", None)
    assert (done.code, done.out) == (2, "") and "called sys.exit" in done.err


def test_a_scenario_in_which_no_order_is_due_gets_a_warning_and_a_success_of_0(command):
    done = command("run", "logistics", "--set", "steps=20", "--json")
    assert "no order can be scored" in done.err and json.loads(done.out)["success"] == 0
    assert "n/a" in command("run", "logistics", "--set", "steps=20").out.splitlines()[1]
