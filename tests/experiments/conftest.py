import os
import subprocess
import sys
from pathlib import Path

import pytest

import epcaw_sim
from epcaw_sim.cli.main import main
from epcaw_sim.experiments import report

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes longer than these tests' episodes. Returns the charts that were asked for."""
    charts = {}

    def note(folder, asked, workers):
        charts.update({chart.name: chart for chart in asked})
        return {}

    monkeypatch.setattr(report, "_save_figures", note)
    return charts


@pytest.fixture
def evaluate(tmp_path, undrawn):
    """`epcaw_sim.evaluate` on a few short episodes of `tiny`, into a folder under tmp_path."""

    def run(teams=("solo",), out="out", scenarios="tiny", **changes):
        overrides = {"steps": 60} | changes.pop("overrides", {})
        arguments = {"episodes": 4, "seed": 0, "progress": False, "overrides": overrides} | changes
        return epcaw_sim.evaluate(scenarios, teams=teams, out=tmp_path / out, **arguments)

    return run


@pytest.fixture
def epcaw(monkeypatch, capsys, tmp_path):
    """Runs the command in tmp_path, and returns its exit code, standard output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["epcaw", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            main()
        return (end.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def elsewhere(tmp_path):
    """The options of another process, which can import the package and `contestants`."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, HERE)))}
    return {"cwd": tmp_path, "env": environment, "text": True}


@pytest.fixture
def python(elsewhere):
    """Runs Python in another process."""
    return lambda *words: subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, **elsewhere
    )
