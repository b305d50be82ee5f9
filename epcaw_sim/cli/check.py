"""`epcaw list` and `epcaw check`"""

import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epcaw_sim.cli.options import AsJson, Assignments, ScenarioName
from epcaw_sim.cli.output import print_rows
from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.files.formats import MAP, PNG
from epcaw_sim.files.writing import check_writable, replacing

if TYPE_CHECKING:
    from epcaw_sim.scenario.scenario import Scenario

_SAVED = {".png": PNG, ".map": MAP}


def list_shipped() -> None:
    """List the shipped scenarios, teams, suites and sample logs."""
    from epcaw_sim.bench.suites import SUITES
    from epcaw_sim.replay.reader import samples
    from epcaw_sim.scenario.load import shipped_scenarios
    from epcaw_sim.teams.load import shipped_teams

    print_rows(shipped_scenarios().items(), "Scenarios")
    print_rows(shipped_teams().items(), "\nTeams")
    print_rows(((name, suite.description) for name, suite in SUITES.items()), "\nSuites")
    print_rows(((name,) for name in samples()), "\nSample logs")


def check(
    scenario: ScenarioName,
    assignments: Assignments = None,
    as_json: AsJson = False,
    draw: Annotated[bool, typer.Option("--draw", help="Draw the map in the terminal.")] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the map, as a .png picture or a .map file."),
    ] = None,
) -> None:
    """Validate a scenario or map, and say what it holds and how its inventory was read."""
    from epcaw_sim.cli.check_output import print_account, print_floor
    from epcaw_sim.files.settings import parse_assignments
    from epcaw_sim.scenario.checks import warn_if_no_order_is_due
    from epcaw_sim.scenario.inventory.account import account_of, doubts
    from epcaw_sim.scenario.load import load_with_reading

    if draw and as_json:
        raise InputError("--draw doesn't go with --json. Use --save FILE for the map.")
    if save is not None:
        if save.suffix.lower() not in _SAVED:
            raise InputError(f"{save}: the name of a file to save must end in .png or .map.")
        check_writable(save, _SAVED[save.suffix.lower()])
    loaded, reading = load_with_reading(scenario, parse_assignments(assignments or ()))
    sizes, account = _sizes(loaded), account_of(loaded, reading) if reading else None
    if save is not None:
        _save(loaded, save)
    for doubt in doubts(loaded, reading) if reading else ():
        warnings.warn(f"{loaded.settings.inventory.file}: {doubt}.", InputWarning, stacklevel=1)
    warn_if_no_order_is_due(loaded)
    if as_json:
        print(json.dumps({"scenario": loaded.name, **sizes, "inventory": account}))
        return
    print_rows(((key, str(value)) for key, value in sizes.items()), f"{loaded.name} is valid")
    if account:
        print_account(account)
    if draw:
        print_floor(loaded.floor)


def _sizes(scenario: "Scenario") -> dict[str, Any]:
    from epcaw_sim.core.floor import Terrain

    floor = scenario.floor
    furniture = (Terrain.RACK, Terrain.DOCK, Terrain.CHARGER, Terrain.GATE)
    return {
        "width": floor.width,
        "height": floor.height,
        "zones": len(floor.zone_names),
        **{f"{kind.name.lower()}s": int((floor.terrain == kind).sum()) for kind in furniture},
        "robots": scenario.robots,
        "products": len(scenario.products),
        "items": len(scenario.items),
        "steps": scenario.steps,
        "trip": round(scenario.trip, 1),
    }


def _save(scenario: "Scenario", path: Path) -> None:
    from epcaw_sim.scenario.maps import map_text

    kind = _SAVED[path.suffix.lower()]
    with replacing(path, kind) as draft:  # which now knows the files that the scenario reads
        if kind is MAP:
            draft.write_text(map_text(scenario.floor), encoding="utf-8")
        else:
            from epcaw_sim.render.floor_plan import floor_picture

            floor_picture(scenario.floor, [zone for zone, _ in scenario.records]).save(draft)
