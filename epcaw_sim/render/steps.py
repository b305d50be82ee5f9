"""Checks the steps that a user asks to see."""

from numbers import Integral

from epcaw_sim.errors import InputError


def check_step(step: int | None, steps: range) -> None:
    if step is not None and not (isinstance(step, Integral) and int(step) in steps):
        raise InputError(f"There is no step {step!r}: they run from {steps.start} to {steps[-1]}.")


def chosen_steps(end: int, first: int | None, last: int | None) -> range:
    """Both are included. By default they run from 0 to `end`."""
    for step in (first, last):
        check_step(step, range(end + 1))
    first, last = first or 0, end if last is None else last
    if first > last:
        raise InputError(f"The range of steps ends at {last}, before it begins at {first}.")
    return range(first, last + 1)
