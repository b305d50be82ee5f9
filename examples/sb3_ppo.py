"""Stable-Baselines3's MaskablePPO, unchanged, with one network for all robots.

python examples/sb3_ppo.py [ROBOT_STEPS]
"""

import sys

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy

import epcaw_sim


def main(timesteps: int = 200_000) -> None:
    env = epcaw_sim.sb3_env(
        "tiny",
        num_envs=32,
        overrides={"control": "plans"},
        inputs=["offers", "activity", "battery", "has_order", "time_left"],
    )
    model = MaskablePPO("MlpPolicy", env, n_steps=64, batch_size=512, n_epochs=4, seed=0)
    for when, more in (("before", 0), ("after", timesteps)):
        model.learn(more)
        env.seed(1)  # the same worlds both times, which are not those of training
        mean, _ = evaluate_policy(model, env, env.num_envs, deterministic=False, warn=False)
        print(f"Orders on time for each robot, {when} training: {mean:.2f}")
        env.seed(0)
    env.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
