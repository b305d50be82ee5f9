"""One episode from Python: playing it in a call, reading it back, and forking it."""
