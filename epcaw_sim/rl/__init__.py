"""The faces that reinforcement-learning libraries use."""
