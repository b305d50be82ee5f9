import numpy as np
import pytest
from gymnasium import spaces

pytestmark = pytest.mark.usefixtures("extra")

GAMMA, LAMBDA = 0.9, 0.5


def filled(decisions, rewards, values, starts, usual=False):
    """Arguments are (steps, slots). A step's observation is its own flat index."""
    import torch
    from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

    from epcaw_sim.rl.training.buffer import DecisionBuffer

    steps, slots = decisions.shape
    kind = MaskableRolloutBuffer if usual else DecisionBuffer
    buffer = kind(steps, spaces.Box(0, 1e6, (1,)), spaces.Discrete(2), "cpu", LAMBDA, GAMMA, slots)
    for step in range(steps):
        buffer.add(
            np.arange(slots)[:, None] + step * slots,
            np.zeros(slots),
            rewards[step],
            starts[step],
            torch.tensor(values[step]),
            torch.zeros(slots),
            action_masks=np.c_[np.ones(slots), decisions[step]],
        )
    buffer.compute_returns_and_advantage(torch.full((slots,), 2.0), np.arange(slots) == 1)
    return buffer


def test_where_every_step_is_a_decision_the_advantages_are_the_librarys():
    chance, always = np.random.default_rng(0), np.ones((30, 3), bool)
    rest = (*chance.normal(size=(2, 30, 3)), chance.random((30, 3)) < 0.1)
    ours, theirs = filled(always, *rest), filled(always, *rest, usual=True)
    assert np.allclose(ours.advantages, theirs.advantages, atol=1e-5)
    assert np.allclose(ours.returns, theirs.returns, atol=1e-5)


def test_a_payment_reaches_its_choice_whatever_the_critic_says_of_the_steps_between():
    decisions, rewards = np.c_[[1, 0, 0, 0, 1]], np.c_[[0.0, 0, 1, 0, 0]]
    buffer = filled(decisions, rewards, np.c_[[0.25, 9, -9, 9, 0.5]], np.zeros((5, 1)))
    last = GAMMA * 2 - 0.5
    first = GAMMA**2 + GAMMA**4 * (0.5 + LAMBDA * last) - 0.25
    assert buffer.advantages[[0, 4], 0] == pytest.approx([first, last], abs=1e-5)


def test_an_epoch_has_every_decision_once_with_its_own_advantage_and_few_other_steps():
    chance = np.random.default_rng(0)
    np.random.seed(0)
    decisions = chance.random((200, 10)) < 0.1
    buffer = filled(decisions, *chance.normal(size=(2, 200, 10)), np.zeros((200, 10)))
    batches = list(buffer.get(64))
    places = np.concatenate([batch.observations[:, 0] for batch in batches]).astype(int)
    advantages = np.concatenate([batch.advantages for batch in batches])
    assert sorted(places[decisions.flat[places]]) == np.flatnonzero(decisions).tolist()
    assert np.array_equal(advantages, buffer.advantages.flat[places])
    assert 20 < len(places) - decisions.sum() < 120
    assert all(32 < len(batch.actions) <= 64 for batch in batches)


def test_a_rollout_without_a_decision_still_gives_a_batch_that_can_be_normalised():
    np.random.seed(0)
    (batch,) = filled(*np.zeros((4, 2, 1))).get(64)
    assert len(batch.actions) == 2
