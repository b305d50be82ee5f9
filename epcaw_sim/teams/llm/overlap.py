"""Episodes that take turns in one process, each running while the others wait for a server.

Only one runs at a time, so neither the simulator nor a user's code need be safe for threads.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, TypeVar

Given = TypeVar("Given")
Answer = TypeVar("Answer")


@dataclass
class _Relay:
    baton: Lock = field(default_factory=Lock)
    answered: Event = field(default_factory=Event)  # a wait has ended well, or a task has
    abandoned: Event = field(default_factory=Event)


class _Abandoned(BaseException):
    """Ends an episode whose result nobody awaits, before it spends more."""


_relay: ContextVar[_Relay | None] = ContextVar("relay", default=None)
_under_way: Counter[Hashable] = Counter()
_counting = Lock()


def overlapped(
    function: Callable[[Given], Answer], tasks: Iterable[Given], most: int
) -> Iterator[tuple[Given, Answer]]:
    """Each task with its result, as it ends. An error in one ends them all.

    The first goes alone until it has had a reply, so that a wrong key costs one request.
    """
    relay, pending = _Relay(), deque(tasks)
    ended: SimpleQueue[tuple[Given, Any, BaseException | None]] = SimpleQueue()

    def work(first: bool) -> None:
        _relay.set(relay)
        if not first:
            relay.answered.wait()
        with relay.baton, suppress(_Abandoned):
            while pending and not relay.abandoned.is_set():
                task = pending.popleft()
                try:
                    ended.put((task, function(task), None))
                except (Exception, KeyboardInterrupt) as error:
                    relay.abandoned.set()
                    ended.put((task, None, error))
                relay.answered.set()

    total = len(pending)
    try:
        for number in range(min(most, total)):
            Thread(target=copy_context().run, args=(work, number == 0), daemon=True).start()
        for _ in range(total):
            task, result, error = ended.get()
            if error is not None:
                raise error
            yield task, result
    finally:
        relay.abandoned.set()
        relay.answered.set()


@contextmanager
def waiting() -> Iterator[None]:
    """Within this, other episodes may run."""
    if (relay := _relay.get()) is None:
        yield
        return
    if relay.abandoned.is_set():
        raise _Abandoned
    relay.baton.release()
    try:
        yield
    finally:
        relay.baton.acquire()
    relay.answered.set()
    if relay.abandoned.is_set():
        raise _Abandoned


@contextmanager
def queueing(server: Hashable) -> Iterator[int]:
    """Gives the number of this process's requests that the server has yet to answer."""
    with _counting:
        ahead = _under_way[server]
        _under_way[server] += 1
    try:
        yield ahead
    finally:
        with _counting:
            _under_way[server] -= 1
