"""The one place where belief meets truth."""
