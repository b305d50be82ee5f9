import csv
import json
import warnings
from datetime import date

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.scenario.load import (
    load_scenario,
    scenario_from_dict,
    scenario_to_dict,
    shipped_scenarios,
)
from tests.support import NOTHING_HIDDEN, finish, started

pytestmark = pytest.mark.filterwarnings("ignore::epcaw_sim.errors.InputWarning")

# The zones of red-item are North, West and East.
STOCK = """sku,location,counted
bolt,East,2025-03-31
nut,west-R1-S2,2025-03-21
bolt,NORTH / 3,2025-01-01
bolt,East.2,2020-01-01
"""
ADVENTURE_COLUMNS = {"product": 1, "location": 2, "quantity": 5, "counted": 7}


@pytest.fixture
def keys(tmp_path):
    """Overrides that give a scenario this stock list, with 10 steps to a day."""

    def with_stock(text=STOCK, **inventory):
        (tmp_path / "stock.csv").write_text(text, encoding="utf-8")
        return {"inventory": {"file": tmp_path / "stock.csv", **inventory}, "map.trip": 40}

    return with_stock


def zones_of(keys, locations, scenario="red-item", **inventory):
    text = "sku,bin,qty\n" + "".join(f"p{n},{place},1\n" for n, place in enumerate(locations))
    loaded = load_scenario(scenario, keys(text, **inventory))
    return [loaded.places[zone] for zone, _ in loaded.records]


def test_rows_give_the_products_the_items_and_their_records(keys):
    scenario = load_scenario("red-item", keys())
    assert (scenario.products, scenario.item_counts) == (("bolt", "nut"), (3, 1))
    assert scenario.items == ("bolt #1", "bolt #2", "bolt #3", "nut")
    assert scenario.records == ((2, 0), (0, 890), (2, 3650), (1, 100))


def test_keys_set_today_the_length_of_a_day_and_the_oldest_age(keys):
    scenario = load_scenario("red-item", keys(today=date(2025, 3, 26), day=1, oldest=30))
    assert [age for _, age in scenario.records] == [0, 1200, 1200, 200]


def test_undated_records_are_spread_over_the_counting_cycle(keys):
    text = "sku,bin\n" + "".join(f"p{n},A1\n" for n in range(200))
    ages = [age for _, age in load_scenario("logistics", keys(text)).records]
    counts, _ = np.histogram(ages, 4, (0, 24 * 40))
    assert counts.sum() == 200 and np.ptp(counts) <= 2


@pytest.mark.parametrize(
    ("locations", "inventory", "expected"),
    [
        (["RM2-R1", "RM1-R1-S1", "rm1/R7", "COLD ROOM"], {}, "East West West North"),
        (["WH/Stock/B/1", "WH/Stock/A/1", "WH/Stock/A/2"], {}, "West North North"),
        (["A-1", "A-2", "B-1"], {"depth": 2}, "North West East"),
        (["source-1", "source-2", "source-2-top"], {}, "North West West"),
        (["1", "2", "3", "10", "11", "20"], {}, "North North West West East East"),
        (["North", "Cellar", "Attic"], {}, "North East West"),
        (["North", "West", "East", "Attic"], {}, "North West East North"),
    ],
)
def test_a_location_gives_a_zone_by_name_or_by_its_area(keys, locations, inventory, expected):
    assert zones_of(keys, locations, **inventory) == expected.split()


def test_the_ledger_starts_with_the_records_and_without_drift_they_are_true(keys):
    simulation = started("red-item", **keys(), **NOTHING_HIDDEN)
    records = simulation.views().records()
    assert records["value"].tolist() == simulation.truth("stock").tolist() == [2, 0, 2, 1]
    assert records["step"].tolist() == [0, -890, -3650, -100]


def test_an_older_record_is_less_to_be_trusted(keys):
    env = epcaw_sim.parallel_env("red-item", overrides=keys())
    observations, _ = env.reset(seed=0)
    assert env.observation_space("robot_0").contains(observations["robot_0"])
    fresh, _, old, _ = env.posterior("stock")[:, 2]
    assert fresh > 0.9 > 0.4 > old


@pytest.mark.parametrize("name", shipped_scenarios())
def test_any_shipped_scenario_takes_an_inventory(name):
    simulation = started(name, steps=30, **{"inventory.file": "hardware.csv"})
    finish(simulation, "solo")
    assert len(simulation.truth("stock")) == 24


def test_what_is_set_aside_or_guessed_is_warned_of(keys):
    with pytest.warns(InputWarning, match="hardware.csv: left out 2 of 26 rows"):
        load_scenario("tiny", {"inventory.file": "hardware.csv"})
    with pytest.warns(InputWarning, match="no date for 1 of 2.*of 1 of 2 items.*no quantity"):
        load_scenario("logistics", keys("sku,bin,counted\nx,A1,2025-01-01\ny,Attic,"))
    with pytest.warns(InputWarning) as heard:
        load_scenario("red-item", keys())
    assert "'script.items' and 'script.orders' are dropped" in str(heard[0].message)
    with warnings.catch_warnings(action="error"):
        load_scenario("logistics", keys("sku,bin,qty\nx,A1,1"))


def test_the_file_is_relative_to_the_scenario_that_names_it(tmp_path):
    (tmp_path / "my site" / "data").mkdir(parents=True)
    (tmp_path / "my site" / "data" / "März list.csv").write_text(STOCK, encoding="utf-8")
    site = "[inventory]\nfile = 'data\\März list.csv'"
    (tmp_path / "my site" / "site.toml").write_text(site, encoding="utf-8")
    (tmp_path / "child.toml").write_text('extends = "my site/site.toml"')
    assert load_scenario(tmp_path / "child.toml").products == ("bolt", "nut")
    assert len(load_scenario(tmp_path / "child.toml", {"inventory.file": ""}).products) == 28


def test_a_stored_scenario_needs_neither_the_file_nor_its_folder(keys, tmp_path):
    scenario = load_scenario("red-item", keys(today=date(2025, 4, 1)))
    on_another_map = {"map.seed": 1, "stock.zones": {}, "script": {}}
    expected = load_scenario("red-item", keys(today=date(2025, 4, 1)) | on_another_map)
    (tmp_path / "stock.csv").unlink()
    text = json.dumps(scenario_to_dict(scenario))
    assert tmp_path.name not in text
    assert json.loads(text)["inventory"][1] == ["bolt", "NORTH / 3", "2025-01-01"]
    again = scenario_from_dict(json.loads(text))
    assert (again.items, again.records) == (scenario.items, scenario.records)
    assert load_scenario(again, on_another_map).records == expected.records != scenario.records
    with pytest.raises(InputError, match="to read the inventory anew"):
        load_scenario(again, {"inventory.dates": "day-first"})


@pytest.mark.parametrize(
    "rows",
    [None, [], [["a", "A"]], [["a", "A", None]] * 65, [[name, "A", None] for name in "aba"]],
)
def test_a_damaged_stored_inventory_is_bad_input(keys, rows):
    stored = scenario_to_dict(load_scenario("tiny", keys()))
    with pytest.raises(InputError, match="'inventory' is missing or damaged"):
        scenario_from_dict(stored | {"inventory": rows})


def test_a_log_verifies_after_the_inventory_is_gone(command, tmp_path):
    stock, log = tmp_path / "stock.csv", tmp_path / "run.jsonl.gz"
    stock.write_text(STOCK)
    ran = command("run", "tiny", "--set", f"inventory.file={stock}", "--log", log, "--json")
    stock.unlink()
    replayed = command("replay", log, "--verify", "--json")
    assert (replayed.code, json.loads(replayed.out)) == (0, json.loads(ran.out))


@pytest.mark.parametrize(
    ("name", "columns", "cells"),
    [
        ("openboxes_mainWarehouseInventory.csv", {}, (0, 6)),
        ("magento_stock_sources.csv", {}, (1, 3)),
        ("adventureworks_ProductInventory.csv", ADVENTURE_COLUMNS, (0, 4)),
    ],
)
def test_every_public_inventory_runs_an_episode(shared_data, name, columns, cells):
    path, (product, quantity) = shared_data / "inventory" / name, cells
    rows = list(csv.reader(path.read_text().splitlines(), delimiter="\t" if columns else ","))
    in_stock = [row[product] for row in rows[not columns :] if float(row[quantity]) > 0]
    simulation = started(steps=150, inventory={"file": path, "columns": columns})
    assert sorted(item.product for item in simulation.scenario.inventory.items) == sorted(in_stock)
    finish(simulation, "epcaw")
    assert simulation.summary("")["deliveries"] > 0


def test_every_public_map_runs_with_an_inventory(shared_data):
    maps = sorted((shared_data / "maps").iterdir())
    assert len(maps) >= 5
    for path in maps:
        simulation = started(path, steps=200, **{"inventory.file": "hardware.csv"})
        decisions, _ = finish(simulation, "solo")
        assert any(decision.plans for decision in decisions), path.name
