"""Runs a live episode beside the window, so that a slow team or a compile never freezes it."""

from collections.abc import Generator
from contextlib import closing, suppress
from queue import Empty, Full, Queue
from threading import Thread

from epcaw_sim.core.frame import Frame
from epcaw_sim.errors import WriteError
from epcaw_sim.replay.frame_store import FrameStore

_AHEAD = 200  # steps past the one on the screen, so that the timeline shows what is coming
_AT_ONCE = 8  # frames taken in between two pictures
_PATIENCE = 2.0  # seconds that closing waits for a step to end


class Feed:
    def __init__(self, frame_store: FrameStore, frames: Generator[Frame, None, None]) -> None:
        self._frame_store, self._stopping = frame_store, False
        self._made: Queue[Frame | Exception] = Queue(_AT_ONCE)
        self._unwritten: WriteError | None = None
        self._thread = Thread(target=self._work, args=(frames,), daemon=True)
        self._thread.start()

    def supply(self, step: int) -> None:
        """Add the frames that are ready, and raise whatever the team raised."""
        with suppress(Empty):
            for _ in range(min(_AT_ONCE, step + _AHEAD - len(self._frame_store))):
                made = self._made.get_nowait()
                if isinstance(made, Exception):
                    raise made
                self._frame_store.add_frame(made)

    def close(self) -> None:
        """Raises if the log could not be written, even at a step that was never on the screen."""
        self._stopping = True
        self._thread.join(_PATIENCE)
        if self._unwritten is not None:
            raise self._unwritten

    def _work(self, frames: Generator[Frame, None, None]) -> None:
        try:
            with closing(frames):
                for frame in frames:
                    if not self._hand_over(frame):
                        return
        except Exception as error:
            if isinstance(error, WriteError):
                self._unwritten = error
            self._hand_over(error)

    def _hand_over(self, made: Frame | Exception) -> bool:
        while not self._stopping:
            with suppress(Full):
                self._made.put(made, timeout=0.05)
                return True
        return False
