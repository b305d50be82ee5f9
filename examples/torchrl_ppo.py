"""TorchRL's PPO through its PettingZoo wrapper, with one network for all robots.

python examples/torchrl_ppo.py [EPISODES]
"""

import sys

import torch
from tensordict.nn import InteractionType, TensorDictModule
from torchrl.envs import PettingZooWrapper, check_env_specs
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import epcaw_sim

# TorchRL groups robot_0, robot_1... under "robot".
OBSERVATION, MASK = ("robot", "observation", "observation"), ("robot", "action_mask")
LOGITS, VALUE = ("robot", "logits"), ("robot", "value")


def main(episodes: int = 60) -> None:
    torch.manual_seed(0)
    warehouse = epcaw_sim.parallel_env("tiny", overrides={"control": "plans"})
    env = PettingZooWrapper(warehouse, categorical_actions=True, seed=0)
    check_env_specs(env)
    inputs = env.observation_spec[OBSERVATION].shape[-1]
    actions = int(warehouse.action_space("robot_0").n)
    actor = ProbabilisticActor(
        TensorDictModule(MLP(inputs, actions, num_cells=[64, 64]), [OBSERVATION], [LOGITS]),
        in_keys={"logits": LOGITS, "mask": MASK},
        out_keys=[env.action_key],
        distribution_class=MaskedCategorical,
        default_interaction_type=InteractionType.RANDOM,
        return_log_prob=True,
    )
    critic = TensorDictModule(MLP(inputs, 1, num_cells=[64, 64]), [OBSERVATION], [VALUE])
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.001)
    ends = {"done": ("robot", "done"), "terminated": ("robot", "terminated")}
    loss.set_keys(reward=env.reward_key, action=env.action_key, value=VALUE, **ends)
    loss.make_value_estimator(ValueEstimators.GAE, gamma=0.95, lmbda=0.95)
    optimizer = torch.optim.Adam(loss.parameters(), 1e-3)

    for episode in range(1, episodes + 1):
        with torch.no_grad():
            steps = env.rollout(warehouse.max_cycles, actor)
            loss.value_estimator(steps)
        for _ in range(4):
            terms = loss(steps)
            optimizer.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimizer.step()
        print(f"Episode {episode}: success {warehouse.summary()['success']:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
