"""Miniatures of the two suites, with shipped results of their own."""

import csv
import shutil
from dataclasses import replace

import pytest

from docs.figures.sources.suites import measure_suite
from epcaw_sim.bench import cards, suites
from epcaw_sim.bench.suites import SUITES, Suite, SuiteTask
from epcaw_sim.experiments import report

SHORT = {"steps": 100, "stock.record_error": 0.7, "orders.rate": 0.6, "orders.deadline": 1.3}
MINI = Suite(
    "mini-v1",
    "",
    [
        SuiteTask("plain", "", "tiny", SHORT),
        SuiteTask("lossy", "", "tiny", SHORT | {"radio.loss": 0.5, "stock.drift": 8}),
    ],
    episodes=6,
    floor="solo",
    teams=("solo", "epcaw", "random"),
)


def rows_of(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))


def scores_in(folder):
    """By team and task: the score, its interval and its note."""
    return {
        (row["team"], row["task"]): (
            *(float(row[name] or "nan") for name in ("score", "low", "high")),
            row["note"],
        )
        for row in rows_of(folder / "scores.csv")
    }


@pytest.fixture(scope="module")
def miniatures(tmp_path_factory):
    """`mini-v1` is added, `agents-v1` keeps one game, and no chart is drawn."""
    data = tmp_path_factory.mktemp("data")
    shutil.copy(cards.DATA / "agents-v1.json", data)
    agents = replace(SUITES["agents-v1"], tasks=SUITES["agents-v1"].tasks[:1])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cards, "DATA", data)
        patch.setattr(report, "_draw", lambda chart, usual: (b"", b""))
        patch.setitem(suites.SUITES, MINI.name, MINI)
        patch.setitem(suites.SUITES, agents.name, agents)
        measure_suite(MINI, data / "shipped", jobs=1)
        yield


@pytest.fixture
def bench(miniatures, command, tmp_path, monkeypatch):
    """`bench("epcaw")` plays `mini-v1` into the folder `out`, and gives `.scores` too."""
    monkeypatch.chdir(tmp_path)

    def run(teams, *words, suite=MINI.name, out="out"):
        jobs = () if {"--jobs", "--cluster"} & set(words) else ("--jobs", 1)
        done = command("bench", suite, "--teams", teams, "--out", out, *jobs, *words)
        done.folder = tmp_path / out
        done.scores = scores_in(done.folder) if (done.folder / "scores.csv").exists() else None
        return done

    return run


@pytest.fixture
def check(command):
    return lambda folder: command("bench", "--verify", folder, "--jobs", 1)
