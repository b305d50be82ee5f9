"""Whole rows at once, for compiled code, which has no assignment to a slice."""

from typing import Any

from epcaw_sim.core.arrays import Array
from epcaw_sim.jit.decorators import inner


@inner
def copy(source: Array, into: Array) -> None:
    """To the start of `into`."""
    for entry in range(len(source)):
        into[entry] = source[entry]


@inner
def fill(row: Array, value: Any) -> None:
    for entry in range(len(row)):
        row[entry] = value
