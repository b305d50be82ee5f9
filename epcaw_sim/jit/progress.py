"""Says on standard error how far a compile has got."""

import sys
import threading
import time
from typing import Any, Self


class CompileProgress:
    """On a terminal one line is kept up to date. Elsewhere each part that is done gets a line."""

    def __init__(self, purposes: list[str], parts: int, cores: int) -> None:
        *others, last = purposes
        what = f"{', '.join(others)} and {last}" if others else last
        on = f" on {cores} cores" if cores > 1 else ""
        self._opening = f"Compiling {what}{on}; later runs reuse it."
        self._parts, self._done, self._began = parts, 0, time.monotonic()
        self._live = sys.stderr is not None and sys.stderr.isatty()
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        print(self._opening, file=sys.stderr, flush=True)
        self._ticker.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._ended.set()
        self._ticker.join()
        if self._live:
            print(file=sys.stderr)

    def advance(self) -> None:
        with self._lock:
            self._done += 1
            self._say()

    def _tick(self) -> None:
        while self._live and not self._ended.wait(0.5):
            with self._lock:
                self._say()

    def _say(self) -> None:
        seconds = time.monotonic() - self._began
        line = f"Compiled {self._done} of {self._parts} parts in {seconds:.0f} s"
        print(f"\r{line}" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)
