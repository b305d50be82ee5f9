"""Kernels are compiled together, on every core, and by one process at a time."""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from inspect import isfunction, signature
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from joblib import cpu_count
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from epcaw_sim.files.folders import cache_folder
from epcaw_sim.jit.cache import cache_of
from epcaw_sim.jit.pipeline import OPTIONS, Pipeline
from epcaw_sim.jit.progress import CompileProgress
from epcaw_sim.jit.spans import type_of

KERNELS: list["Kernel"] = []  # all that have been imported
_expected: set[str] = set()  # purposes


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
    def is_kept(self) -> bool:
        return self.kept is not None and self.kept.holds(self.types)

    @property
    def is_missing(self) -> bool:
        return not self.overloads and not self.is_kept

    def load(self) -> None:
        """From the cache if it is there, and otherwise by compiling it in this process."""
        if not self.overloads:
            with _without_collecting():
                self.compile(self.types)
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
    """Until it ends, other processes that need any wait."""

    def missing() -> list[Kernel]:
        return [each for each in KERNELS if each.purpose in _expected and each.is_missing]

    if not missing():
        return
    with global_compiler_lock, _turn():
        if not (kernels := missing()):
            return
        workers = min(cpu_count(), sum(each.kept is not None for each in kernels))
        purposes = list(dict.fromkeys(each.purpose for each in kernels))
        with CompileProgress(purposes, len(kernels), max(1, workers)) as progress:
            kernels.sort(key=lambda each: -_size(each.py_func, set()))
            if workers > 1:
                _share_out(kernels, workers, progress)
            for each in filter(lambda each: each.is_missing, kernels):  # as with a full disk
                each.load()
                progress.advance()


@contextmanager
def _turn() -> Iterator[None]:
    """Where no lock can be had, each process compiles for itself."""
    with ExitStack() as stack:
        with suppress(OSError, RuntimeError):
            lock = FileLock(cache_folder() / "compiling.lock", fallback_to_soft=False)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                print("Waiting for another process to compile...", file=sys.stderr, flush=True)
                stack.enter_context(lock.acquire())
        yield


def _share_out(kernels: list[Kernel], count: int, progress: CompileProgress) -> None:
    """A worker keeps the functions that it has read, so it takes one kernel after another."""
    waiting = iter(kernels)

    def feed(worker: Any) -> None:
        with suppress(OSError):
            for each in waiting:
                worker.stdin.write(f"{each.__module__} {each.__name__}\n".encode())
                if not worker.stdout.readline():
                    return
                if not each.is_missing:
                    progress.advance()

    with ThreadPoolExecutor(count) as threads, ExitStack() as workers, suppress(OSError):
        started = [workers.enter_context(_worker()) for _ in range(count)]
        wait([threads.submit(feed, each) for each in started])


@contextmanager
def _worker() -> Iterator["subprocess.Popen[bytes]"]:
    folders = [Path(__file__).parents[2], *map(os.path.abspath, sys.path)]
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # whatever fails here fails again, and is said, in the parent
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))},
    ) as worker:
        try:
            yield worker
        finally:
            worker.kill()


def serve() -> None:
    """Compile each kernel that standard input names, and answer with a line."""
    for line in sys.stdin:
        module, name = line.split()
        getattr(import_module(module), name).load()
        print(flush=True)


def _size(function: Any, seen: set[Any]) -> int:
    """The bytes of its code and of all that it calls, by which the longest job can start first."""
    seen.add(function)
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    calls = (each for each in named if isfunction(each) and each not in seen)
    return len(function.__code__.co_code) + sum(_size(each, seen) for each in calls)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and looking through them for cycles is slow."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
