"""Fills the cache of compiled code in another process, while the tour's opening plays."""

import subprocess
import sys
from threading import Thread

_EPISODE = ("run", "logistics", "--set", "steps=300")  # long enough to need every part


class WarmUp:
    def __init__(self) -> None:
        self.status = "starting a live warehouse…"
        self._process = subprocess.Popen(
            [sys.executable, "-m", "epcaw_sim", *_EPISODE],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def done(self) -> bool:
        return not self._listener.is_alive() and self._process.poll() is not None

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()

    def _listen(self) -> None:
        """It is compiling only if it says so."""
        assert self._process.stderr is not None
        with self._process.stderr as lines:
            for line in lines:
                print(line, end="", file=sys.stderr, flush=True)
                if "compil" in line.lower():
                    self.status = "compiling the simulator, this once…"
