"""Training with Stable-Baselines3. Require the extra `train` before importing the rest."""
