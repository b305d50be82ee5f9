import pickle

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.replay.reader import read_log
from epcaw_sim.replay.verify import verify
from tests.rl.test_vector import BUSY, allowed, step_alike

# Each has another layout, other numbers of zones, items and gates, or other drift and faults.
WORLDS = [
    {},
    {"map.seed": 1, "map.width": 20, "map.height": 14, "stock.drift": 9, "stock.items": 3},
    {"map.file": "stockroom.map", "tips.every": 2, "lookalikes.share": 0.3, "radio.loss": 0.5},
]
TALK = {"radio.channel": 2, "radio.channel_actions": True, "reward.bits": 0.01}
FACES = [
    {},
    {"observation.layout": "entities", **TALK},
    {"control": "plans", "belief.planner": "stated", "observation.image": True},
    {"control": "plans", "observation.layout": "entities"},
]


def dealt(keys=None):
    return [BUSY | own | (keys or {}) for own in WORLDS]


def holds(padded, own, padding=0):
    """Is it the other with padding at the end of each axis?"""
    ends = [(0, room - size) for room, size in zip(padded.shape, own.shape, strict=True)]
    return np.array_equal(padded, np.pad(own, ends, constant_values=padding))


def parts_of(env, seen, shape):
    """Each slice and table. Those by item and place get these two axes, from the given shape."""
    parts = {name: part for name, part in seen.items() if name != "observation"}
    parts |= {name: seen["observation"][at] for name, at in env.observation_slices.items()}
    for name in parts.keys() & {"belief_stock", "places", "places_mask"}:
        parts[name] = parts[name].reshape(-1, shape[-1], *parts[name].shape[1:])
    return parts


@pytest.mark.parametrize(("keys", "threads"), list(zip(FACES, [1, 2, 3, 2], strict=True)))
def test_each_world_of_a_mixed_batch_matches_its_own_environment(keys, threads):
    worlds, chance = dealt(keys), np.random.default_rng(0)
    vector = epcaw_sim.vector_env("tiny", 5, worlds, threads)
    singles = [epcaw_sim.parallel_env("tiny", overrides=worlds[n % 3]) for n in range(5)]
    batched, infos = vector.reset(seed=10)
    results = [env.reset(seed=10 + index) for index, env in enumerate(singles)]
    for _ in range(50):  # across an autoreset
        assert vector.observation_space.contains(batched)
        truth, posterior, state = vector.truth(), vector.posterior(), vector.state()
        for index, (env, (seen, *_, info)) in enumerate(zip(singles, results, strict=True)):
            assert holds(truth[index], env.truth(), -1)
            assert holds(posterior[index], env.posterior())
            assert np.array_equal(state[index][state[index] != 0], env.state()[env.state() != 0])
            for robot, agent in enumerate(env.possible_agents):
                row = {name: part[index, robot] for name, part in batched.items()}
                ours = parts_of(vector, row, posterior.shape)
                own = parts_of(env, seen[agent], env.posterior().shape)
                assert all(holds(ours.pop(name), part) for name, part in own.items())
                assert not any(part.any() for part in ours.values())
                assert all(infos[key][index, robot] == info[agent][key] for key in info[agent])
        actions = allowed(batched["action_mask"], chance)
        if "belief.planner" in keys:
            vector.declare(beliefs={"stock": posterior[:, None].repeat(4, axis=1)})
            for env in singles:
                env.declare(beliefs={"stock": env.posterior()[None].repeat(4, axis=0)})
        batched, infos, results = step_alike(vector, singles, actions)
    for summary, env in zip(vector.summaries(), singles, strict=True):
        assert summary.items() <= env.summary().items()
    assert len({env.posterior().shape for env in singles}) == 3
    assert (
        pickle.loads(pickle.dumps(vector)).step(actions)[1].tolist()
        == vector.step(actions)[1].tolist()
    )
    vector.close()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([{}, {"robots.count": 3}], r"overrides\[1\].*'robots.count'.*3 here and 2"),
        ([{}, {"steps": 9}], "agree on 'steps'"),
        ([{}, {"control": "plans"}], "agree on 'control'"),
        ([{}, {"observation.radius": 1}], "agree on 'observation.radius'"),
        ([{}, "stock.drift"], r"overrides\[1\] must be a dict"),
        ([], "a list of dicts"),
        ([{}] * 3, "2 worlds are too few"),
    ],
)
def test_worlds_that_cannot_share_a_batch_are_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        epcaw_sim.vector_env("tiny", 2, overrides)


def test_a_reset_can_deal_new_worlds_that_fit_the_spaces():
    first, second, third = dealt()
    env = epcaw_sim.vector_env("tiny", 2, [first, second], 1)
    later = [first | {"stock.drift": 50}, first | {"stock.record_error": 0.9}]
    seen, _ = env.reset(seed=4, options={"overrides": later})
    assert env.observation_space.contains(seen) and env.state_space.contains(env.state()[0])
    fresh = epcaw_sim.vector_env("tiny", 2, later, 1)
    fresh.reset(seed=4)
    for _ in range(45):  # they stay after the autoreset
        env.step(np.zeros((2, 4), int)), fresh.step(np.zeros((2, 4), int))
    assert env.summaries() == fresh.summaries()
    with pytest.raises(InputError, match=r"more room for .*tips"):
        env.reset(options={"overrides": third})
    assert env.summaries() == fresh.summaries()


def test_one_world_is_drawn_and_recorded_as_its_own_environment_would_be(tmp_path):
    worlds, chance = dealt({"radio.channel": 3, "steps": 12}), np.random.default_rng(0)
    vector = epcaw_sim.vector_env("tiny", 5, worlds, 2, render_mode="ansi", render_world=4)
    vector = epcaw_sim.record(vector, tmp_path / "{seed}.jsonl", world=2)
    single = epcaw_sim.parallel_env("tiny", "ansi", worlds[1])
    seen, _ = vector.reset(seed=0)
    single.reset(seed=4)
    while single.agents:
        actions, words = allowed(seen["action_mask"], chance), chance.integers(2, size=(5, 4, 3))
        vector.declare(messages=words), single.declare(messages=words[4])
        seen = vector.step(actions)[0]
        single.step(dict(zip(single.agents, actions[4], strict=True)))
        assert vector.render() == (None, None, None, None, single.render())
    logged, summary = epcaw_sim.load_replay(tmp_path / "2.jsonl").summary, vector.summaries()[2]
    assert summary["bits"] > 0
    assert all(logged[name] == value for name, value in summary.items() if value is not None)
    assert verify(read_log(tmp_path / "2.jsonl")).difference is None
    with pytest.raises(InputError, match="no world 5"):
        epcaw_sim.record(vector, tmp_path / "a.jsonl", world=5)
