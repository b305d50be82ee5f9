import contextlib
import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epcaw_sim.errors import InputError
from epcaw_sim.files.settings import apply_overrides, parse_assignments
from epcaw_sim.scenario.load import (
    load_scenario,
    scenario_from_dict,
    scenario_to_dict,
    shipped_scenarios,
)
from epcaw_sim.scenario.schema import Settings

FORMATS = Path(__file__).resolve().parent.parent / "formats"
SAMPLE = FORMATS / "scenario-v1.toml"
LAYOUT = "..........\n.xx.xx.xx.\n..........\n.xx.xx.xx.\n..........\n....g.....\n"


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write_file


def test_a_version_1_scenario_keeps_opening():
    scenario = load_scenario(SAMPLE)
    assert (scenario.name, scenario.steps, scenario.robots) == ("scenario-v1", 120, 3)
    assert scenario.products == ("red", "café")
    assert scenario.places == ("West", "North East", "Yard", "missing")
    assert scenario.settings.script.robots == [(2, 1), (8, 2)]


def test_every_shipped_scenario_loads_and_is_described():
    assert "logistics" in shipped_scenarios()
    for name, description in shipped_scenarios().items():
        assert load_scenario(name).name == name
        assert description


def test_a_misspelt_scenario_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'logistics'"):
        load_scenario("logistic")


def test_a_bare_map_gets_the_default_settings(write):
    scenario = load_scenario(str(write("shed.txt", LAYOUT)))
    assert (scenario.name, scenario.floor.width) == ("shed", 10)
    assert scenario.settings == Settings(map={"file": "shed.txt"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_how_a_scenario_was_saved_changes_nothing(write, encoding):
    write("map-v1.map", (FORMATS / "map-v1.map").read_text())
    path = write("saved.TOML", "")
    path.write_bytes(SAMPLE.read_text("utf-8").replace("\n", " \r\n").encode(encoding))
    assert load_scenario(path).settings == load_scenario(SAMPLE).settings


def test_extending_merges_tables_replaces_lists_and_drops_the_description(write):
    text = f"extends = '{SAMPLE}'\nrobots.count = 4\nskill.slip = [0.1, 0.2, 0.3]"
    settings = load_scenario(write("child.toml", text)).settings
    assert (settings.robots.count, settings.robots.battery) == (4, 6.0)
    assert settings.skill.slip == [0.1, 0.2, 0.3]
    assert settings.description == ""


def test_a_map_is_found_beside_the_file_that_names_it(write, tmp_path, monkeypatch):
    write("base/floor.map", LAYOUT)
    write("base/base.toml", "map.file = 'floor.map'")
    write("floor.map", LAYOUT + "..........")
    child = write("child.toml", "extends = 'base/base.toml'")
    monkeypatch.chdir(tmp_path)
    assert load_scenario(child).floor.height == 6
    assert load_scenario("base/base.toml", {"map.file": "floor.map"}).floor.height == 7


def test_a_copy_can_extend_the_shipped_scenario_of_its_own_name(write):
    copy = load_scenario(write("logistics.toml", "extends = 'logistics'\nsteps = 7"))
    assert copy.steps == 7
    assert np.array_equal(copy.floor.terrain, load_scenario().floor.terrain)


def test_a_shipped_map_is_found_from_any_folder(write):
    floor = load_scenario(write("mine.toml", "map.file = 'logistics.map'")).floor
    assert np.array_equal(floor.terrain, load_scenario().floor.terrain)


def test_a_circle_of_extends_is_refused(write):
    write("b.toml", "extends = 'a.toml'")
    with pytest.raises(InputError, match=r"a\.toml -> b\.toml -> a\.toml"):
        load_scenario(write("a.toml", "extends = 'b.toml'"))


def test_an_error_names_the_file_that_holds_it(write):
    write("parent.toml", "robots.cuont = 2")
    with pytest.raises(InputError, match=r"parent\.toml: 'robots.cuont'"):
        load_scenario(write("child.toml", "extends = 'parent.toml'"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\nnovelty = 1", "version 2 .* Upgrade"),
        ("version = true", "'version'"),
        ("steps = 1\nsteps 2", "not valid TOML.*line 2"),
        ('map.file = "C:\\maps\\a.map"', "forward slashes"),
        ("map.file = 'absent.map'", r"absent\.map: there is no such file"),
        ("extends = 3", "'extends' should be"),
        ("extends = 'nowhere'", "'nowhere' is neither"),
        ("extend = 'logistics'", "Did you mean 'extends'"),
        ("steps = " + "[" * 5000, "nested too deeply"),
        ("a" + ".a" * 2000 + " = 1", "limit of 32 parts"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load_scenario(write("bad.toml", text))


def test_an_assignment_is_toml_if_it_can_be_and_otherwise_text():
    texts = ["a=1", "b.c = 0.5", "d=true", "e=[1, 2]", "f=maps/x=1.map", 'g="7"', "h="]
    values = {"a": 1, "b.c": 0.5, "d": True, "e": [1, 2], "f": "maps/x=1.map", "g": "7", "h": ""}
    assert parse_assignments(texts) == values
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_assignments(["steps"])


def test_overrides_merge_into_a_copy_and_an_empty_table_clears():
    data = {"a": {"b": 1, "c": 2}, "d": {"e": 3}}
    assert apply_overrides(data, {"a": {"b": 5}, "d": {}}) == {"a": {"b": 5, "c": 2}, "d": {}}
    assert apply_overrides(data, {"a.b": 5})["a"] == {"b": 5, "c": 2}
    assert data == {"a": {"b": 1, "c": 2}, "d": {"e": 3}}


@pytest.mark.parametrize(
    ("count", "slip"), [(5, (0, 1)), ("5", "[0, 1]"), (np.int64(5), np.array([0.0, 1.0]))]
)
def test_an_override_may_be_a_value_or_its_text(count, slip):
    settings = load_scenario(SAMPLE, {"robots.count": count, "skill.slip": slip}).settings
    assert (settings.robots.count, settings.skill.slip) == (5, [0.0, 1.0])


def item(**changes):
    return {"script.items": [{"item": 0, "record": "West", "place": "Yard", **changes}]}


def order(**changes):
    return {"script.orders": [{"product": "red", "deadline": 9, **changes}]}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"robots.cuont": 2}, "Did you mean 'robots.count'?"),
        ({"robot.count": 2}, "Did you mean 'robots.count'?"),
        ({"robot.cuont": 2}, "Did you mean 'robots.count'?"),
        ({"budget": 2}, "Did you mean 'radio.budget'?"),
        ({"radio.zzz": 2}, "The keys here are: budget"),
        (item(seen=[0]), "Did you mean 'script.items[0].seen_by'?"),
        ({"script.items": [{"item": 0}]}, "'script.items[0].record' is required"),
        ({"robots": 4}, "'robots' should be a table"),
        ({"steps.each": 4}, "'steps' is not a table"),
        ({"robots..count": 4}, "should be a dotted key"),
        ({"robots.count": 0}, "'robots.count' is 0: should be greater"),
        ({"robots.count": 2.5}, "'robots.count' is 2.5"),
        ({"robots.count": True}, "'robots.count' should be a number"),
        ({"skill.slip": [0.1, False]}, "'skill.slip[1]' should be a number"),
        ({"radio.loss": "nan"}, "'radio.loss' is 'nan'"),
        ({"stock.products": 0}, "'stock.products' is 0: should be greater"),
        ({"stock.products": ["a", 2]}, "'stock.products[1]' is 2"),
        ({"stock.products": []}, "at least one product"),
        ({"stock.products": ["red", " "]}, "an empty name"),
        ({"stock.products": ["red", "red"]}, "'red' twice"),
        ({"stock.products": 10_000, "stock.items": 3}, "30,000 items"),
        ({"stock.zones.Wets": 2}, "no such zone. Did you mean 'West'?"),
        ({"stock.zones.missing": 2}, "no such zone"),
        ({"robots.count": 13}, "24 plain floor cells have room for 12"),
        ({"robots.count": 1}, "2 starts, but 'robots.count' is 1"),
        ({"script.robots": [[11, 1]]}, "off a map"),
        ({"script.robots": [[5, 2]]}, "which is a gate"),
        ({"script.robots": [[2, 1], [2, 1]]}, "robot 0 starts too"),
        (item(item=4), "items are numbered from 0 to 3"),
        (item(record="yard"), "Did you mean 'Yard'?"),
        (item(place="Roof"), "'script.items[0].place' names 'Roof'"),
        (item(seen_by=[3]), "robots are numbered from 0 to 2"),
        (item(place="missing", seen_by=[0]), "nobody can see a missing item"),
        ({"script.items": item()["script.items"] * 2}, "a second time"),
        (order(product="rde"), "no such product"),
        (order(dock=2), "docks are numbered from 0 to 1"),
        (order(robot=3), "robots are numbered from 0 to 2"),
        (order(step=10), "before the order arrives"),
    ],
)
def test_a_bad_setting_is_refused_by_its_key(overrides, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_scenario(SAMPLE, overrides)


def test_beliefs_too_large_for_memory_are_refused(write):
    path = write("long.map", "\n".join(["x" * 1000, "g" + "." * 999, "." * 1000, "." * 1000]))
    sizes = {"robots.count": 1000, "stock.products": 10_000, "stock.items": 1, "map.zones": 10}
    with pytest.raises(InputError, match="limit of 100,000,000"):
        load_scenario(path, sizes)


def test_two_robots_fit_wherever_there_are_two_plain_cells(write):
    assert load_scenario(write("m.map", "g..x"), {"robots.count": 2}).robots == 2


def test_a_stored_scenario_is_complete_and_names_no_folder():
    scenario = load_scenario(SAMPLE)
    text = json.dumps(scenario_to_dict(scenario), allow_nan=False)
    assert FORMATS.name not in text
    again = scenario_from_dict(json.loads(text))
    assert (again.name, again.settings) == (scenario.name, scenario.settings)
    assert np.array_equal(again.floor.terrain, scenario.floor.terrain)
    assert np.array_equal(again.floor.zones, scenario.floor.zones)


@pytest.mark.parametrize("key", ["name", "settings", "map"])
def test_a_damaged_stored_scenario_is_bad_input(key):
    with pytest.raises(InputError, match=f"'{key}' is missing or damaged"):
        scenario_from_dict({**scenario_to_dict(load_scenario(SAMPLE)), key: None})


def test_a_scenario_takes_overrides_after_its_files_are_gone(write):
    path = write("shed.map", LAYOUT)
    overrides = {"robots.count": 3, "map.zones": 6}
    scenario, expected = load_scenario(path), load_scenario(path, overrides)
    path.unlink()
    assert scenario_to_dict(load_scenario(scenario, overrides)) == scenario_to_dict(expected)
    assert len(expected.floor.zone_names) != len(scenario.floor.zone_names)


def test_overriding_a_scenario_keeps_named_zones_unless_the_map_is_replaced(write):
    scenario = load_scenario(SAMPLE)
    assert load_scenario(scenario, {"map.zones": 2}).places == scenario.places
    replaced = {"map.file": write("shed.map", LAYOUT), "stock.zones": {}, "script": {}}
    assert load_scenario(scenario, replaced).floor.width == 10


KEYS = [
    f"{name}.{key}" if key else name
    for name, value in Settings().model_dump().items()
    for key in ["", *(value if isinstance(value, dict) else [])]
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.sampled_from(KEYS) | st.text(max_size=6), VALUES)
def test_any_override_is_taken_or_refused(key, value):
    with contextlib.suppress(InputError):
        json.dumps(scenario_to_dict(load_scenario(SAMPLE, {key: value})), allow_nan=False)


@given(st.integers(0, 750), st.integers(0, 5), st.binary(max_size=3))
def test_a_damaged_scenario_file_is_read_or_refused(tmp_path_factory, at, removed, inserted):
    folder = tmp_path_factory.getbasetemp()
    data = SAMPLE.read_bytes()
    (folder / "map-v1.map").write_bytes((FORMATS / "map-v1.map").read_bytes())
    (folder / "damaged.toml").write_bytes(data[:at] + inserted + data[at + removed :])
    with contextlib.suppress(InputError):
        load_scenario(folder / "damaged.toml")
