"""The rounds of training with a central critic."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.choices import Choice
from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.errors import InputError
from epcaw_sim.rl.training.mappo.advantages import order_advantages, world_advantages
from epcaw_sim.rl.training.mappo.insight import INSIGHTS
from epcaw_sim.rl.training.mappo.networks import Actor, CentralCritic
from epcaw_sim.rl.training.mappo.rollouts import Player, Rollout, has_choice
from epcaw_sim.rl.training.regimes import CentralRegime, dealt_layouts
from epcaw_sim.rl.training.state import restore_state, state_of
from epcaw_sim.rl.training.vec_env import FIRST_WORLD_SEED, chosen_inputs
from epcaw_sim.rl.vector import WarehouseVectorEnv
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.weights import best_allowed, logits_of

_CLIP, _LONGEST_GRADIENT = 0.2, 0.5
_BARRED = -1e4  # the logit of a masked action
_WORLD_WEIGHT = 0.3  # in the critic's loss, beside the orders'


class CentralLearner:
    """A round is one episode in every world. All its chance comes from the seed and its number."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        inputs: Sequence[str] | None,
        threads: int | None,
        regime: CentralRegime,
    ) -> None:
        self.scenario, self.seed, self.regime, self._threads = scenario, seed, regime, threads
        self._worlds = max(1 + regime.layouts, regime.slots // scenario.robots)
        self.round_size = scenario.steps * self._worlds * scenario.robots  # robot-steps
        with closing(self._deal(np.random.default_rng(seed))) as env:
            self.inputs = chosen_inputs(env._mixture.layout.sizes, inputs or regime.inputs)
            self.actions = int(env._batch.choices)
        if "offers" not in self.inputs:
            raise InputError("mappo scores each offer, so the inputs must include 'offers'.")
        torch.set_num_threads(1)  # sums, and so the weights, would depend on the number of cores
        torch.manual_seed(seed)
        self._actor = Actor(self.inputs, self.actions, regime.hidden)
        self._critic = CentralCritic(self._actor.width + INSIGHTS, regime.hidden[0])
        self._both = nn.ModuleDict({"actor": self._actor, "critic": self._critic})
        self._adam = torch.optim.Adam(self._both.parameters(), eps=1e-6, fused=True)

    def play_round(self, number: int, rounds: int) -> float:
        """Learn from round `number`, counted from 0, and return its episodes' mean success."""
        chance, steps = np.random.default_rng([self.seed, number + 1]), self.scenario.steps
        stretches = np.array_split(np.arange(steps), math.ceil(steps / self.regime.rollout))
        with closing(self._deal(chance)) as env:
            seeds = chance.integers(FIRST_WORLD_SEED, MAX_SEED, self._worlds).tolist()
            player = Player(env, self.inputs, seeds)
            for stretch in stretches:
                rollout = player.play(len(stretch), partial(self._draw, self.actor(), chance))
                left = 1 - (number + stretch[0] / steps) / rounds
                advantages = self._improve_critic(rollout, stretch is stretches[-1], left, chance)
                self._improve_actor(rollout, advantages, left, chance)
            return float(np.mean([summary["success"] for summary in env.summaries()]))

    def actor(self) -> dict[str, Array]:
        return self._actor.plain_layers()

    def state(self) -> dict[str, Array]:
        return state_of(self._both, self._adam)

    def restore(self, state: Mapping[str, Array]) -> bool:
        return restore_state(self._both, self._adam, state)

    def close(self) -> None:
        """Each round closes its own worlds."""

    def _deal(self, chance: np.random.Generator) -> WarehouseVectorEnv:
        layouts = dealt_layouts(self.scenario, self.regime.layouts, chance)
        return WarehouseVectorEnv(self.scenario, self._worlds, layouts, self._threads)

    def _draw(
        self, layers: Mapping[str, Array], chance: np.random.Generator, inputs: Array, masks: Array
    ) -> Array:
        logits = logits_of(layers, len(self.regime.hidden) + 1, inputs[:, :-INSIGHTS])
        return best_allowed(logits, masks, chance)

    def _improve_critic(
        self, rollout: Rollout, ended: bool, left: float, chance: np.random.Generator
    ) -> Array:
        """Returns each robot's advantage: its order's if it holds one, or else the world's."""
        moments, regime = rollout.moments, self.regime
        holding = moments.orders != NONE
        inputs, held = torch.from_numpy(moments.inputs), torch.from_numpy(holding)
        with torch.no_grad():  # a few steps at a time, which stay in the processor's cache
            judged = map(self._critic, inputs.split(8), held.split(8))
            world, orders = (torch.cat(parts).numpy() for parts in zip(*judged, strict=True))
        if ended:
            world[-1] = 0
        # No choice changes when orders come, so owing their rewards from then on only cuts noise.
        owed = self.scenario.settings.reward.on_time * np.diff(moments.arrived, axis=0)
        gained = rollout.rewards.sum(axis=-1) - owed
        of_world = world_advantages(gained, world, regime.gamma, regime.gae_lambda)
        of_orders = order_advantages(rollout.rewards, orders, moments.orders, regime.order_lambda)

        targets = torch.from_numpy(world[:-1] + of_world), torch.from_numpy(orders[:-1] + of_orders)
        columns = [column.flatten(0, 1) for column in (inputs[:-1], held[:-1], *targets)]
        # Successive steps are much alike, so half of them will do.
        sample = chance.permutation(of_world.size)[: max(1, of_world.size // 2)]
        for batch in _batches(sample, regime.batch_size // 4):
            seen, has, world_target, order_targets = (column[batch] for column in columns)
            values = self._critic(seen, has)
            errors = (values[1] - order_targets).square().sum(dim=-1)
            errors += _WORLD_WEIGHT * (values[0] - world_target).square()
            self._descend(errors.mean(), regime.critic_rate * (0.1 + 0.9 * left))
        idling = np.float32(regime.idle_cost) * (rollout.actions == Choice.CONTINUE)
        return np.where(holding[:-1], of_orders, (of_world - of_world.mean())[..., None] - idling)

    def _improve_actor(
        self, rollout: Rollout, advantages: Array, left: float, chance: np.random.Generator
    ) -> None:
        regime, moments = self.regime, rollout.moments
        choices = np.nonzero(has_choice(moments.masks[:-1]))
        if not len(choices[0]):
            return
        columns = (moments.inputs[..., :-INSIGHTS], moments.masks, rollout.actions, advantages)
        inputs, masks, actions, gains = (torch.from_numpy(column[choices]) for column in columns)
        gains /= gains.std(correction=0) + 1e-6
        bonus = left * torch.where(masks[:, Choice.PLAN], regime.offer_entropy, regime.entropy)

        def logs_of(rows: Tensor | slice) -> tuple[Tensor, Tensor]:
            """The log-probabilities of all actions, and of those that were taken."""
            logs = self._actor(inputs[rows]).masked_fill(~masks[rows], _BARRED).log_softmax(-1)
            return logs, logs.gather(1, actions[rows, None])[:, 0]

        with torch.no_grad():
            before = logs_of(slice(None))[1]
        for _ in range(regime.epochs):
            for batch in _batches(chance.permutation(len(gains)), regime.batch_size):
                logs, taken = logs_of(batch)
                ratio, gain = (taken - before[batch]).exp(), gains[batch]
                kept = torch.min(ratio * gain, ratio.clamp(1 - _CLIP, 1 + _CLIP) * gain)
                entropy = -(logs.exp() * logs).sum(dim=-1)
                self._descend(-(kept + bonus[batch] * entropy).mean(), regime.learning_rate * left)

    def _descend(self, loss: Tensor, rate: float) -> None:
        """Only the network that the loss came from has gradients, and so only it moves."""
        self._adam.param_groups[0]["lr"] = rate
        self._adam.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._both.parameters(), _LONGEST_GRADIENT)
        self._adam.step()


def _batches(rows: Array, size: int) -> Sequence[Tensor]:
    """Even ones of at least this size, or one of all the rows."""
    return torch.from_numpy(rows).tensor_split(max(1, len(rows) // size))
