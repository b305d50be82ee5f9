"""Standard output that says so when it is full or closed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO

from epcaw_sim.errors import WriteError
from epcaw_sim.files.writing import writing

_NAME = Path("standard output")


class _Checked:
    """Raises WriteError, since typer and rich would end in silence on a broken pipe."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with writing(_NAME):
            return self._stream.write(text)

    def flush(self) -> None:
        with writing(_NAME):
            self._stream.flush()


@contextmanager
def checking_output() -> Iterator[None]:
    # Python has no stream if it was started with none. One that is open for reading refuses writes.
    with Path(os.devnull).open() as closed:
        stream = sys.stdout or closed
        with redirect_stdout(_Checked(stream)) as checked:
            try:
                yield
            finally:
                try:
                    checked.flush()
                except WriteError:
                    with suppress(OSError):
                        stream.close()  # or else Python tries again as it exits, and complains
                    raise
