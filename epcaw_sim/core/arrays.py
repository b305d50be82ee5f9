"""Arrays of named fields, which is how compiled code holds its state."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of an array of named fields; writing to it writes the array

NONE = -1  # in any field that holds an index


def fields(**types: Any) -> np.dtype[Any]:
    """A record type. A field is a type code such as "i4", or a pair of type code and shape."""
    return np.dtype((np.record, np.dtype(list(types.items()), align=True)))


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
