"""Scripted agents that know only what their turns say: the references for language agents."""
