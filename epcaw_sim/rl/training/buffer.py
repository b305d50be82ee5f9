"""A rollout buffer that learns from decisions, and passes over the steps between them."""

from collections.abc import Generator

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples

from epcaw_sim.core.arrays import Array

# A rollout may end between two decisions, so the critic has to see some of those steps too.
_KEPT_BETWEEN = 1 / 32


class DecisionBuffer(MaskableRolloutBuffer):
    """A decision is a step with more than one allowed action.

    Under `plans` control a choice is paid for some fifty steps later, with no choice between.
    Rewards are discounted by the step, but λ is applied by the decision, so that the payment
    reaches the choice.
    """

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: Array) -> None:
        self._decisions = self.action_masks.sum(axis=-1) > 1  # (steps, slots)
        traces = np.where(self._decisions, self.gae_lambda, 1.0)
        value, going, carried = last_values.cpu().numpy().ravel(), 1.0 - dones, 0.0
        for step in reversed(range(self.buffer_size)):
            target = self.rewards[step] + self.gamma * going * (value + carried)
            self.advantages[step] = target - self.values[step]
            value, going = self.values[step], 1.0 - self.episode_starts[step]
            carried = traces[step] * self.advantages[step]
        self.returns = self.advantages + self.values

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        """Even batches of at most `batch_size`, drawn like SB3's from NumPy's global state."""
        kept = self._decisions | (np.random.random(self._decisions.shape) < _KEPT_BETWEEN)
        order = np.random.permutation(np.flatnonzero(kept) if kept.sum() > 1 else kept.size)
        columns = (self.observations, self.actions, self.values, self.log_probs)
        columns += (self.advantages, self.returns, self.action_masks)  # type: ignore[assignment]
        flat = [column.reshape(kept.size, *column.shape[2:]) for column in columns]
        for batch in np.array_split(order, -(-len(order) // (batch_size or len(order)))):
            yield MaskableRolloutBufferSamples(
                *(self.to_torch(column[batch], copy=False) for column in flat)
            )
