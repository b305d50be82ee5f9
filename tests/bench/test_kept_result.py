"""A published result must pass the check under every later version.

The kept one is of `epcaw bench agents-v1 --teams text-bayesian --quick`, under version 0.2.0.
"""

import shutil
from pathlib import Path

import pytest

from epcaw_sim.experiments import report

KEPT = Path(__file__).parents[1] / "formats" / "bench-v2.zip"


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(KEPT, tmp_path)
    return tmp_path


def test_a_result_verifies_under_a_later_version(check, folder, monkeypatch):
    assert check(folder).code == 0  # a first run may compile, and says so on standard error
    monkeypatch.setattr(report, "__version__", "9.0.0")
    done = check(folder)
    assert (done.code, done.err) == (0, "")
    assert "All 15 episodes" in done.out


def test_a_result_verifies_after_another_version_wrote_its_report_again(
    check, command, folder, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(report, "__version__", "9.1.0rc1")
        assert command("report", folder).code == 0
    assert "reported by epcaw-sim 9.1.0rc1." in (folder / "report.html").read_text(encoding="utf-8")
    assert check(folder).code == 0


def test_the_version_that_played_a_result_is_still_checked(check, folder):
    page = folder / "report.html"
    page.write_bytes(page.read_bytes().replace(b"by epcaw-sim 0.2.0", b"by epcaw-sim 0.2.1"))
    done = check(folder)
    assert done.code == 1 and "report.html, line" in done.err


def test_only_the_footer_may_name_another_version(check, folder):
    page = folder / "report.html"
    page.write_bytes(page.read_bytes().replace(b"</td>", b", and reported by epcaw-sim 9.9</td>"))
    done = check(folder)
    assert done.code == 1 and "report.html, line" in done.err
