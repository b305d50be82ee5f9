"""Training with Stable-Baselines3. Call `extra.require_extra` before importing the rest."""
