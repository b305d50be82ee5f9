import re

import pytest

from epcaw_sim import make_team
from epcaw_sim.errors import InputError
from epcaw_sim.files.settings import parse_assignments
from epcaw_sim.scenario.load import load_scenario


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "typed.toml").write_text(text, encoding="utf-8")
        return tmp_path / "typed.toml"

    return save


def test_letter_case_is_ignored_in_keys_shipped_names_and_choices(saved):
    text = 'Extends = "Red-Item"\nCONTROL = "Plans"\n[Robots]\nCount = 4\n[Stock.Zones]\nWEST = 2'
    typed = load_scenario(saved(text), {"Steps": 7, "ROBOTS.strong": 1})
    clean = {"control": "plans", "robots": {"count": 4, "strong": 1}, "stock.zones.West": 2}
    assert (
        typed.settings
        == load_scenario("red-item", clean | {"steps": 7, "description": ""}).settings
    )
    team = make_team(saved('extends = "EPCAW"\n[Council]\nSize = 3'))
    assert team.settings.council == make_team("epcaw", {"council.size": 3}).settings.council


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("stock.drift = 0,5", "like 0.5 and 10000"),
        ("steps = 10,000", "like 0.5 and 10000"),
        ("steps = 10 000", "like 0.5 and 10000"),
        ("steps = 10.000", "Write 10 or 10000"),
        ("control = “plans”", "straight quotes"),
        ("control = plans", "text in quotes"),
        ("stock.survey = True", "lower case"),
        ("steps: 10", "key = value"),
        ("steps\u00a0= 10", "special space"),
        ("; a comment\nsteps = 10", "starts with #"),
        ('map.file = "C:\\Users\\shed.map"', "forward slashes"),
        ('map.file = "maps\\new.map"', "forward slashes"),
        ("steps = 10\nSteps = 20", "'Steps' is not a key"),
    ],
)
def test_a_slip_in_a_toml_file_gets_advice_on_its_cause(saved, text, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        load_scenario(saved(text))


def test_a_point_and_three_zeros_is_ambiguous_only_for_a_whole_number():
    assert load_scenario("tiny", parse_assignments(["stock.drift=2.000"])).settings.stock.drift == 2
    with pytest.raises(InputError, match="Write 2 or 2000"):
        load_scenario("tiny", parse_assignments(["steps=2.000"]))


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (tmp_path / "shed.map").write_text("g....x")
    assert load_scenario("tiny", {"map.file": "~/shed.map"}).floor.width == 6
