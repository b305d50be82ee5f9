"""The teams whose planner is a language model."""
