import pickle
from dataclasses import replace

import pytest

import epcaw_sim
from epcaw_sim.cli.options import start_episode
from epcaw_sim.core.decision import Vote
from epcaw_sim.replay.writer import run_logged

SHORT = {"steps": 30}


def play_at_random(env, seed, steps=None):
    """Returns robot_0's Brier score at each step."""
    observations, infos = env.reset(seed=seed)
    briers = [infos["robot_0"]["brier"]]
    while env.agents and len(briers) - 1 != steps:
        masks = {agent: observations[agent]["action_mask"] for agent in env.agents}
        actions = {agent: env.action_space(agent).sample(mask) for agent, mask in masks.items()}
        observations, *_, infos = env.step(actions)
        briers.append(infos["robot_0"]["brier"])
    return briers


def test_any_policy_is_recorded_an_episode_to_a_file(tmp_path, command):
    env = epcaw_sim.parallel_env("tiny", overrides=SHORT)
    env = epcaw_sim.record(env, tmp_path / "{episode}-{seed}.gz", name="dice")
    for episode, seed in enumerate((7, 9)):
        briers = play_at_random(env, seed)
        replay = epcaw_sim.load_replay(log := tmp_path / f"{episode}-{seed}.gz")
        assert replay.summary == {**env.summary(), "team": "dice"}
        assert [frame.scores["brier"][0, 0] for frame in replay] == pytest.approx(briers)
        assert command("replay", log, "--verify").code == 0


def test_a_team_in_a_recorded_environment_leaves_the_log_that_run_does(tmp_path, logged):
    env = epcaw_sim.record(epcaw_sim.parallel_env("red-item"), tmp_path / "a.gz")
    team = epcaw_sim.make_team("epcaw")
    env.reset(seed=0)
    while env.agents:
        env.step(env.actions_from(team))
    assert (tmp_path / "a.gz").read_bytes() == logged("red-item", "epcaw").read_bytes()


def test_an_aec_environment_is_recorded(tmp_path):
    env = epcaw_sim.record(epcaw_sim.env("tiny", overrides=SHORT), tmp_path / "a.gz")
    env.reset(seed=1)
    for _ in env.agent_iter():
        env.step(None if env.last()[3] else 2)
    assert epcaw_sim.load_replay(tmp_path / "a.gz")[30].robots["action"].tolist() == [2, 2]


@pytest.mark.parametrize("end", [lambda env: env.close(), lambda env: env.reset()])
def test_an_episode_that_is_left_early_keeps_every_step(tmp_path, end):
    env = epcaw_sim.record(epcaw_sim.parallel_env("tiny"), tmp_path / "a.gz")
    play_at_random(env, 0, steps=13)
    end(env)
    with pytest.warns(UserWarning, match="step 13 of 200"):
        assert epcaw_sim.load_replay(tmp_path / "a.gz").summary["steps"] == 13


def test_a_copy_of_a_recorded_environment_leaves_the_log_alone(tmp_path):
    env = epcaw_sim.record(epcaw_sim.parallel_env("tiny", overrides=SHORT), tmp_path / "a.gz")
    play_at_random(env, 0)
    before = (tmp_path / "a.gz").read_bytes()
    play_at_random(pickle.loads(pickle.dumps(env.unwrapped)), 1)
    assert (tmp_path / "a.gz").read_bytes() == before


def test_record_refuses_a_bad_path_or_a_foreign_environment_at_once(tmp_path):
    with pytest.raises(epcaw_sim.InputError, match="can't be written"):
        epcaw_sim.record(epcaw_sim.parallel_env("tiny"), tmp_path / "none" / "a.gz")
    with pytest.raises(epcaw_sim.InputError, match="parallel_env"):
        epcaw_sim.record(object(), tmp_path / "a.gz")


def test_a_run_that_is_refused_leaves_an_older_log_as_it_was(tmp_path, command):
    (log := tmp_path / "a.gz").write_text("older")
    assert command("run", "tiny", "--team", "nobody", "--log", log).code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_a_vote_that_could_not_be_drawn_is_refused_and_the_steps_before_it_are_kept(tmp_path):
    simulation, team = start_episode("tiny", "solo", 0, None)
    decide, vote = team.decide, Vote(0, (0,), (), (), (), (), winner=3)
    team.decide = lambda views: replace(decide(views), votes=[vote] * (views.step == 9))
    with pytest.raises(epcaw_sim.InputError, match="vote on order 0"):
        run_logged(simulation, team, tmp_path / "a.gz")
    with pytest.warns(UserWarning, match="step 9"):
        assert epcaw_sim.load_replay(tmp_path / "a.gz")[-1].step == 9
