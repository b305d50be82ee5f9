"""MaskablePPO, one round at a time, and its state as plain arrays."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from epcaw_sim.core.arrays import Array
from epcaw_sim.rl.training.buffer import DecisionBuffer
from epcaw_sim.rl.training.regimes import REGIMES
from epcaw_sim.rl.training.state import restore_state, state_of
from epcaw_sim.rl.training.vec_env import RobotVecEnv
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.weights import layer_names


class Learner:
    """A round is one episode in every world.

    All its chance comes from the seed and its number, so training that is stopped between rounds
    and resumed gives the same weights as training that is not.
    """

    def __init__(
        self, scenario: Scenario, seed: int, inputs: Sequence[str] | None, threads: int | None
    ) -> None:
        self.regime = regime = REGIMES[scenario.settings.control]
        if inputs is None and (scenario.settings.observation.belief or "offers" in regime.inputs):
            inputs = regime.inputs
        self.env = _Tallied(scenario, max(1, regime.slots // scenario.robots), threads, inputs)
        rollouts = math.ceil(scenario.steps / regime.rollout)
        rollout = max(2, math.ceil(scenario.steps / rollouts))
        self.round_size = rollouts * rollout * self.env.num_envs  # robot-steps
        self.scenario, self.seed = scenario, seed
        self.inputs, self.actions = self.env.inputs, int(self.env._worlds._batch.choices)
        torch.set_num_threads(1)  # sums, and so the weights, would depend on the number of cores
        self.model = MaskablePPO(
            "MlpPolicy",
            self.env,
            n_steps=rollout,
            batch_size=regime.batch_size,
            n_epochs=regime.epochs,
            gamma=regime.gamma,
            gae_lambda=regime.gae_lambda,
            ent_coef=regime.entropy,
            rollout_buffer_class=DecisionBuffer,
            policy_kwargs={"net_arch": list(regime.hidden)},
            seed=self._seed_of(0),
            device="cpu",
        )
        self.model.set_logger(Logger(None, []))

    def play_round(self, number: int, rounds: int) -> float:
        """Learn from round `number`, counted from 0, and return its episodes' mean success."""
        self.model.set_random_seed(self._seed_of(number + 1))
        self.model.lr_schedule = ConstantSchedule(self.regime.learning_rate * (1 - number / rounds))
        self.model.learn(self.round_size)
        return self.env.success

    def actor(self) -> dict[str, Array]:
        """The layers that lead to the logits, as a policy file names them."""
        policy = self.model.policy
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
        layers = [module for module in modules if isinstance(module, torch.nn.Linear)]
        return {
            name: part.detach().numpy().copy()
            for number, layer in enumerate(layers)
            for name, part in zip(layer_names(number), layer.parameters(), strict=True)
        }

    def state(self) -> dict[str, Array]:
        """Every parameter, the critic's too, with what Adam keeps for it."""
        return state_of(self.model.policy, self.model.policy.optimizer)

    def restore(self, state: Mapping[str, Array]) -> bool:
        return restore_state(self.model.policy, self.model.policy.optimizer, state)

    def close(self) -> None:
        self.env.close()

    def _seed_of(self, number: int) -> int:
        return int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])


class _Tallied(RobotVecEnv):
    """Keeps the mean success of the episodes that ended last."""

    success: float

    def _endings(self, last: Array) -> list[dict]:
        endings = super()._endings(last)
        self.success = float(np.mean([ending["summary"]["success"] for ending in endings]))
        return endings
