"""Arrays that read as compiled code's do, for running with NUMBA_DISABLE_JIT=1."""

from typing import Any

import numpy as np


class _Span(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return widened(super().__getitem__(index))


def widened(value: Any) -> Any:
    """A whole number that can't wrap, or an array that gives such. Anything else as it is."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        return value.view(_Span)
    return int(value) if isinstance(value, np.integer) else value
