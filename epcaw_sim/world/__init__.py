"""The truth and its rules, compiled."""
