"""Checks on what a caller gives, which compiled code would otherwise take on trust."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.errors import InputError


def check_index(index: Any, count: int, what: str) -> None:
    if not (type(index) is int or isinstance(index, Integral)) or not 0 <= int(index) < count:
        raise InputError(f"There is no {what} {index!r}: they run from 0 to {count - 1}.")


def as_sequence(given: Any, what: str, kind: type = object) -> Any:
    """A list or tuple as it is, and any other iterable as a tuple, so that it can be read twice."""
    if type(given) not in (list, tuple):
        listed = given.tolist() if isinstance(given, np.ndarray) else given
        if isinstance(listed, str | bytes) or not isinstance(listed, Iterable):
            raise InputError(f"{what} must be a list, or another iterable, not {given!r}.")
        given = tuple(listed)
    for entry in given:
        if not isinstance(entry, kind):
            raise InputError(f"Each of {what} must be a {kind.__name__}, not {entry!r}.")
    return given


def as_robots(given: Any, what: str) -> Any:
    robots = as_sequence(given, what)
    if robots and any(isinstance(robot, bool | np.bool_) for robot in robots):
        raise InputError(f"{what} takes robots' numbers, not a mask. Use np.flatnonzero.")
    return robots


def check_mapping(given: Any, what: str, by: str) -> None:
    if type(given) is not dict and not isinstance(given, Mapping):
        raise InputError(f"{what} must be a dict, by {by}, not {given!r}.")


def as_numbers(given: Any, what: str, dtype: type = np.float64) -> Array:
    try:
        return np.asarray(tuple(given) if hasattr(given, "__next__") else given, dtype)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers, in rows of equal length.") from None


def as_number(given: Any, what: str) -> float:
    if type(given) is float:
        return given
    if given is None or isinstance(given, str) or (number := as_numbers(given, what)).ndim:
        raise InputError(f"{what} must be a number, not {given!r}.")
    return float(number)
