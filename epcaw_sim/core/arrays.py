"""Arrays of named fields, which is how compiled code holds its state."""

import os
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from epcaw_sim.jit.plain_spans import widened

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of an array of named fields; writing to it writes the array

NONE = -1  # in any field that holds an index


class _QuickRecord(np.record):  # type: ignore[misc]
    """Numpy's own takes microseconds to find a field by attribute."""

    __getattribute__: Any = np.void.__getattribute__
    __getitem__: Any = np.void.__getitem__
    __setattr__: Any = np.void.__setitem__

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except ValueError:
            raise AttributeError(name) from None


class _PlainRecord(_QuickRecord):  # type: ignore[misc]
    """Reads as in compiled code: a field hides a method of its name, and numbers are widened."""

    def __getattribute__(self, name: str) -> Any:
        if name not in np.void.__getattribute__(self, "dtype").fields:
            return np.void.__getattribute__(self, name)
        value = self[name]
        return value.tolist() if isinstance(value, np.generic) else widened(value)


# Read here and not from numba, which a command that compiles nothing never imports.
_RECORD = _QuickRecord if os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0") else _PlainRecord


def fields(**types: Any) -> np.dtype[Any]:
    """A record type. A field is a type code such as "i4", or a pair of type code and shape."""
    return np.dtype((_RECORD, np.dtype(list(types.items()), align=True)))


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def raw(records: Array) -> Array:
    """A view with no fields. Numpy copies these whole, and records slowly, field by field."""
    return records.view(_bytes(records.itemsize))


@cache
def _bytes(size: int) -> np.dtype[Any]:
    return np.dtype((np.void, size))
