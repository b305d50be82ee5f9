"""Calling a kernel without numba's check of its arguments' types."""

from collections.abc import Callable
from functools import cache
from typing import Any

from epcaw_sim.jit.kernels import Kernel


@cache
def unchecked(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Its compiled code, which must be given just the types that it declares.

    The check takes half a microsecond for each bundle, which tells only in the step of one world.
    """
    if not isinstance(kernel, Kernel):  # with NUMBA_DISABLE_JIT=1
        return kernel
    kernel._compile_for_args()
    return kernel.overloads[kernel.types].entry_point
