"""Remedies for a team that does not know when it is failing. Any team can take them."""
