"""From a name, a file or a log's header to a checked Scenario."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.core.floor import FloorPlan
from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.files.formats import check_version
from epcaw_sim.files.reading import located
from epcaw_sim.files.settings import (
    Table,
    apply_overrides,
    find_toml,
    read_extending,
    read_toml,
    validate,
)
from epcaw_sim.files.shipped import shipped
from epcaw_sim.scenario.checks import check_memory, check_scenario
from epcaw_sim.scenario.generator import USUAL_HEIGHT, USUAL_WIDTH, generate
from epcaw_sim.scenario.inventory.account import doubts, set_aside
from epcaw_sim.scenario.inventory.reading import StockList, read_inventory
from epcaw_sim.scenario.inventory.stored import inventory_from_rows, inventory_to_rows
from epcaw_sim.scenario.maps import map_text, parse_map, read_map
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.schema import MapSettings, Settings
from epcaw_sim.scenario.zoning import with_automatic_zones

Overrides = Mapping[str, Any] | None

_VERSION = Settings.model_fields["version"].default
_SHIPPED = {"map": "maps", "inventory": "inventories"}  # each section's folder under envs/
_NOT_GENERATED = {"map.seed": None, "map.width": None, "map.height": None}


def load_scenario(
    source: str | Path | Scenario = "logistics", overrides: Overrides = None
) -> Scenario:
    """A shipped scenario by name, a TOML file, a bare map file, or a changed copy of a Scenario.

    `overrides` maps dotted keys to values, such as `{"robots.count": 16}`.
    """
    scenario, reading = load_with_reading(source, overrides)
    if reading and (found := set_aside(scenario, reading) + doubts(scenario, reading)):
        message = f"{scenario.settings.inventory.file}: {'; '.join(found)}. See `epcaw check`."
        warnings.warn(message, InputWarning, stacklevel=1)
    return scenario


def load_with_reading(
    source: str | Path | Scenario, overrides: Overrides
) -> tuple[Scenario, StockList | None]:
    """As `load_scenario`, with how the inventory's file was read, if one was."""
    if isinstance(source, Scenario):
        return _changed(source, overrides) if overrides else (source, None)
    path = source if isinstance(source, Path) else _find(str(source), Path())
    if path.suffix.lower() == ".toml":
        data = read_extending(path, _find, _checked_and_anchored)
    else:
        data = {"map": {"file": str(path.absolute())}}
    settings, _ = _overridden(data, overrides)
    floor = _floor(settings.map)
    reading = _reading(settings, floor)
    scenario = Scenario(path.stem, settings, floor, reading.inventory if reading else None)
    return _runnable(scenario, str(source)), reading


def shipped_scenarios() -> dict[str, str]:
    """Each shipped scenario's description, by name."""
    paths = sorted(shipped("envs").glob("*.toml"))
    return {path.stem: read_toml(path).get("description", "") for path in paths}


def scenario_to_dict(scenario: Scenario) -> dict[str, Any]:
    """The whole scenario as JSON values, which refer to no file."""
    return {
        "name": scenario.name,
        "settings": scenario.settings.model_dump(mode="json"),
        "map": map_text(scenario.floor),
        **({"inventory": inventory_to_rows(scenario.inventory)} if scenario.inventory else {}),
    }


def scenario_from_dict(data: Mapping[str, Any]) -> Scenario:
    """The inverse of `scenario_to_dict`."""
    where = "stored scenario"
    for key, kind in (("name", str), ("settings", dict), ("map", str)):
        if not isinstance(data, Mapping) or not isinstance(data.get(key), kind):
            raise InputError(f"{where}: {key!r} is missing or damaged.")
    settings = _validated(data["settings"], where)
    floor = parse_map(data["map"], f"{where}'s map", settings.map.zones)
    rows = data.get("inventory")
    inventory = inventory_from_rows(rows, where) if settings.inventory.file else None
    return _finished(Scenario(data["name"], settings, floor, inventory), where)


def _find(name: str, folder: Path) -> Path:
    return find_toml(name, shipped("envs"), folder)


def _find_file(section: str, file: str, folder: Path) -> Path:
    return located(file, folder, shipped("envs") / _SHIPPED[section])


def _floor(settings: MapSettings) -> FloorPlan:
    if settings.generated:
        width, height = settings.width or USUAL_WIDTH, settings.height or USUAL_HEIGHT
        return generate(width, height, settings.seed or 0, settings.zones)
    folder = Path() if "file" in settings.model_fields_set else shipped("envs") / _SHIPPED["map"]
    return read_map(_find_file("map", settings.file, folder), settings.zones)


def _reading(settings: Settings, floor: FloorPlan) -> StockList | None:
    if not settings.inventory.file:
        return None
    path = _find_file("inventory", settings.inventory.file, Path())
    return read_inventory(path, settings.inventory, floor.zone_names)


def _validated(data: Table, where: str) -> Settings:
    check_version(where, "scenario", data.get("version"), _VERSION)
    return validate(Settings, data, where)


def _checked_and_anchored(table: Table, path: Path) -> Table:
    """One file of an `extends` chain, checked by itself so that an error names the right file."""
    own = _validated(table, str(path))
    files = {
        f"{section}.file": _find_file(section, keys.file, path.parent).absolute()
        for section, keys in own
        if section in _SHIPPED and "file" in keys.model_fields_set and keys.file
    }
    return apply_overrides(table, files | _replaced_layout(own, str(path)))


def _replaced_layout(own: Settings, where: str) -> Table:
    """A map file takes the place of a generated layout that is inherited."""
    if "file" not in own.map.model_fields_set:
        return {}
    if own.map.generated:
        raise InputError(
            f"{where}: 'map.seed', 'map.width' and 'map.height' generate a map, so they can't go "
            "with 'map.file'."
        )
    return _NOT_GENERATED


def _overridden(data: Table, overrides: Overrides) -> tuple[Settings, Settings]:
    """The settings with the overrides applied, and the overrides by themselves."""
    apply_overrides(data, overrides)  # refuses a key under one that is not a table
    own = _validated(apply_overrides({}, overrides), "overrides")
    before = _validated(data, "overrides")
    replaced = _replaced_layout(own, "overrides")
    if own.inventory.file and not before.inventory.file:
        stale = [f"script.{key}" for key in ("items", "orders") if getattr(before.script, key)]
        if stale:
            keys = " and ".join(map(repr, stale))
            message = f"The inventory replaces the stock, so the scenario's {keys} are dropped."
            warnings.warn(message, InputWarning, stacklevel=1)
        replaced = replaced | {key: [] for key in stale}
    merged = apply_overrides(apply_overrides(data, replaced), overrides)
    return _validated(merged, "overrides"), own


def _changed(scenario: Scenario, overrides: Overrides) -> tuple[Scenario, StockList | None]:
    """Only a file that the overrides name is read: the scenario's own may be gone."""
    before, floor, inventory = scenario.settings, scenario.floor, scenario.inventory
    settings, own = _overridden(before.model_dump(), overrides)
    named = own.map.model_fields_set
    if "file" in named or (settings.map.generated and named - {"trip"}):
        floor = _floor(settings.map)
    elif settings.map.zones != before.map.zones and _has_automatic_zones(floor, before.map.zones):
        floor = with_automatic_zones(floor.terrain, settings.map.zones)
    reading = None
    if "file" in own.inventory.model_fields_set or not settings.inventory.file:
        reading = _reading(settings, floor)
        inventory = reading.inventory if reading else None
    elif own.inventory.model_fields_set & {"encoding", "columns", "dates"}:
        raise InputError("overrides: to read the inventory anew, give 'inventory.file' too.")
    return _runnable(Scenario(scenario.name, settings, floor, inventory), scenario.name), reading


def _has_automatic_zones(floor: FloorPlan, wanted: int | None) -> bool:
    automatic = with_automatic_zones(floor.terrain, wanted)
    return automatic.zone_names == floor.zone_names and np.array_equal(automatic.zones, floor.zones)


def _runnable(scenario: Scenario, where: str) -> Scenario:
    """A stored scenario is spared the limit on memory, so that any machine's log can be opened."""
    scenario = _finished(scenario, where)
    check_memory(scenario, where)
    return scenario


def _finished(scenario: Scenario, where: str) -> Scenario:
    # Settings end up in logs that people share, so they keep no folder names.
    settings = scenario.settings
    map_file = "" if settings.map.generated else Path(settings.map.file).name
    files = {"map": map_file, "inventory": Path(settings.inventory.file).name}
    sections = {
        section: getattr(settings, section).model_copy(update={"file": file})
        for section, file in files.items()
    }
    scenario = replace(scenario, settings=settings.model_copy(update=sections))
    check_scenario(scenario, where)
    return scenario
