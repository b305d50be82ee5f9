"""`torchrl_env` is `vector_env` in tensors."""

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import InputError

ACTION, MASK, REWARD = (("robot", name) for name in ("action", "action_mask", "reward"))
KINDS = {
    "cells": {},
    "plans": {"control": "plans", "reward.pick": 0.5},
    "image": {"observation.image": True, "radio.actions": True},
    "entities": {"observation.layout": "entities", "control": "plans"},
    "messages": {"radio.channel": 2, "radio.channel_actions": True},
    "mixed": [{}, {"map.width": 16, "map.height": 12, "map.seed": 1}],
}


@pytest.fixture
def torch(optional_module):
    optional_module("torchrl")
    return optional_module("torch")


def with_steps(keys, steps):
    if isinstance(keys, list):
        return [each | {"steps": steps} for each in keys]
    return keys | {"steps": steps}


def any_allowed(tensordict):
    import torch

    masks = tensordict[MASK]
    return tensordict.set(ACTION, (masks + torch.rand(masks.shape)).argmax(-1))


@pytest.mark.parametrize("kind", KINDS)
def test_torchrl_accepts_its_specs(torch, kind):
    from torchrl.envs import check_env_specs

    env = epcaw_sim.torchrl_env("tiny", 3, with_steps(KINDS[kind], 4), threads=1)
    check_env_specs(env)
    steps = env.rollout(9, any_allowed, break_when_any_done=False)
    env.observation_spec.assert_is_in(steps["next"][:, 3].select(*env.observation_keys))


@pytest.mark.parametrize("kind", KINDS)
def test_a_rollout_is_the_vector_environments_across_an_episodes_end(torch, kind):
    keys = with_steps(KINDS[kind], 40)
    env, plain = epcaw_sim.torchrl_env("tiny", 4, keys), epcaw_sim.vector_env("tiny", 4, keys)
    torch.manual_seed(0)
    env.set_seed(7)
    steps = env.rollout(50, any_allowed, break_when_any_done=False)
    observations, _ = plain.reset(seed=7)

    def same(found, observations):
        assert np.array_equal(found["state"], plain.state())
        assert all(np.array_equal(found["robot", n], part) for n, part in observations.items())

    for step in steps.unbind(1):
        same(step, observations)
        observations, _, _, ended, infos = plain.step(step[ACTION].numpy())
        same(after := step["next"], observations)
        assert np.allclose(after[REWARD][..., 0], infos["rewards"])
        assert np.allclose(after["robot", "info", "brier"][..., 0], infos["brier"])
        assert after["done"][:, 0].tolist() == after["truncated"][:, 0].tolist() == ended.tolist()
        if ended[0]:
            observations, _ = plain.reset()
    assert steps["next", "done"].sum() == 4 and not steps["next", "terminated"].any()
    assert kind != "plans" or steps["next"][REWARD].sum() > 0


def test_declared_beliefs_and_messages_reach_the_worlds(torch):
    env = epcaw_sim.torchrl_env("tiny", 2, {"radio.channel": 3})
    now = env.reset()
    env.declare(beliefs={"stock": torch.full((2, 2, 4, 3), 1 / 3)}, messages=torch.ones(2, 2, 3))
    info = env.step(now.set(ACTION, torch.zeros(2, 2, dtype=torch.long)))["next", "robot", "info"]
    assert np.allclose(info["brier"], 2 / 3) and (info["bits"] > 3).all()
    assert env.summaries()[0]["belief_source"] == "stated"


def test_a_reset_can_deal_other_worlds(torch):
    env = epcaw_sim.torchrl_env("tiny", 2)
    env.reset(overrides=[{"gates.shut": 0}, {"gates.shut": 0.999}])
    assert env.truth("gate").tolist() == [[0], [1]]


def test_bad_input_is_refused(torch):
    env = epcaw_sim.torchrl_env("tiny", 2)
    now = env.reset()
    with pytest.raises(InputError, match="under the key"):
        env.step(now)
    with pytest.raises(InputError, match="from 0 to 6"):
        env.step(now.clone().set(ACTION, torch.full((2, 2), 7)))
    with pytest.raises(InputError, match="reset together"):
        env.reset(now.clone().set("_reset", torch.tensor([[True], [False]])))
    with pytest.raises(InputError, match="seed"):
        env.set_seed(-1)
