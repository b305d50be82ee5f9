import json

import numpy as np
import pandas
import pytest

import epcaw_sim
from epcaw_sim import InputError, load_replay, make_team
from tests.release.conftest import RELEASES
from tests.support import everything

SHORT = {"steps": 220}


def play(env, team):
    while env.agents:
        env.step(env.unwrapped.actions_from(team))
    return env.unwrapped.summary()


@pytest.fixture(scope="module")
def solo():
    return epcaw_sim.run("logistics", team="solo", seed=3, overrides=SHORT)


def test_run_gives_the_commands_summary_and_writes_only_if_asked(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replay = epcaw_sim.run("tiny", "epcaw", 4, {"steps": 90, "team.council.size": 2})
    assert not list(tmp_path.iterdir()) and len(replay) == 91 and "epcaw on tiny" in repr(replay)
    words = "run tiny --seed 4 --set steps=90 --set team.council.size=2 --json"
    assert replay.summary == json.loads(command(*words.split()).out)
    logged = epcaw_sim.run("tiny", "epcaw", 4, {"steps": 90, "team.council.size": 2}, "a.gz")
    assert logged[50] == load_replay("a.gz")[50] == replay[50]


def test_the_table_of_items_holds_what_the_environment_held(solo):
    table, env = pandas.DataFrame(solo.table("items")), solo.env_at(120)
    rows = table[table.step == 120]
    assert (
        len(rows) == 8 * (env.truth() >= 0).sum()
        and (env.truth()[rows["item"]] == rows.truth).all()
    )
    for column, exact in (
        ("belief", env.beliefs()[rows.robot, rows["item"], rows.truth]),
        ("posterior", env.posterior()[rows["item"], rows.truth]),
        ("confidence", env.beliefs().max(axis=2)[rows.robot, rows["item"]]),
    ):
        assert np.allclose(rows[column], np.where(exact < 0.045, 0, exact), atol=0.0051)


@pytest.mark.parametrize(
    ("scenario", "team", "keys"),
    [
        ("logistics", "epcaw", {"radio.delay": 1, "radio.loss": 0.1}),
        ("hard", "careful", {}),
        ("hard", "ppo", {}),
        ("logistics", "central", {}),
    ],
)
def test_a_fork_that_replays_the_logged_decisions_ends_with_the_logs_summary(scenario, team, keys):
    replay = epcaw_sim.run(scenario, team, 1, SHORT | keys)
    for step in (0, 150, 220):
        assert play(replay.env_at(step), replay.as_team()) == replay.summary


def test_a_fork_has_the_very_state_of_the_episode_that_was_logged(solo):
    env, team = epcaw_sim.parallel_env("logistics", overrides=SHORT), make_team("solo")
    env.reset(seed=3)
    for _ in range(150):
        observations = env.step(env.actions_from(team))[0]
    fork = solo.env_at(150)
    assert everything(fork._simulation.state.minds) == everything(env._simulation.state.minds)
    assert np.array_equal(fork.posterior(), env.posterior())
    seen, again = (each["robot_2"]["observation"] for each in (observations, fork.observations()))
    assert np.array_equal(seen, again)


def test_solo_and_then_epcaw_can_be_logged_verified_and_watched(solo, command, tmp_path):
    env = epcaw_sim.record(solo.env_at(150), log := tmp_path / "fork.jsonl.gz")
    summary, replay = play(env, make_team("epcaw")), load_replay(log)
    assert summary == replay.summary == epcaw_sim.run(solo.env_at(150), "epcaw").summary
    assert replay.header.team == "solo then epcaw"
    assert replay[150] == solo[150] and replay[150].tally["bits"] == 0 < summary["bits"]
    assert command("replay", log, "--verify", "--save", tmp_path / "a.png").code == 0
    assert solo.env_at(150, "rgb_array").render().ndim == 3


PLAYED = ("orders", "on_time", "plans", "plan_brier", "bits", "fixed_brier")


@pytest.mark.parametrize(
    ("first", "second"),
    [("solo", "ppo"), ("ppo", "epcaw-plus"), ("epcaw", "careful"), ("central", "gossip")],
)
def test_any_team_takes_over_from_any_and_carries_on_its_plans(first, second, command, tmp_path):
    before = epcaw_sim.run("logistics", first, 2, SHORT | {"orders.rate": 0.8})
    after = epcaw_sim.run(before.env_at(100), second, log=(log := tmp_path / "a.gz"))
    plans = pandas.DataFrame(after.table("plans"))
    assert plans[(plans.committed < 100) & (plans.step > 101)].success.any()
    assert plans[plans.committed > 100].success.any()
    assert command("replay", log, "--verify").code == 0
    again = play(after.env_at(160), after.as_team())
    # A log keeps stated beliefs only to a percent, so a fork scores the built-in ones.
    exact = PLAYED if after.summary["stated_share"] else after.summary
    assert {field: again[field] for field in exact} == {
        field: after.summary[field] for field in exact
    }


def test_a_team_takes_over_from_plain_actions_and_a_reset_restores_the_control():
    env = epcaw_sim.parallel_env("tiny")
    env.reset(seed=0)
    for _ in range(20):
        env.step(dict.fromkeys(env.agents, 0))
    summary = play(env, make_team("ppo"))
    assert summary["team"] == "policy then ppo" and summary["on_time"] > 3
    assert env.action_space("robot_0").n == 9
    env.reset(seed=0)
    assert env.action_space("robot_0").n == 7


def test_a_releases_log_forks_unless_a_corrected_rule_has_changed_its_world():
    logs = RELEASES[0] / "files" / "logs"
    replay = load_replay(logs / "council.jsonl.gz")
    assert play(replay.env_at(70), replay.as_team())["on_time"] == replay.summary["on_time"]
    with pytest.raises(
        InputError, match=r"0\.1\.0 wrote it, and since then records that are overdue"
    ):
        load_replay(logs / "overdue-counts.jsonl.gz").env_at(30)


def test_what_cannot_be_forked_is_refused(solo):
    with pytest.raises(InputError, match="no step 221"):
        solo.env_at(221)
    stepped = solo.env_at(5)
    stepped.step(dict.fromkeys(stepped.agents, 0))
    with pytest.raises(InputError, match="not been stepped"):
        epcaw_sim.run(stepped)
