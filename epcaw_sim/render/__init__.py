"""Draws a Frame, whether it is live or from a log."""
