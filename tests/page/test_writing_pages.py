"""The commands that write pages, and the reports that link to them."""

import csv
import re
import shlex

import pytest

import epcaw_sim
from epcaw_sim.core.decision import Call
from epcaw_sim.core.events import ModelCalled
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.render.page import document, limits, storage


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_watch_replay_and_python_write_the_same_page(command, tmp_path):
    assert command("watch", "red-item", "--log", "a.gz", "--save", "live.html").code == 0
    assert command("replay", "a.gz", "--save", "replayed.HTML").code == 0
    pages = [(tmp_path / name).read_text("utf-8") for name in ("live.html", "replayed.HTML")]
    assert pages == [epcaw_sim.load_replay("a.gz").show().html] * 2


def test_a_page_replaces_only_a_page(command, tmp_path):
    (tmp_path / "mine.html").write_text("<!doctype html><p>Mine.")
    refused = command("replay", "red-item-solo", "--save", "mine.html")
    assert refused.code == 2 and "not a replay's page" in refused.err
    assert (tmp_path / "mine.html").read_text().endswith("Mine.")
    for log in ("red-item-solo", "red-item-epcaw"):
        assert command("replay", log, "--save", "a.html").code == 0
    assert "<title>epcaw on" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    "limit",
    [
        [(limits, "MOST_ROBOT_STEPS", 60)],
        [(limits, "MOST_PROBABILITIES", 2000)],
        [(document, "MOST_PACKED", 1500), (storage, "_BLOCK_BYTES", 1)],
    ],
)
def test_a_log_too_large_for_a_page_is_told_a_range_that_fits(
    command, tmp_path, monkeypatch, limit
):
    for change in limit:
        monkeypatch.setattr(*change)
    words = ("replay", "red-item-solo", "--save", "a.html")
    refused = command(*words, "--from", 5)
    assert (refused.code, refused.err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    advice = re.search(r"--from 5 --to \d+", refused.err)[0]
    assert command(*words, *shlex.split(advice)).code == 0
    with pytest.raises(epcaw_sim.InputError, match=r"show\(first=0, last=\d+\)"):
        epcaw_sim.load_replay("red-item-solo").show()


def test_a_models_words_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_TEXT", 250)
    calls = [ModelCalled(step, Call(0, "", "", "x" * 100)) for step in (1, 5, 9, 12)]
    header = epcaw_sim.load_replay("red-item-solo").header
    with pytest.raises(epcaw_sim.InputError, match="--from 2 --to 11"):
        limits.check_size([header], calls, range(2, 41))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("watch --set steps=40000 --save a.html", "--from 0 --to 31249"),
        ("watch --from 3", "need --save"),
        ("watch --from 3 --save a.png", "need --save"),
        ("watch --step 3 --to 5 --save a.gif", "only one"),
        ("watch --from 5 --step 3 --save a.html", "no step 3"),
        ("replay red-item-solo --to 41 --save a.html", "no step 41"),
        ("replay red-item-solo --from 9 --to 3 --save a.html", "before it begins"),
    ],
)
def test_steps_that_cannot_be_saved_are_refused_before_any_is_played(
    command, tmp_path, monkeypatch, words, message
):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.delattr(Simulation, "step")
    refused = command(*words.split())
    assert (refused.code, list(tmp_path.iterdir())) == (2, []) and message in refused.err


def test_a_report_links_to_each_teams_worst_and_most_overconfident_episodes(browse, tmp_path):
    options = {"teams": ["solo", "epcaw"], "episodes": 4, "overrides": {"steps": 120}}
    result = epcaw_sim.evaluate("logistics", **options, out="a #1", logs="worst", progress=False)
    with (result.folder / "episodes.csv").open() as file:
        episodes = list(csv.DictReader(file))
    reader = browse(result.report)
    for team in options["teams"]:
        own = [row for row in episodes if row["team"] == team]
        worst = min(own, key=lambda row: float(row["success"]))
        surest = max(own, key=lambda row: float(row["overconfidence"]))
        for column, row in enumerate((worst, surest)):
            line = reader.frame.locator("tr:has(a)").filter(has_text=team)
            line.get_by_role("link").nth(column).click()
            reader.frame.wait_for_selector(".card .place")
            assert reader.text("h1") == f"{team} on logistics seed {row['seed']}"
            assert f"at step {reader.step}" in reader.text(".why")
            reader.tab.go_back()


def test_a_report_has_no_replays_without_logs_and_outlives_a_damaged_one(command, tmp_path):
    words = ("eval", "tiny", "--teams", "solo", "--episodes", 1, "--jobs", 1, "--out")
    command(*words, "none")
    assert "Replays" not in (tmp_path / "none/report.html").read_text("utf-8")
    command(*words, "kept", "--logs", "worst")
    next((tmp_path / "kept/logs").iterdir()).write_text("not a log")
    assert command("report", "kept").code == 0
    assert "no page could be made" in (tmp_path / "kept/report.html").read_text("utf-8")
