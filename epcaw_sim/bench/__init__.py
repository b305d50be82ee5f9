"""The frozen suites: what they hold, how they are scored, and how a result is checked."""
