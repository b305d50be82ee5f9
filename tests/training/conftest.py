from dataclasses import replace

import pytest

from epcaw_sim.rl.training.regimes import CENTRAL, REGIMES


@pytest.fixture
def epcaw(monkeypatch, command, tmp_path):
    """Runs a command line in tmp_path, and returns its exit code, standard output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        ended = command(*line.split())
        return ended.code, ended.out, ended.err

    return run


@pytest.fixture
def extra(optional_module):
    optional_module("sb3_contrib")


@pytest.fixture
def few_worlds(extra, monkeypatch):
    """Eight robots at once, so that a round takes a moment."""
    for control, regime in REGIMES.items():
        monkeypatch.setitem(REGIMES, control, replace(regime, slots=8))
    monkeypatch.setattr("epcaw_sim.rl.training.regimes.CENTRAL", replace(CENTRAL, slots=8))
