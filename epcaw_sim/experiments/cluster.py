"""A Dask cluster as a joblib backend.

joblib's own Dask backend waits for ever on a task that kills its workers, and runs everything in
the calling process when the cluster has a single thread.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker
from joblib import ParallelBackendBase

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.fingerprints import simulator_fingerprint
from epcaw_sim.experiments.time_limit import dismiss_players

_PATIENCE = 15  # seconds, for the scheduler to answer and again for a first worker to join


class ClusterBackend(ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__(nesting_level=0)
        self._client = client
        self._futures: set[Future] = set()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, sum(self._client.nthreads().values()))

    def submit(self, func: Callable[[], Any], callback: Callable[[Future], None]) -> Future:
        future = self._client.submit(func, key=f"epcaw-{uuid4().hex}")
        self._futures.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future) -> Any:
        self._futures.discard(future)
        try:
            return future.result()
        except KilledWorker as error:
            raise BrokenExecutor from error
        except CancelledError:
            raise ConnectionError("The cluster's scheduler has gone.") from None
        finally:
            future.release()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        abandoned, self._futures = self._futures, set()
        for future in abandoned:
            future.release()


@contextmanager
def connect(address: str) -> Iterator[ClusterBackend]:
    if not address.strip():
        raise InputError("The cluster's address is empty. Give one such as tcp://127.0.0.1:8786.")
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InputError(f"The cluster at {address} has no workers.") from None
        for worker, theirs in client.run(_fingerprint(), on_error="return").items():
            if theirs != simulator_fingerprint():
                raise InputError(
                    f"The worker {worker} lacks epcaw-sim or has another version of it, "
                    "so its results would differ. Install this version there."
                )
        try:
            yield ClusterBackend(client)
        finally:
            with suppress(OSError):  # the scheduler has gone
                client.run(dismiss_players, on_error="ignore")


def _fingerprint() -> Callable[[], str]:
    """A nested function travels by value, so a worker without the package can still answer."""

    def ask() -> str:
        from epcaw_sim.experiments.fingerprints import simulator_fingerprint

        return simulator_fingerprint()

    return ask
