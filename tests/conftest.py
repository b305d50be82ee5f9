import contextlib
import functools
import importlib
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

# Compiled code checks no bounds unless this is set before numba is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

# The tests run side by side, and PyTorch is very slow when its threads must share cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent.parent

# The same examples on every run. No deadline, because a first call may compile.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _unavailable(reason):
    """Under .ci/run a skip would pass for a success, so there it is a failure."""
    if os.environ.get("EPCAW_NO_SKIPS"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's files, which can't be kept in the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        _unavailable("The public data is not in ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def optional_module():
    """`optional_module("rware")` imports a module that a plain install may lack."""

    def load(name):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError:
            _unavailable(f"{name} is not installed.")

    return load


@pytest.fixture(scope="session")
def optional_program():
    """`optional_program("Xvfb")` finds a program that a user may lack."""
    return lambda name: shutil.which(name) or _unavailable(f"{name} is not installed.")


@pytest.fixture
def command(monkeypatch, capsys):
    """`command("run", "tiny")` runs the command in this process, and gives `.code .out .err`."""
    from epcaw_sim.cli.main import main

    def run(*words):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["epcaw", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def full_disk():
    """Within `with full_disk(100):`, no file can be written past its 100th byte."""
    resource = pytest.importorskip("resource")

    @contextlib.contextmanager
    def limited(size):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limited


@pytest.fixture(scope="session")
def logged(tmp_path_factory):
    """`logged("tiny", "solo", "steps=50")` is the path of that episode's log, made once."""
    from epcaw_sim.cli.options import start_episode
    from epcaw_sim.replay.writer import run_logged

    @functools.cache
    def log(scenario, team, *assignments, seed=0):
        path = tmp_path_factory.mktemp("log") / "episode.jsonl.gz"
        run_logged(*start_episode(str(scenario), team, seed, list(assignments)), path)
        return path

    return log


@pytest.fixture(scope="module")
def cluster(optional_module):
    distributed, dask = optional_module("distributed"), optional_module("dask")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            processes=True,
            dashboard_address="127.0.0.1:0",
            silence_logs=50,
        ) as local,
    ):
        yield local.scheduler_address
