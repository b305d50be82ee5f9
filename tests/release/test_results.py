"""The folders of results that a release wrote can be reported again."""

import zipfile

import pandas as pd
import pytest

from epcaw_sim.experiments import report
from epcaw_sim.studies.limits import exact_report
from epcaw_sim.studies.limits.exact.case import Case

FINISHED = {
    "varied": "central (reference)",
    "sequences": "Over a sequence",
    "paper": "The claims",
    "confidence": "AUROC",
    "peers": "By the spread of skills",
    "limits": "The Brier identity",
    "stress": "Targets",
}
NEWER = ("Success and the Brier split", "Fixed questions", "Lost to luck", "Misjudged p")


@pytest.fixture
def unpacked(release, tmp_path, monkeypatch):
    """Drawing, and enumerating the exact case, take long and read nothing that was stored."""
    monkeypatch.setattr(report, "_save_figures", lambda *_: {})
    monkeypatch.setattr(exact_report, "_CASE", Case(seats=4))
    monkeypatch.setattr(exact_report, "_SEARCHED", Case(seats=3))
    with zipfile.ZipFile(release / "results.zip") as archive:

        def unpack(name):
            archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith(name)])
            return tmp_path / name

        yield unpack


@pytest.mark.parametrize(("name", "printed"), FINISHED.items())
def test_the_rebuilt_tables_hold_the_releases_values(release, unpacked, command, name, printed):
    folder = unpacked(name)
    stored = (folder / "results.sqlite").read_bytes()
    tables = {file: pd.read_csv(file) for file in folder.glob("*.csv")}
    for file in tables:
        file.unlink()
    done = command("report", folder)
    assert done.code == 0 and printed in done.out and "Missing episodes" not in done.out
    page = (folder / "report.html").read_text("utf-8")
    for text in (done.out, page):
        assert f"because epcaw-sim {release.name} did not measure them" in text
        assert not [title for title in NEWER if title in text]
    for file, old in tables.items():
        new = pd.read_csv(file)
        if "metric" in old:  # a later version may add some
            redefined = new[new.metric == "due_to_bad_luck_per_order"]
            assert redefined.caveat.str.contains("before 0.2.0").all()
            new = new[new.metric.isin(old.metric)].reset_index(drop=True)
        pd.testing.assert_frame_equal(new[old.columns], old, rtol=1e-9)
    assert set(pd.read_csv(folder / "episodes.csv").version) == {release.name}
    assert (folder / "results.sqlite").read_bytes() == stored


def test_an_unfinished_folder_gives_its_rows_and_says_what_is_missing(unpacked, command):
    whole, folder = pd.read_csv(unpacked("varied") / "episodes.csv"), unpacked("unfinished")
    assert command("report", folder).code == 0
    rows = pd.read_csv(folder / "episodes.csv")
    assert len(rows) == len(whole.merge(rows)) == 30
    assert "18 of 48 episodes are missing" in (folder / "report.html").read_text("utf-8")
