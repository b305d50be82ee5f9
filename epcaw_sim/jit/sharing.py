"""Kernels are compiled on every core, and by one process at a time."""

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from inspect import isfunction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from epcaw_sim.files.folders import cache_folder
from epcaw_sim.jit.progress import CompileProgress

if TYPE_CHECKING:
    from epcaw_sim.jit.kernels import Kernel

_MOST_WORKERS = 8  # the longest kernel takes as long as the rest do on so many, each with 400 MB
# Compiles each kernel that standard input names, and answers with a line.
_WORKER = """
import importlib, sys
from epcaw_sim.jit.kernels import KERNELS
for line in sys.stdin:
    module, name = line.split()
    importlib.import_module(module)
    next(each for each in KERNELS if (each.__module__, each.__name__) == (module, name)).load()
    print(flush=True)
"""


def compile_together(wanted: list["Kernel"]) -> None:
    """Until it ends, other processes that need any kernel wait."""
    with _turn():
        if not (kernels := [each for each in wanted if each.is_missing]):
            return
        workers = _count_workers(sum(each.can_be_kept for each in kernels))
        purposes = list(dict.fromkeys(each.purpose for each in kernels))
        with CompileProgress(purposes, len(kernels), workers) as progress:
            kernels.sort(key=lambda each: -_size(each.py_func, set()))
            if workers > 1:
                _share_out(kernels, workers, progress)
            for each in kernels:
                if each.is_missing:  # as when the disk is full
                    each.load()
                    progress.advance()


def _count_workers(jobs: int) -> int:
    if jobs < 2:
        return 1
    from joblib import cpu_count

    return min(cpu_count(), jobs, _MOST_WORKERS)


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


def _share_out(kernels: list["Kernel"], count: int, progress: CompileProgress) -> None:
    """A worker keeps the functions that it has read, so it takes one kernel after another."""
    waiting = iter(kernels)

    def feed(worker: Any) -> None:
        for each in waiting:
            worker.stdin.write(f"{each.__module__} {each.__name__}\n".encode())
            if not worker.stdout.readline() or each.is_missing:
                return
            progress.advance()

    with ThreadPoolExecutor(count) as threads, ExitStack() as workers, suppress(OSError):
        started = [workers.enter_context(_worker()) for _ in range(count)]
        wait([threads.submit(feed, each) for each in started])


@contextmanager
def _worker() -> Iterator["subprocess.Popen[bytes]"]:
    folders = [Path(__file__).parents[2], *map(os.path.abspath, sys.path)]
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _WORKER],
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


def _size(function: Any, seen: set[Any]) -> int:
    """The bytes of its code and of all that it calls, by which the longest job can start first."""
    seen.add(function)
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    calls = (each for each in named if isfunction(each) and each not in seen)
    return len(function.__code__.co_code) + sum(_size(each, seen) for each in calls)
