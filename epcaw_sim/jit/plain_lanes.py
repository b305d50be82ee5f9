"""Lanes as NumPy arrays, for running with NUMBA_DISABLE_JIT=1."""

from typing import Any

import numpy as np

LANES = 8


class _Lanes(np.ndarray):
    """A value, as compiled lanes are: `a += b` leaves every other name for `a` as it was."""

    __iadd__: Any = np.ndarray.__add__
    __isub__: Any = np.ndarray.__sub__
    __imul__: Any = np.ndarray.__mul__
    __itruediv__: Any = np.ndarray.__truediv__


def load(array: Any, start: int, width: int) -> Any:
    """array[start : start + 8]. If `width` is under 8, only so many are read; the rest are 0."""
    lanes = every(array, 0)
    lanes[:width] = array[_places(start, width)]
    return lanes


def prefetch(array: Any, index: int) -> None:
    """Compiled code asks memory for an entry that it will soon want, which may lie past the end."""


def store(array: Any, start: int, width: int, lanes: Any) -> None:
    array[_places(start, width)] = lanes[:width]


def every(like: Any, number: float) -> Any:
    """One number in every lane, with the precision of the array `like`."""
    return np.full(LANES, number, like.dtype).view(_Lanes)


def if_above(left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return np.where(left > right, then, otherwise).view(_Lanes)


def if_equal(left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return np.where(left == right, then, otherwise).view(_Lanes)


def differ(left: Any, right: Any) -> bool:
    """In any lane."""
    return bool((left != right).any())


def total(lanes: Any) -> float:
    """Over all the lanes, in double precision, as `product` is."""
    return _fold(np.add, lanes)


def product(lanes: Any) -> float:
    return _fold(np.multiply, lanes)


def _fold(operation: np.ufunc, lanes: Any) -> float:
    """Each half is folded onto the other, so that rounding is as in compiled code."""
    values = np.asarray(lanes, np.float64)
    while len(values) > 1:
        values = operation(values[: len(values) // 2], values[len(values) // 2 :])
    return float(values[0])


def _places(start: int, width: int) -> Any:
    """Not a slice, which would hide a place past the end."""
    if start < 0:
        raise IndexError(f"Lanes can't start at {start}.")
    return np.arange(start, start + min(width, LANES))
