import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as official

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.scenario.load import shipped_scenarios
from tests.support import ROOM, everything, finish, started

SHORT = {"steps": 40}


def at_random(env, observations):
    return {
        agent: env.action_space(agent).sample(observations[agent]["action_mask"])
        for agent in env.agents
    }


@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@pytest.mark.parametrize("scenario", shipped_scenarios())
def test_pettingzoos_own_tests_pass(scenario):
    def aec(**more):
        return epcaw_sim.env(scenario, overrides=SHORT, **more)

    def parallel():
        return epcaw_sim.parallel_env(scenario, overrides=SHORT)

    official.api_test(aec(), num_cycles=60)
    official.parallel_api_test(parallel(), num_cycles=60)
    official.seed_test(aec, num_cycles=60)
    official.parallel_seed_test(parallel, num_cycles=60)
    official.state_test(aec(), parallel())


def test_pettingzoos_render_test_passes(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    official.render_test(lambda render_mode: epcaw_sim.env("tiny", render_mode))


@pytest.mark.parametrize("form", ["aec", "parallel"])
def test_both_forms_are_registered(form):
    env = pettingzoo.make(form, "epcaw/tiny-v0", max_cycles=7, overrides={"robots.count": 3})
    assert isinstance(env, pettingzoo.AECEnv if form == "aec" else pettingzoo.ParallelEnv)
    assert (env.max_cycles, len(env.possible_agents)) == (7, 3)


@pytest.mark.parametrize("team", ["random", "epcaw", "gossip"])
@pytest.mark.parametrize("scenario", shipped_scenarios())
def test_every_observation_is_in_its_space_and_infos_are_flat_and_finite(scenario, team):
    env, players = epcaw_sim.parallel_env(scenario, max_cycles=120), epcaw_sim.make_team(team)
    observations, infos = env.reset(seed=0, options={"unknown": 1})
    keys = list(infos["robot_0"])
    while True:
        assert env.state_space.contains(env.state())
        for agent in env.possible_agents:
            assert env.observation_space(agent).contains(observations[agent])
            assert list(infos[agent]) == keys
            assert all(
                type(value) is float and np.isfinite(value) for value in infos[agent].values()
            )
        if not env.agents:
            break
        observations, _, terminated, truncated, infos = env.step(env.actions_from(players))
    assert all(truncated.values()) and not any(terminated.values())


def test_named_slices_cover_every_index_once():
    env = epcaw_sim.parallel_env()
    size = env.observation_space("robot_0")["observation"].shape[0]
    covered = np.concatenate([np.arange(size)[part] for part in env.observation_slices.values()])
    assert covered.tolist() == list(range(size))


def test_known_positions_read_right_on_a_map_that_is_not_square(tmp_path):
    (tmp_path / "room.map").write_text(ROOM)
    keys = {"robots.count": 2, "script.robots": [[6, 1], [5, 3]], "stock.products": ["red"]}
    keys["script.orders"] = [{"product": "red", "dock": 0, "deadline": 50, "robot": 0}]
    env = epcaw_sim.parallel_env(tmp_path / "room.map", overrides=keys)
    vector = env.reset(seed=0)[0]["robot_0"]["observation"]
    part = {name: vector[where] for name, where in env.observation_slices.items()}
    assert part["position"] == pytest.approx([6 / 9, 1 / 5])
    assert part["to_dock"] == pytest.approx([-6 / 9, 3 / 5])
    wall, *others = part["window"].reshape(7, 7, 7)
    cells = [[(x + 3, y - 2) for y, x in np.argwhere(channel).tolist()] for channel in others]
    assert cells == [[(8, 0)], [(8, 4)], [], [(4, 3)], [(5, 3)], [(8, 0)]]
    assert wall[:2].all() and wall[:, 6].all() and not wall[2:, :6].any()
    assert part["belief_stock"] == pytest.approx(env.beliefs("stock")[0].ravel())


def test_infos_hold_this_steps_brier_and_gap():
    env = epcaw_sim.parallel_env()
    observations, _ = env.reset(seed=2)
    for _ in range(30):
        observations, *_, infos = env.step(at_random(env, observations))
    truth, belief = env.truth("stock"), env.beliefs("stock")[3]
    assert infos["robot_3"]["brier"] == pytest.approx(
        ((belief - np.eye(25)[truth]) ** 2).sum(1).mean()
    )
    assert infos["robot_3"]["gap"] == pytest.approx(((belief - env.posterior()) ** 2).sum(1).mean())


def test_observations_are_safe_to_keep():
    env = epcaw_sim.parallel_env("tiny")
    first, _ = env.reset(seed=0)
    kept = pickle.dumps(first)
    for _ in range(5):
        env.step(at_random(env, first))
    assert pickle.dumps(first) == kept


@pytest.mark.parametrize("team", ["solo", "epcaw", "central"])
def test_a_team_driven_through_the_environment_gives_the_result_of_run(team):
    env, players = epcaw_sim.parallel_env(max_cycles=200), epcaw_sim.make_team(team)
    env.reset(seed=7)
    while env.agents:
        env.step(env.actions_from(players))
    finish(simulation := started(seed=7, steps=200), team)
    assert env.summary() == simulation.summary(team)


def test_resets_without_a_seed_differ_and_follow_from_the_last_seed():
    def truths():
        env = epcaw_sim.parallel_env()
        return [(env.reset(seed=seed), env.truth().tolist())[1] for seed in (1, None, None)]

    assert truths() == truths()
    assert len({tuple(truth) for truth in truths()}) == 3


def test_render_pickle_and_go_on():
    env = epcaw_sim.parallel_env("tiny", render_mode="rgb_array")
    observations, _ = env.reset(seed=0)
    env.step(env.actions_from(epcaw_sim.make_team("solo")))
    env.render()
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(30):
        actions = at_random(env, observations)
        observations = env.step(actions)[0]
        assert pickle.dumps(twin.step(actions)[0]) == pickle.dumps(observations)
    assert twin.summary() == env.summary()


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"robot_0": 1, "robot_1": 7}, "robot_1 must be a whole number from 0 to 6"),
        ({"robot_0": 1, "robot_1": -1}, "robot_1 must be"),
        ({"robot_0": 1, "robot_1": 1.5}, "robot_1 must be"),
        ({"robot_0": 1, "robot_1": None}, "robot_1 must be"),
        ({"robot_0": 1}, "none for robot_1"),
        ({"robot_0": 1, "robot1": 1}, "Did you mean 'robot_1'"),
        ([1, 1], "must be a dict"),
    ],
)
def test_bad_actions_are_refused_and_change_nothing(actions, message):
    env = epcaw_sim.parallel_env("tiny")
    env.reset(seed=0)
    before = everything(env._simulation.state)
    with pytest.raises(InputError, match=message):
        env.step(actions)
    assert everything(env._simulation.state) == before


def test_in_the_aec_form_a_bad_action_is_refused_in_its_own_turn():
    env = epcaw_sim.env("tiny")
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(0)
    env.reset(seed=0)
    with pytest.raises(InputError, match="robot_0"):
        env.step(9)
    assert env.agent_selection == "robot_0"


def test_a_step_before_reset_or_after_the_end_is_refused():
    env = epcaw_sim.parallel_env("tiny", max_cycles=1)
    waits = dict.fromkeys(env.possible_agents, 0)
    with pytest.raises(RuntimeError, match="No episode has started"):
        env.step(waits)
    env.reset(seed=0)
    env.step(waits)
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step(waits)


def test_a_masked_action_counts_as_waiting():
    masked, waiting = epcaw_sim.parallel_env("tiny"), epcaw_sim.parallel_env("tiny")
    observations, _ = masked.reset(seed=0)
    waiting.reset(seed=0)
    actions = {agent: int(seen["action_mask"].argmin()) for agent, seen in observations.items()}
    assert 0 not in actions.values()
    result = masked.step(actions)
    assert pickle.dumps(result) == pickle.dumps(waiting.step(dict.fromkeys(actions, 0)))
