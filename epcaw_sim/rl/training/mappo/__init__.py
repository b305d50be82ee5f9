"""PPO with a central critic, under `plans` control.

Stable-Baselines3 has no critic over several agents, and runs its networks for every robot in every
step, though nine in ten of those hold no choice.
"""
