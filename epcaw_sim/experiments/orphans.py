"""Keeps a process from outliving the one that started it."""

import os
import threading
import time

_LOOK_EVERY = 0.5  # seconds


def end_with_parent() -> None:
    """A parent that is killed can't stop its children, so each child watches for that."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_LOOK_EVERY)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
