"""Evaluations, stored results, statistics and reports."""
