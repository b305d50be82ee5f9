"""Belief models and the filter, which knows evidence and never the truth."""
