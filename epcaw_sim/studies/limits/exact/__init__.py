"""Councils as networks, on a case small enough to enumerate."""
