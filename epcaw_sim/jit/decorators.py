"""How functions are compiled.

`kernel` marks a function that Python calls, and `inner` one that kernels call. Neither may
allocate, so every large scratch array is part of the state that they are given. `spans` says what
they can do with an array.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.core.typing import templates
from numba.extending import lower_builtin

from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.kernels import Kernel
from epcaw_sim.jit.pipeline import compile_part
from epcaw_sim.jit.plain_spans import widened

F = TypeVar("F", bound=Callable[..., Any])


def kernel(purpose: str) -> Callable[[F], F]:
    """Compiled on first use with all that have this `purpose`, for the types that it declares."""

    def decorate(function: F) -> F:
        return cast(
            F, _plainly(function) if numba.config.DISABLE_JIT else Kernel(function, purpose)
        )

    return decorate


def _plainly(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    @np.errstate(all="ignore")  # compiled arithmetic wraps and divides by 0 in silence
    def call(*given: Any) -> Any:
        return function(*(a.map(widened) if isinstance(a, Bundle) else widened(a) for a in given))

    return call


def inner(function: F) -> F:
    """Compiled when a kernel calls it, and plain Python otherwise."""
    return _callable_from_kernels(function, inline=False)


def inline(function: F) -> F:
    """An `inner` function that is pasted into its callers, for it is small or gains by that."""
    return _callable_from_kernels(function, inline=True)


def _callable_from_kernels(function: F, inline: bool) -> F:
    compiled = cache(lambda arguments: compile_part(function, arguments, inline))

    class Typing(templates.AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return compiled(tuple(map(types.unliteral, arguments))).signature

    templates.infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, arguments)

    return function
