import importlib
import os
from pathlib import Path

import pytest
from hypothesis import settings

# Compiled code checks no bounds unless this is set before numba is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

ROOT = Path(__file__).resolve().parent.parent

# The same examples on every run. No deadline, because a first call may compile.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _unavailable(reason):
    """A skip in CI would pass for a success, so there it is a failure."""
    if os.environ.get("CI"):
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
