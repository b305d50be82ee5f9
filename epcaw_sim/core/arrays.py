"""Arrays of named fields, which is how compiled code holds its state."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of an array of named fields; writing to it writes the array

NONE = -1  # in any field that holds an index


class _PlainRecord(np.record):  # type: ignore[misc]
    """Reads as in compiled code: a field hides a method of its name, and numbers are widened."""

    def __getattribute__(self, name: str) -> Any:
        if name not in np.void.__getattribute__(self, "dtype").fields:
            return np.void.__getattribute__(self, name)
        value = self[name]
        return value.tolist() if isinstance(value, np.generic) else value


# Read here and not from numba, which a command that compiles nothing never imports.
_RECORD = np.record if os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0") else _PlainRecord


def fields(**types: Any) -> np.dtype[Any]:
    """A record type. A field is a type code such as "i4", or a pair of type code and shape."""
    return np.dtype((_RECORD, np.dtype(list(types.items()), align=True)))


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
