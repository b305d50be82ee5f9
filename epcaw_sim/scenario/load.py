"""From a name, a file or a log's header to a checked Scenario."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.core.errors import InputError
from epcaw_sim.core.files import is_file
from epcaw_sim.core.floor import FloorPlan
from epcaw_sim.core.settings import (
    Table,
    apply_overrides,
    find_toml,
    read_extending,
    read_toml,
    validate,
)
from epcaw_sim.core.shipped import shipped
from epcaw_sim.scenario.checks import check_scenario
from epcaw_sim.scenario.maps import map_text, parse_map, read_map
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.schema import Settings
from epcaw_sim.scenario.zoning import with_automatic_zones

_VERSION = Settings.model_fields["version"].default


def load_scenario(
    source: str | Path | Scenario = "logistics", overrides: Mapping[str, Any] | None = None
) -> Scenario:
    """A shipped scenario by name, a TOML file, a bare map file, or a changed copy of a Scenario.

    `overrides` maps dotted keys to values, such as `{"robots.count": 16}`.
    """
    if isinstance(source, Scenario):
        return _changed(source, overrides) if overrides else source
    path = source if isinstance(source, Path) else _find(str(source), Path())
    if path.suffix.lower() == ".toml":
        data = read_extending(path, _find, _checked_and_anchored)
    else:
        data = {"map": {"file": str(path.absolute())}}
    settings = _validated(apply_overrides(data, overrides), "overrides")
    folder = Path() if "file" in settings.map.model_fields_set else shipped("envs") / "maps"
    floor = read_map(_find_map(settings.map.file, folder), settings.map.zones)
    return _assembled(path.stem, settings, floor, str(source))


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
    }


def scenario_from_dict(data: Mapping[str, Any]) -> Scenario:
    """The inverse of `scenario_to_dict`."""
    where = "stored scenario"
    for key, kind in (("name", str), ("settings", dict), ("map", str)):
        if not isinstance(data, Mapping) or not isinstance(data.get(key), kind):
            raise InputError(f"{where}: {key!r} is missing or damaged.")
    settings = _validated(data["settings"], where)
    floor = parse_map(data["map"], f"{where}'s map", settings.map.zones)
    return _assembled(data["name"], settings, floor, where)


def _find(name: str, folder: Path) -> Path:
    return find_toml(name, shipped("envs"), folder)


def _find_map(file: str, folder: Path) -> Path:
    fallback = shipped("envs") / "maps" / file
    return fallback if is_file(fallback) and not is_file(folder / file) else folder / file


def _validated(data: Table, where: str) -> Settings:
    # A newer file may well have keys that we don't know, so its version is the thing to report.
    version = data.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise InputError(
            f"{where}: this scenario is in version {version} of the format, and this epcaw-sim "
            f"reads version {_VERSION}. Upgrade epcaw-sim."
        )
    return validate(Settings, data, where)


def _checked_and_anchored(table: Table, path: Path) -> Table:
    """One file of an `extends` chain, checked by itself so that an error names the right file."""
    settings = _validated(table, str(path))
    if "file" not in settings.map.model_fields_set:
        return table
    file = _find_map(settings.map.file, path.parent).absolute()
    return apply_overrides(table, {"map.file": file})


def _changed(scenario: Scenario, overrides: Mapping[str, Any]) -> Scenario:
    before = scenario.settings.map
    data = scenario.settings.model_dump(exclude={"map": {"file"}})
    settings = _validated(apply_overrides(data, overrides), "overrides")
    floor = scenario.floor
    if "file" in settings.map.model_fields_set:
        floor = read_map(_find_map(settings.map.file, Path()), settings.map.zones)
    else:
        settings = _with_map_file(settings, before.file)
        if settings.map.zones != before.zones and _has_automatic_zones(floor, before.zones):
            floor = with_automatic_zones(floor.terrain, settings.map.zones)
    return _assembled(scenario.name, settings, floor, scenario.name)


def _has_automatic_zones(floor: FloorPlan, wanted: int | None) -> bool:
    automatic = with_automatic_zones(floor.terrain, wanted)
    return automatic.zone_names == floor.zone_names and np.array_equal(automatic.zones, floor.zones)


def _assembled(name: str, settings: Settings, floor: FloorPlan, where: str) -> Scenario:
    # Settings end up in logs that people share, so they keep no folder names.
    scenario = Scenario(name, _with_map_file(settings, Path(settings.map.file).name), floor)
    check_scenario(scenario, where)
    return scenario


def _with_map_file(settings: Settings, file: str) -> Settings:
    return settings.model_copy(update={"map": settings.map.model_copy(update={"file": file})})
