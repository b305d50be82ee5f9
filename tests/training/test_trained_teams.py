import csv
import json
import pickle
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Choice, InputError, make_team
from epcaw_sim.experiments import report
from epcaw_sim.experiments.recipes import recipe_for
from epcaw_sim.files.shipped import shipped
from epcaw_sim.teams.weights import PolicyHeader, Weights, write_weights
from tests.support import finish, mean_of, started

PLANS = {"control": "plans"}
SHIPPED = ("ppo", "mappo")


def constant_policy(path, logits):
    """One that ignores what it reads."""
    about = {"timesteps": 0, "command": "hand", "run": ""}
    header = PolicyHeader(control="plans", inputs={"battery": 1}, actions=9, layers=1, **about)
    arrays = {"weight_0": np.zeros((9, 1)), "bias_0": np.array(logits, float)}
    write_weights(path, Weights(header, arrays))
    return path


def favouring(choice):
    return 50 * (np.arange(9) == choice)


@pytest.mark.parametrize(("team", "gain"), [("ppo", 0.05), ("mappo", 0.15)])
def test_a_shipped_policy_beats_solo(team, gain):
    seeds = range(4)
    solo = mean_of("success", "logistics", "solo", seeds)
    assert mean_of("success", "logistics", team, seeds, **PLANS) > solo + gain


@pytest.mark.parametrize("team", SHIPPED)
def test_a_shipped_team_gives_the_command_that_its_weights_record(team):
    text = (shipped("agents") / f"{team}.toml").read_text()
    command = make_team(team).weights.header.command.replace("=", " ")
    assert f"{command} --out agents/{tomllib.loads(text)['weights']}" in text


@pytest.mark.parametrize("team", SHIPPED)
def test_a_policy_plays_on_another_map_with_another_number_of_robots(team):
    assert mean_of("success", "tiny", team, range(4), **PLANS, **{"robots.count": 3}) > 0.8


def test_playing_a_policy_imports_no_torch():
    command = [sys.executable, "-X", "importtime", "-m", "epcaw_sim", "run", "tiny", "--json"]
    done = subprocess.run([*command, "--team", "mappo"], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["on_time"] > 0
    assert "teams.weights" in done.stderr and "torch" not in done.stderr


def test_actions_are_drawn_from_the_softmax_of_those_allowed_unless_greedy(tmp_path):
    logits = favouring(Choice.REFUSE) + np.log(3) * (np.arange(9) == Choice.VERIFY)
    path, simulation = constant_policy(tmp_path / "p", logits), started(**PLANS)
    views = simulation.views()
    idle = views.masks[:, Choice.VERIFY] * (views.masks.sum(axis=1) == 2) == 1
    assert idle.any()
    for greedy, share in ((False, 0.75), (True, 1)):
        team = make_team(path, {"greedy": greedy})
        team._fit(simulation), team.reset(simulation.briefing, 0)
        actions = np.array([team.decide(views).actions for _ in range(500)])
        assert views.masks[np.arange(8), actions].all()
        assert np.mean(actions[:, idle] == Choice.VERIFY) == pytest.approx(share, abs=0.04)


def test_a_team_file_finds_its_weights_beside_itself(tmp_path):
    constant_policy(tmp_path / "w.npz", favouring(Choice.REFUSE))
    (tmp_path / "t.toml").write_text('extends = "ppo"\nweights = "w.npz"')
    finish(simulation := started("tiny", **PLANS), make_team(tmp_path / "t.toml"))
    assert simulation.summary("")["on_time"] == 0
    (tmp_path / "t.toml").write_text('kind = "trained"')
    with pytest.raises(InputError, match="needs `weights`"):
        make_team(tmp_path / "t.toml")


def test_run_and_watch_take_their_control_from_the_team_and_the_log_replays(epcaw):
    words = "tiny --team ppo --set steps=60"
    code, out, _ = epcaw(f"run {words} --json --log a.jsonl.gz")
    finish(simulation := started("tiny", steps=60, **PLANS), "ppo")
    assert (code, json.loads(out)) == (0, simulation.summary("ppo"))
    assert epcaw("replay a.jsonl.gz --verify")[0] == 0
    assert epcaw(f"watch {words} --save a.png")[0] == 0


def test_eval_pairs_teams_of_both_controls_and_tells_policies_apart(epcaw, monkeypatch):
    monkeypatch.setattr(report, "_save_figures", lambda *_: {})
    for name, choice in (("keen", Choice.PLAN), ("lazy", Choice.REFUSE)):
        constant_policy(Path(f"{name}.npz"), favouring(choice))
        Path(f"{name}.toml").write_text(f'kind = "trained"\nweights = "{name}.npz"')
    command = "eval tiny --teams solo,keen.toml,lazy.npz --episodes 2 --jobs 1 --out o"
    code, _, err = epcaw(command)
    assert code == 0, err
    rows = list(csv.DictReader(Path("o/episodes.csv").read_text().splitlines()))
    assert len({(row["seed"], row["orders"]) for row in rows}) == 2
    assert {row["team"] for row in rows if row["on_time"] != "0"} == {"solo", "keen"}
    constant_policy(Path("keen.npz"), favouring(Choice.ASK))
    assert epcaw(command)[0] == 2  # its rows are not resumed as the retrained policy's


def test_a_policy_travels_to_a_worker_without_its_file(tmp_path):
    recipe = recipe_for(path := constant_policy(tmp_path / "p", favouring(Choice.PLAN)), {})
    path.unlink()
    finish(simulation := started("tiny", **PLANS), pickle.loads(pickle.dumps(recipe)).make())
    assert simulation.summary("")["on_time"] > 0


def test_a_policy_can_be_the_single_robots_teammates():
    import gymnasium

    env = gymnasium.make("epcaw/tiny-v0", team="ppo")
    env.reset(seed=0)
    while not env.step(Choice.CONTINUE)[3]:
        pass
    assert env.unwrapped.summary()["on_time"] > 0


@pytest.mark.parametrize("start", ["run --team ppo", "eval --teams ppo --episodes 2 --out o"])
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--set control=cells", "needs control = 'plans'"),
        ("mine.toml", "needs control = 'plans'"),
        ("--set observation.candidates=2", "36 numbers of 'offers', and the scenario has 18"),
        ("--set observation.candidates=5", "9 actions, and the scenario has 10"),
    ],
)
def test_a_policy_that_does_not_fit_gets_one_message(epcaw, start, words, complaint):
    Path("mine.toml").write_text('extends = "tiny"\ncontrol = "cells"')
    code, out, err = epcaw(f"{start} {words}")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert complaint in err and not Path("o").exists()


def test_the_pettingzoo_environment_refuses_a_policy_that_does_not_fit():
    env = epcaw_sim.parallel_env("tiny", overrides=PLANS | {"observation.candidates": 2})
    env.reset(seed=0)
    with pytest.raises(InputError, match="doesn't fit tiny"):
        env.actions_from(make_team("ppo"))
