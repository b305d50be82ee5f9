import json
import subprocess
import sys

import pytest

from epcaw_sim.cli.main import main
from tests.support import finish, started

DESIGNED = (  # noqa: SIM905
    "scenario team seed steps belief_source orders on_time success brier gap ece wrong_records "
    "overconfidence bits failed_epistemic failed_execution failed_communication failed_coordination"
).split()


@pytest.fixture
def epcaw(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["epcaw", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


def test_list_names_the_shipped_scenarios_and_teams(epcaw):
    code, out, _ = epcaw("list")
    assert code == 0
    assert all(name in out for name in ("logistics", "red-item", "tiny", "solo", "epcaw", "random"))


def test_check_reports_the_sizes(epcaw):
    found = json.loads(epcaw("check", "tiny", "--set", "robots.count=3", "--json")[1])
    expected = {"width": 11, "height": 7, "zones": 2, "robots": 3, "products": 2, "items": 4}
    assert expected.items() <= found.items()


def test_run_prints_the_flat_summary(epcaw):
    keys = ("--set", "steps=150", "--set", "team.council.size=3")
    code, out, _ = epcaw("run", "--seed", 3, *keys, "--json")
    finish(simulation := started(seed=3, steps=150), "epcaw", **{"council.size": 3})
    assert (code, json.loads(out)) == (0, simulation.summary("epcaw"))
    assert set(DESIGNED) <= json.loads(out).keys()


def test_run_prints_a_table_for_people(epcaw):
    assert "0 of 1 orders on time" in epcaw("run", "red-item", "--team", "solo")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "logistic"], "Did you mean 'logistics'"),
        (["run", "--team", "sollo"], "Did you mean 'solo'"),
        (["run", "--set", "robots.cont=3"], "Did you mean 'robots.count'"),
        (["run", "--set", "robots.count"], "KEY=VALUE"),
        (["run", "--seed", "-1"], "seed"),
        (["check", "nowhere.map"], "nowhere.map"),
    ],
)
def test_bad_input_gets_one_message_and_exit_2(epcaw, arguments, message):
    code, out, err = epcaw(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_help_loads_neither_numba_nor_pygame():
    command = [sys.executable, "-X", "importtime", "-m", "epcaw_sim", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert "numba" not in imported and "pygame" not in imported
