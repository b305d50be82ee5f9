import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import epcaw_sim
from epcaw_sim import Choice, InputError
from epcaw_sim.teams.load import needs_model, shipped_teams
from tests.support import everything

BUSY = {"steps": 40, "orders.rate": 1, "robots.count": 4}
FACES = [{}, {"control": "plans"}, {"radio.actions": True, "observation.image": True}]


def allowed(masks, chance):
    return (masks + chance.random(masks.shape)).argmax(axis=-1)


def step_alike(vector, singles, actions):
    """Step a batch and its worlds' own environments, which must agree on rewards and endings."""
    batched, _, _, truncated, infos = vector.step(actions)
    results = []
    for index, env in enumerate(singles):
        chosen = dict(zip(env.possible_agents, actions[index], strict=True))
        results.append(env.step(chosen) if env.agents else env.reset())
        rewards = list(results[index][1].values()) if len(results[index]) == 5 else [0] * 4
        assert infos["rewards"][index].tolist() == rewards
        assert truncated[index] == (not env.agents)
    return batched, infos, results


@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize("keys", FACES)
def test_each_world_matches_the_pettingzoo_environment_across_an_autoreset(keys, threads):
    vector, chance = epcaw_sim.vector_env("tiny", 5, BUSY | keys, threads), np.random.default_rng(0)
    singles = [epcaw_sim.parallel_env("tiny", overrides=BUSY | keys) for _ in range(5)]
    batched, infos = vector.reset(seed=10)
    results = [env.reset(seed=10 + index) for index, env in enumerate(singles)]
    for _ in range(95):
        assert vector.observation_space.contains(batched)
        for index, (env, (seen, *_, info)) in enumerate(zip(singles, results, strict=True)):
            for robot, agent in enumerate(env.possible_agents):
                assert all(
                    (batched[key][index, robot] == seen[agent][key]).all() for key in batched
                )
                assert all(infos[key][index, robot] == info[agent][key] for key in info[agent])
            assert (vector.truth()[index] == env.truth()).all()
            assert (vector.posterior()[index] == env.posterior()).all()
            assert (vector.beliefs()[index] == env.beliefs()).all()
            assert (vector.state()[index] == env.state()).all()
            if env.summary()["steps"]:  # until then, a team might yet be put to work
                assert vector.summaries()[index].items() <= env.summary().items()
        actions = allowed(batched["action_mask"], chance)
        batched, infos, results = step_alike(vector, singles, actions)
    assert len({summary["seed"] for summary in vector.summaries()}) == 5
    vector.close()


def test_observations_are_safe_to_keep_even_through_a_slice():
    env = epcaw_sim.vector_env("tiny", 2)
    kept = [env.reset(seed=0)[0]["observation"][1, 0]]
    copies = [kept[0].copy()]
    for _ in range(10):
        kept.append(env.step(env.action_space.sample())[0]["observation"][1, 0])
        copies.append(kept[-1].copy())
    assert np.array_equal(kept, copies)


def test_a_pickled_copy_goes_on_alike():
    env = epcaw_sim.vector_env("tiny", 4, {"control": "plans"}, threads=2)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(20):
        actions = env.action_space.sample()
        assert (env.step(actions)[0]["observation"] == twin.step(actions)[0]["observation"]).all()


def test_gymnasium_records_episode_statistics():
    env = RecordEpisodeStatistics(epcaw_sim.vector_env("tiny", 3, BUSY | {"reward.missed": -1}))
    assert env.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    env.reset(seed=0)
    results = [env.step(env.action_space.sample()) for _ in range(40)]
    episode = results[-1][4]["episode"]
    assert episode["l"].tolist() == [40] * 3
    assert episode["r"] == pytest.approx(sum(result[1] for result in results))
    assert (episode["r"] < 0).all()


@pytest.mark.parametrize("actions", [np.full((2, 2), 7), np.zeros((2, 3), int), np.zeros((2, 2))])
def test_bad_vector_actions_are_refused_and_change_nothing(actions):
    env = epcaw_sim.vector_env("tiny", 2)
    env.reset(seed=0)
    before = everything(env._batch.state)
    with pytest.raises(InputError):
        env.step(actions)
    assert everything(env._batch.state) == before


@pytest.mark.parametrize("worlds", [0, 10**9, 2.5])
def test_a_batch_past_the_limit_is_refused(worlds):
    with pytest.raises(InputError, match="num_envs"):
        epcaw_sim.vector_env("logistics", worlds)


def test_stated_beliefs_are_scored_and_rewarded_in_every_world():
    env = epcaw_sim.vector_env("tiny", 2, {"reward.belief": 0.5})
    env.reset(seed=0)
    stated = np.full((2, 2, 4, 3), 1 / 3)
    stated[1] = np.eye(3)[env.truth()[1]]
    env.declare(beliefs={"stock": stated})
    _, rewards, *_, infos = env.step(np.zeros((2, 2), int))
    assert infos["brier"] == pytest.approx(np.array([[2 / 3] * 2, [0] * 2]))
    assert rewards == pytest.approx([-1 / 3, 0])


@pytest.mark.parametrize("keys", FACES)
def test_gymnasiums_check_env_passes(keys):
    check_env(gymnasium.make("epcaw/tiny-v0", overrides=keys).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("control", ["cells", "plans"])
@pytest.mark.parametrize("team", [team for team in shipped_teams() if not needs_model(team)])
def test_any_shipped_team_works_round_a_learner_that_does_nothing(team, control):
    keys = {"steps": 250, "control": control}
    if control == "cells" and epcaw_sim.make_team(team).control == "plans":
        with pytest.raises(InputError, match="plans"):
            gymnasium.make("epcaw/logistics-v0", team=team, overrides=keys)
        return
    env = gymnasium.make("epcaw/logistics-v0", team=team, overrides=keys)
    env.reset(seed=1)
    assert sum(env.step(0)[1] for _ in range(250)) == 0
    summary = env.unwrapped.summary()
    if team in ("text-first", "text-random"):  # which only guess, and may never be right
        assert summary["plans"] > 0
    else:
        assert (summary["on_time"] > 0) == (team != "random")


def test_a_learner_under_plans_control_delivers_among_scripted_teammates():
    env = gymnasium.make("epcaw/logistics-v0", team="epcaw", overrides={"control": "plans"})
    env.reset(seed=0)
    earned, truncated = 0, False
    while not truncated:
        offered = env.unwrapped.action_masks()[Choice.PLAN]
        _, reward, _, truncated, _ = env.step(Choice.PLAN if offered else Choice.CHARGE)
        earned += reward
    assert earned >= 2
