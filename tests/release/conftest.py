import shutil
from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of what one release wrote and offered."""
    return request.param


@pytest.fixture
def among_its_files(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release / "files", tmp_path / "files"))
