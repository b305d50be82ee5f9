"""How functions are compiled.

`kernel` marks a function that Python calls, and `inner` one that kernels call. Neither may
allocate: they are compiled without reference counting, which would otherwise cost more than the
simulation does, so every scratch array is part of the state that they are given.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from epcaw_sim.jit.cache import keep_on_disk

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_purposes: dict[Any, str] = {}


def inner(function: F) -> F:
    """Compiled when a kernel calls it, and plain Python otherwise."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def inline(function: F) -> F:
    """An `inner` function so small and so often called that passing its arguments would show."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def selector(function: F) -> F:
    """Returns views of its arguments, which compiled code can only do if it is pasted in.

    In the function that it is pasted into, numba may drop `view[index] = ...` as dead code. Write
    to such views from an `inner` function.
    """
    return cast(F, register_jitable(inline="always", **_OPTIONS | {"_nrt": True})(function))


def kernel(purpose: str) -> Callable[[F], F]:
    """Compile on first use, saying `purpose` on standard error, and keep the result on disk."""

    def decorate(function: F) -> F:
        if numba.config.DISABLE_JIT:  # compiled arithmetic wraps and divides by 0 in silence
            return cast(F, np.errstate(all="ignore")(function))
        compiled = numba.njit(nogil=True, **_OPTIONS)(function)
        _purposes[compiled] = purpose
        keep_on_disk(compiled)
        return cast(F, compiled)

    return decorate


def bound(compiled: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel's code for arguments of just these types, which it does not check again.

    Working out the types of a state's sixty arrays takes about as long as a step does.
    """
    if numba.config.DISABLE_JIT:
        return compiled
    return compiled.compile(tuple(map(numba.typeof, arguments)))


class _Announcer(event.Listener):
    def __init__(self) -> None:
        self._said: set[str] = set()

    def on_start(self, started: Any) -> None:
        purpose = _purposes.get(started.data["dispatcher"])
        if purpose is not None and purpose not in self._said:
            self._said.add(purpose)
            print(f"Compiling {purpose}; later runs reuse it...", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        """Nothing more needs saying."""


event.register("numba:compile", _Announcer())
