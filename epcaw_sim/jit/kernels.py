"""A kernel, and which kernels are compiled along with it."""

import gc
from collections.abc import Callable
from inspect import signature
from typing import Any

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from epcaw_sim.jit.cache import cache_of
from epcaw_sim.jit.pipeline import OPTIONS, Pipeline
from epcaw_sim.jit.spans import type_of

KERNELS: list["Kernel"] = []  # all that have been imported
_expected: set[str] = set()  # purposes
_RARELY = 200_000  # new objects between two searches for cycles; the compiler makes millions


class Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], purpose: str) -> None:
        options = OPTIONS | {"nopython": True, "nogil": True}
        super().__init__(function, targetoptions=options, pipeline_class=Pipeline)
        self.purpose, self.kept = purpose, cache_of(function)
        self.types = tuple(type_of(p.annotation) for p in signature(function).parameters.values())
        if self.kept:
            self._cache = self.kept
        KERNELS.append(self)

    @property
    def can_be_kept(self) -> bool:
        return self.kept is not None and self.kept.is_writable

    @property
    def is_kept(self) -> bool:
        return self.kept is not None and self.kept.holds(self.types)

    @property
    def is_missing(self) -> bool:
        return not self.overloads and not self.is_kept

    def load(self) -> None:
        """From the cache if it is there, and otherwise by compiling it in this process."""
        if self.overloads:
            return
        usual = gc.get_threshold()
        gc.set_threshold(_RARELY)
        try:
            self.compile(self.types)
        finally:
            gc.set_threshold(*usual)
        self.disable_compile()

    def _compile_for_args(self, *_: Any) -> Any:
        with global_compiler_lock:
            if self.is_missing:
                expect(self.purpose)
                compile_expected()
            self.load()
        return self


def expect(*purposes: str) -> None:
    """These will soon be needed, so they share in the next wait."""
    _expected.update(purposes)


def compile_expected() -> None:
    if missing := [each for each in KERNELS if each.purpose in _expected and each.is_missing]:
        from epcaw_sim.jit.sharing import compile_together  # whose libraries are slow to import

        with global_compiler_lock:
            compile_together(missing)
