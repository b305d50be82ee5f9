import gymnasium
import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Action, Choice, InputError

OWN = {"tracker.own": True, "steps": 30}


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_every_face_and_the_log_give_the_same_own_posterior():
    parallel = epcaw_sim.record(epcaw_sim.parallel_env("tiny", overrides=OWN), "log.gz")
    turns = epcaw_sim.env("tiny", overrides=OWN)
    vector = epcaw_sim.vector_env("tiny", 2, overrides=OWN)
    for env in (parallel, turns, vector):
        env.reset(seed=5)
    for _ in range(OWN["steps"]):
        parallel.step(dict.fromkeys(parallel.agents, Action.SCAN))
        vector.step(np.full((2, 2), Action.SCAN))
        for _ in range(2):
            turns.step(Action.SCAN)
    own = parallel.own_posterior()
    assert not np.allclose(own, parallel.beliefs(), atol=0.02)
    assert not np.allclose(own, parallel.posterior(), atol=0.02)
    assert np.array_equal(own, turns.unwrapped.own_posterior())
    assert np.array_equal(own, vector.own_posterior()[0])
    assert vector.summaries()[0]["own_gap"] == parallel.summary()["own_gap"] > 0

    replay = epcaw_sim.load_replay("log.gz")
    logged = [replay[-1].own_posterior[:, fact.entries] for fact in replay.header.facts[:4]]
    assert np.stack(logged, axis=1) / 100 == pytest.approx(own, abs=0.05)


def test_one_robot_with_the_true_model_believes_its_own_posterior():
    env = gymnasium.make("epcaw/tiny-v0", team="solo", overrides={"bias.strength": 0})
    env.reset(seed=1)
    for _ in range(30):
        env.step(Action.SCAN)
    assert env.unwrapped.own_posterior() == pytest.approx(env.unwrapped.beliefs(), abs=1e-5)


def test_plain_actions_keep_no_own_posterior_unless_asked():
    env = epcaw_sim.parallel_env("tiny")
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, Action.WAIT))
    assert env.summary()["own_gap"] is env.summary()["fixed_brier"] is None
    with pytest.raises(InputError, match=r"tracker\.own"):
        env.own_posterior()


def test_each_assumption_is_logged_with_its_planners_own_posterior():
    env, team = epcaw_sim.parallel_env("tiny"), epcaw_sim.make_team("solo")
    env, history = epcaw_sim.record(env, "log.gz"), []
    env.reset(seed=2)
    while env.agents:
        history.append(env.own_posterior())
        env.step(env.actions_from(team))
    table = epcaw_sim.load_replay("log.gz").table("assumptions")
    names = ("step", "planner", "fact", "value", "own_posterior")
    rows = [row for row in zip(*(table[name] for name in names), strict=True) if row[2] < 4]
    assert len(rows) > 5
    for step, planner, item, zone, own in rows:
        assert own == pytest.approx(history[step - 1][planner, item, zone], abs=1e-5)


def piloted(declare, rank=0):
    env = epcaw_sim.parallel_env("logistics", overrides={"control": "plans", "steps": 250})
    observations, _ = env.reset(seed=0)
    while env.agents:
        declare(env)
        masks = {agent: seen["action_mask"][Choice.PLAN :] for agent, seen in observations.items()}
        offers = {agent: int(mask.sum()) for agent, mask in masks.items()}
        choices = {a: Choice.PLAN + min(rank, n - 1) if n else 0 for a, n in offers.items()}
        observations, *_ = env.step(choices)
    return env.summary()


def test_a_declared_confidence_is_the_probability_of_the_plan_that_is_chosen():
    sure, unsure = (piloted(lambda env, p=p: env.declare(confidence=[p] * 8)) for p in (1, 0))
    assert sure["overconfidence"] - unsure["overconfidence"] == pytest.approx(1)
    assert sure["plan_brier"] == pytest.approx(sure["overconfidence"])


def test_a_policy_that_takes_worse_offers_loses_more_to_misjudgement():
    best, worst = (piloted(lambda env: None, rank) for rank in (0, 3))
    assert worst["lost_to_misjudgement"] > best["lost_to_misjudgement"] + 0.05
    assert best["lost_to_missing_information"] > 0


def test_answers_given_with_a_pick_are_logged_and_verify(command):
    env = epcaw_sim.record(epcaw_sim.parallel_env("tiny", overrides={"tracker.own": True}), "a.gz")
    actions = epcaw_sim.run("tiny", "solo", seed=3)
    env.reset(seed=3)
    for step in range(1, len(actions)):
        env.declare(beliefs={"stock": env.own_posterior()})
        env.step(dict(zip(env.agents, actions[step].robots["action"].tolist(), strict=True)))
    summary = env.summary()
    assert summary["deliveries"] > 2 and summary["plans"] == 0
    assert summary["fixed_own_gap"] < 1e-9 < summary["fixed_brier"]
    assert command("replay", "a.gz", "--verify").code == 0


def test_a_team_that_takes_over_is_not_charged_for_the_questions_before_it():
    fork = epcaw_sim.run("tiny", "solo").env_at(100)
    assert epcaw_sim.run(fork, "central").summary["fixed_brier"] is None
    assert epcaw_sim.run(fork, "epcaw").summary["fixed_brier"] > 0


def test_a_reward_that_one_robot_could_not_earn_is_refused():
    with pytest.raises(InputError, match="can't state"):
        gymnasium.make("epcaw/tiny-v0", overrides=OWN | {"reward.belief": 1})


def test_a_fork_at_the_reset_takes_a_team_of_either_control():
    fork = epcaw_sim.run("tiny", "solo", overrides={"steps": 60}).env_at(0)
    fresh = epcaw_sim.run("tiny", "ppo", overrides={"steps": 60})
    assert epcaw_sim.run(fork, "ppo").summary == fresh.summary
