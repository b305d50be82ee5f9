"""A warehouse whose records go stale."""

__version__ = "0.1.0"
