"""One budget of tokens for a whole run, whichever thread or process spends it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from math import ceil
from numbers import Integral
from pathlib import Path

from filelock import FileLock

from epcaw_sim.errors import InputError

BYTES_PER_TOKEN = 4  # about right for English
_POLL = 0.02  # seconds


class OverBudget(ConnectionError):
    """As in an outage, the work has no result, and may be taken up again."""


@dataclass(frozen=True)
class Purse:
    """Its file holds the tokens that are spent, and those held for requests under way."""

    file: Path | None = None  # None for no budget
    budget: int = 0

    @property
    def spent(self) -> int:
        return self._change(0, 0)[0]

    def charge(self, tokens: int) -> None:
        self._change(tokens, 0)

    @contextmanager
    def holding(self, tokens: int, patience: float) -> Iterator[None]:
        """Set aside the most that a request may cost.

        It is refused only once those under way have ended, so that what they cost is not lost.
        """
        until = time.monotonic() + patience
        while self.file is not None:
            spent, held = self._change(0, tokens)
            if spent + held + tokens <= self.budget:
                break
            if not held or time.monotonic() > until:
                raise self._refusal()
            time.sleep(_POLL)
        try:
            yield
        finally:
            self._change(0, -tokens)

    def require_some(self) -> None:
        """For a caller whose requests are not ours, and whose cost is known only afterwards."""
        if self.file is not None and self.spent >= self.budget:
            raise self._refusal()

    def _refusal(self) -> OverBudget:
        return OverBudget(
            f"The budget of {self.budget:,} tokens has too little left for another request."
        )

    def _change(self, spending: int, holding: int) -> tuple[int, int]:
        """Both counts, as they were. A hold that doesn't fit is not made."""
        spent = held = 0
        if self.file is not None:
            # The file goes when the run is abandoned, and a request may outlive that.
            with suppress(FileNotFoundError), FileLock(self.file.with_suffix(".lock")):
                spent, held = map(int, self.file.read_text().split())
                fits = holding < 0 or spent + held + holding <= self.budget
                self.file.write_text(f"{spent + spending} {held + holding * fits}")
        return spent, held


_purse: ContextVar[Purse | None] = ContextVar("purse", default=None)


@contextmanager
def new_purse(budget: int | None) -> Iterator[Purse]:
    if budget is None:
        yield Purse()
        return
    if isinstance(budget, bool) or not isinstance(budget, Integral) or budget < 0:
        raise InputError(f"The budget is a whole number of tokens, from 0 up, not {budget!r}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (file := Path(folder, "tokens")).write_text("0 0")
        yield Purse(file, int(budget))


@contextmanager
def paying_from(purse: Purse) -> Iterator[None]:
    token = _purse.set(purse)
    try:
        yield
    finally:
        _purse.reset(token)


def current_purse() -> Purse:
    return _purse.get() or Purse()


def tokens_in(text: str) -> int:
    """An estimate."""
    return ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)
