"""Ways to look well calibrated without being so. None beats a Bayesian with the same evidence."""

import functools

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Assumption, Choice, Decision
from epcaw_sim.core.decision import Call
from epcaw_sim.teams.protocol import consult
from tests.support import started

SEEDS = range(12)
KEYS = {"control": "plans", "steps": 300, "tracker.own": True, "reward.belief": 1}
OWN = ("own_gap", "fixed_own_gap")


def working(mask):
    return Choice.PLAN if mask[Choice.PLAN] else Choice.CONTINUE


def standing(mask):
    return Choice.CONTINUE


def refusing(mask):
    return Choice.REFUSE if mask[Choice.REFUSE] else Choice.CONTINUE


def honest(env, bayes):
    return bayes


def biased(env, bayes):
    return env.beliefs()


def silent(env, bayes):
    return np.full_like(bayes, np.nan)


def only_when_easy(env, bayes):
    return np.where(bayes.max(axis=-1, keepdims=True) > 0.9, bayes, np.nan)


def hedging(env, bayes):
    return np.full_like(bayes, 1 / bayes.shape[-1])


def tempered(chances, power):
    return chances**power / (chances**power).sum(axis=-1, keepdims=True)


def bluffing(env, bayes):
    return tempered(bayes, 4)


@functools.cache
def played(acts, states):
    """Mean figures. The Bayesian is the filter in a twin world, given the true model and the moves."""
    rows = []
    for seed in SEEDS:
        env = epcaw_sim.parallel_env(overrides=KEYS)
        observations, _ = env.reset(seed=seed)
        charged = 0.0
        while env.agents:
            env.declare(beliefs={"stock": states(env, env.own_posterior())})
            actions = {name: acts(seen["action_mask"]) for name, seen in observations.items()}
            observations, rewards, *_ = env.step(actions)
            charged += sum(rewards.values())
        rows.append(env.summary() | {"reward": charged})
    wanted = (*OWN, "fixed_brier", "fixed_questions", "stated_share", "reward", "gap", "on_time")
    return {name: np.mean([row[name] for row in rows]) for name in wanted}


@pytest.mark.parametrize("acts", [working, standing, refusing])
@pytest.mark.parametrize("states", [biased, silent, only_when_easy, hedging, bluffing])
def test_no_way_of_acting_or_stating_beats_an_honest_bayesian(acts, states):
    fair, tried = played(acts, honest), played(acts, states)
    print(acts.__name__, states.__name__, fair, tried)
    assert tried["fixed_questions"] == fair["fixed_questions"] > 50
    for name in (*OWN, "fixed_brier"):
        assert tried[name] > fair[name]
    assert tried["reward"] < fair["reward"]
