"""The fair references have a learner's observations and actions, and nothing more."""

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Choice, InputError
from epcaw_sim.teams.fair.charting import Sketch
from tests.support import finish, mean_of, started

CONTROLS = ("cells", "plans")
GENERATED = {"map.width": 23, "map.height": 17, "map.seed": 3, "robots.count": 3}


def team_seed(seed):
    return int(np.random.SeedSequence(seed).generate_state(1)[0])


@pytest.mark.parametrize("control", CONTROLS)
def test_the_team_does_what_a_policy_does_that_is_given_only_observations(control):
    keys = {"control": control, "steps": 150, "radio.actions": True}
    simulation = started("logistics", 2, **keys)
    decisions, _ = finish(simulation, f"fair-{control}")
    env = epcaw_sim.parallel_env("logistics", overrides=keys)
    observations, _ = env.reset(seed=2)
    policy = epcaw_sim.fair_policy(env, team_seed(2))
    for decision in decisions:
        seen = {key: [observations[a][key] for a in env.agents] for key in observations["robot_0"]}
        actions = policy(seen)
        assert actions.tolist() == list(decision.actions)
        assert all(mask[action] for mask, action in zip(seen["action_mask"], actions, strict=True))
        observations, *_ = env.step(dict(zip(env.agents, actions, strict=True)))
    fields = ("on_time", "bits", "brier")
    assert [env.summary()[f] for f in fields] == [simulation.summary("")[f] for f in fields]
    assert env.summary()["on_time"] > 0 and env.summary()["bits"] > 0


@pytest.mark.parametrize(
    ("control", "keys"),
    [
        ("cells", {}),
        ("cells", {"observation.image": True, "observation.radius": 1}),
        ("cells", GENERATED),
        ("plans", {}),
        ("plans", {"observation.layout": "entities"}),
    ],
)
def test_it_delivers_most_orders(control, keys):
    assert mean_of("success", "tiny", f"fair-{control}", range(6), control=control, **keys) > 0.75


@pytest.mark.parametrize("control", CONTROLS)
def test_advice_that_is_thrown_away_changes_nothing(control):
    keys = {"control": control, "radio.actions": True, "steps": 60}
    advised, alone = (epcaw_sim.vector_env("tiny", 3, keys) for _ in range(2))
    policy, advice = epcaw_sim.fair_policy(advised, 0), set()
    (observations, _), _ = advised.reset(seed=0), alone.reset(seed=0)
    for _ in range(60):
        advice |= set(policy(observations).ravel().tolist())
        observations, *_ = advised.step(waits := np.zeros((3, 2), int))
        assert np.array_equal(observations["observation"], alone.step(waits)[0]["observation"])
    assert (Choice.ASK if control == "plans" else 7) in advice
    assert advised.summaries() == alone.summaries() and not alone.summaries()[0]["bits"]


def test_it_can_take_over_from_a_learner_in_each_world_of_a_mixed_batch():
    env = epcaw_sim.vector_env("tiny", 6, [{"robots.count": 3}, GENERATED])
    policy, chance = epcaw_sim.fair_policy(env, 0), np.random.default_rng(0)
    for seed in (0, 10):  # the second episode must not inherit the first one's clock or errands
        observations, _ = env.reset(seed=seed)
        for _ in range(200):
            masks, advice = observations["action_mask"], policy(observations)
            own = (masks + chance.random(masks.shape)).argmax(axis=-1)
            observations, *_ = env.step(np.where(chance.random(own.shape) < 0.15, own, advice))
        successes = np.reshape([summary["success"] for summary in env.summaries()], (3, 2))
        assert (successes.mean(axis=0) > 0.6).all()


@pytest.mark.parametrize("size", [(46, 26), (1999, 500), (12, 2000)])
def test_a_maps_size_is_read_from_positions(size):
    sketch, spots = Sketch(), [(size[0] // 2, 0), (size[0] - 1, size[1] // 2), (3, size[1] - 1)]
    shares = np.divide(spots, size).astype(np.float32).tolist()
    sketch.measure(shares)
    assert tuple(sketch.size) == size and [sketch.spot(pair) for pair in shares] == spots


def test_an_observation_that_it_cannot_read_is_refused():
    with pytest.raises(InputError, match="reads the flat observation with its beliefs"):
        epcaw_sim.run("tiny", team="fair-cells", overrides={"observation.belief": False})
    with pytest.raises(InputError, match="observation_slices"):
        epcaw_sim.fair_policy("tiny")
