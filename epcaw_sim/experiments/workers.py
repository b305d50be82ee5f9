"""Runs tasks on local cores or on a cluster, and outlives the death of a worker."""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import LokyBackend

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.orphans import end_with_parent
from epcaw_sim.experiments.time_limit import dismiss_players
from epcaw_sim.extras import require_extra

Given = TypeVar("Given")
Answer = TypeVar("Answer")

MAX_JOBS = 1024
_IDLE_SECONDS = 10  # until a worker gives up on a run that was killed


class Died:
    """Stands for the result of a task that kills whichever worker runs it."""


@dataclass(frozen=True)
class Workers:
    backend: Any  # joblib's
    count: int  # 1 runs tasks in this process, and -1 is all that a cluster has

    @property
    def is_cluster(self) -> bool:
        return self.count == -1

    def run(
        self, function: Callable[[Given], Answer], tasks: Iterable[Given]
    ) -> Iterator[tuple[Given, Answer | Died]]:
        """Each task with its result, as it ends.

        A death takes every task under way with it. Those are run again one at a time, so that
        only a task that kills a worker by itself is blamed.
        """
        waiting = deque(tasks)
        while waiting:
            suspects: list[Given] = []
            yield from self._until_a_death(function, waiting, suspects)
            for task in suspects:
                guilty: list[Given] = []
                yield from self._until_a_death(function, deque([task]), guilty)
                if guilty:
                    yield task, Died()

    def _until_a_death(
        self, function: Callable[[Given], Answer], waiting: deque[Given], lost: list[Given]
    ) -> Iterator[tuple[Given, Answer]]:
        under_way: dict[int, Given] = {}

        def calls() -> Iterator[Any]:
            for number in range(len(waiting)):
                under_way[number] = waiting.popleft()
                yield delayed(_numbered)(number, function, under_way[number])

        parallel = Parallel(self.count, self.backend, "generator_unordered", batch_size=1)
        try:
            with _abandoning(parallel(calls())) as results:
                for number, result in results:
                    yield under_way.pop(number), result
        except BrokenExecutor:
            lost += under_way.values()


@contextmanager
def start_workers(jobs: int | None, cluster: str | None) -> Iterator[Workers]:
    """`jobs` local processes, by default one for each core; or those of a Dask cluster."""
    if cluster is not None:
        if jobs is not None:
            raise InputError("Give --jobs or --cluster, not both: a cluster uses all its workers.")
        with _connect(cluster) as backend:
            yield Workers(backend, -1)
        return
    jobs = cpu_count() if jobs is None else jobs
    if not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"The number of jobs must be from 1 to {MAX_JOBS}, not {jobs!r}.")
    backend = LokyBackend(
        inner_max_num_threads=1, idle_worker_timeout=_IDLE_SECONDS, initializer=end_with_parent
    )
    try:
        with warnings.catch_warnings():
            # joblib replaces a worker that has grown or idled, which loses nothing.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield Workers(backend, jobs)
    finally:
        # Kept for the next call, they would still hold the old text of a user's edited module.
        dismiss_players()
        if jobs > 1:
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


@contextmanager
def _abandoning(results: Generator[Any, None, None]) -> Iterator[Iterator[Any]]:
    """When an error ends the run, joblib's warning of cancelled tasks would only obscure it."""
    try:
        yield results
    finally:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            results.close()


def _connect(address: str) -> Any:
    require_extra("cluster", "A cluster")
    from epcaw_sim.experiments.cluster import connect

    return connect(address)


def _numbered(number: int, function: Callable[[Given], Answer], task: Given) -> tuple[int, Answer]:
    return number, function(task)
