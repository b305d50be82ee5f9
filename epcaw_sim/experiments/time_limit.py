"""Plays work in a process of its own, which ends itself if an episode takes too long.

Nothing less can stop a team that hangs in compiled code or catches every exception. It is a plain
subprocess, because a cluster's workers may not start one through `multiprocessing`. It is sent
pickled work, and answers with each seed as its episode starts and then with the outcome.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from numbers import Real
from queue import Empty, SimpleQueue
from typing import IO, Any

from joblib import wrap_non_picklable_objects
from numba.core import event

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.orphans import end_with_parent
from epcaw_sim.experiments.work import Done, Raised, Work, perform

_MOST_SECONDS = 1_000_000

# Starting one takes seconds, so they are kept between episodes.
_idle: "SimpleQueue[subprocess.Popen[bytes]]" = SimpleQueue()


def check_time_limit(seconds: Any) -> None:
    is_number = isinstance(seconds, Real) and not isinstance(seconds, bool)
    if seconds is not None and not (is_number and 0 < seconds <= _MOST_SECONDS):
        raise InputError(
            f"The time limit must be a number of seconds above 0 and up to {_MOST_SECONDS:,}, "
            f"not {seconds!r}."
        )


def perform_within(seconds: float, work: Work) -> Done | Raised:
    """Like `perform`. Work that kills its process is tried twice, as it is on a worker."""
    try:
        order = pickle.dumps(wrap_non_picklable_objects((seconds, work), keep_wrapper=False))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"Under a time limit, {work.recipe.name} and any metrics are sent to another process, "
            f"and they can't be ({error})."
        ) from None
    for _ in range(2):
        seed, answer = _ask(order, work.seeds[0])
        if isinstance(answer, Exception):
            raise answer
        if not isinstance(answer, str):
            return answer
        if answer:
            return Raised(seed, f"it ran past the time limit of {seconds:g} s.", answer)
    return Raised(seed, "its process died, and died again.", "")


def dismiss_players() -> None:
    with suppress(Empty):
        while True:
            _stop(_idle.get_nowait())


def _ask(order: bytes, seed: int) -> tuple[int, Done | Raised | Exception | str]:
    """The last seed begun, and the outcome; or if the process ended, the stack that it left."""
    player: Any = _hire()
    answer: Any = ""
    try:
        with suppress(BrokenPipeError):
            player.stdin.write(order)
            player.stdin.flush()
        while player.stdout.peek(1).startswith(pickle.PROTO):
            message = pickle.load(player.stdout)
            if not isinstance(message, int):
                answer = message
                return seed, answer
            seed = message
        return seed, player.stdout.read().decode(errors="replace")
    finally:
        if isinstance(answer, str):
            _stop(player)
        else:
            _idle.put(player)


def _hire() -> "subprocess.Popen[bytes]":
    with suppress(Empty):
        return _idle.get_nowait()
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # so that Ctrl-C reaches only the parent, which then stops it
    )


def _stop(player: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), player:
        player.kill()


class _Clock(event.Listener):
    """Ends the process when time is up. It stands still while numba compiles or loads code."""

    def __init__(self, answers: IO[bytes]) -> None:
        self._answers = answers
        self._left: float | None = None  # seconds, as of `_since`; None between episodes
        self._since, self._depth = 0.0, 0

    def set(self, seconds: float | None) -> None:
        self._left, self._since = seconds, time.monotonic()
        if seconds is None:
            faulthandler.cancel_dump_traceback_later()
        else:
            faulthandler.dump_traceback_later(max(seconds, 1e-6), file=self._answers, exit=True)

    def on_start(self, event: Any) -> None:
        self._depth += 1
        if self._depth == 1 and self._left is not None:
            faulthandler.cancel_dump_traceback_later()
            self._left -= time.monotonic() - self._since

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.set(self._left)


def _serve() -> None:
    end_with_parent()
    # A team may print or read, so the pipes move out of its way.
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    clock = _Clock(answers)
    event.register("numba:compiler_lock", clock)

    def tell(message: Any) -> None:
        clock.set(None)
        answers.write(pickle.dumps(message))
        answers.flush()

    def starting(seed: int) -> None:
        tell(seed)
        clock.set(seconds)

    while orders.peek(1):
        seconds, work = pickle.load(orders)
        try:
            tell(perform(work, starting))
        except Exception as error:
            tell(error)
