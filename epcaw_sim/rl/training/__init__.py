"""Training by PPO or by MAPPO. Require the extra `train` before importing a learner."""
