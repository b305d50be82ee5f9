"""Packs a run of one array's values over time into a short string, exactly.

Little changes from step to step, so only the changes are kept: where each is, and by how much.
"""

import base64
import binascii
import math
import zlib
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array

_GAP = np.dtype("<u4")


def pack(array: Array) -> str:
    """`array` has time as its first axis."""
    words = array.reshape(len(array), array.size // max(1, len(array))).view(_word(array.dtype))
    changes = words.copy()
    changes[1:] -= words[:-1]
    places = np.flatnonzero(changes != 0)
    gaps = places.astype(_GAP)
    gaps[1:] -= gaps[:-1].copy()
    data = _planes(gaps) + _planes(changes.ravel()[places])
    return base64.b64encode(zlib.compress(data, 1)).decode()


def unpack(text: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
    """The inverse of `pack`. Raises ValueError unless the text is of an array of that shape."""
    word = _word(dtype)
    width = math.prod(shape[1:]) * dtype.itemsize // word.itemsize
    changes, each = np.zeros(shape[0] * width, word), _GAP.itemsize + word.itemsize
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), len(changes) * each + 1)
    except (zlib.error, binascii.Error) as error:
        raise ValueError(str(error)) from None
    count, spare = divmod(len(data), each)
    if spare or not inflater.eof:
        raise ValueError("an array has the wrong length")
    split = count * _GAP.itemsize
    places = _from_planes(data[:split], _GAP).cumsum(dtype=np.int64)
    if count and places[-1] >= len(changes):
        raise ValueError("an array has the wrong length")
    changes[places] = _from_planes(data[split:], word)
    words = changes.reshape(shape[0], width)
    for row in range(1, len(words)):  # numpy's cumsum goes down each column, which is far slower
        words[row] += words[row - 1]
    return words.view(dtype).reshape(shape)


def _word(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype("u1" if dtype.itemsize == 1 else "<u4")


def _planes(numbers: Array) -> bytes:
    """All the low bytes, then all the next: high bytes are much alike, and so compress well."""
    return numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()


def _from_planes(data: bytes, dtype: np.dtype[Any]) -> Array:
    planes = np.frombuffer(data, np.uint8).reshape(dtype.itemsize, -1)
    return planes.T.copy().view(dtype).ravel()
