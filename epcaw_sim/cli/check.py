"""`epcaw list` and `epcaw check`"""

import json

from epcaw_sim.cli.options import AsJson, Assignments, ScenarioName
from epcaw_sim.cli.output import print_rows


def list_shipped() -> None:
    """List the shipped scenarios, teams and sample logs."""
    from epcaw_sim.replay.reader import samples
    from epcaw_sim.scenario.load import shipped_scenarios
    from epcaw_sim.teams.load import shipped_teams

    print_rows(shipped_scenarios().items(), "Scenarios")
    print_rows(shipped_teams().items(), "\nTeams")
    print_rows(((name,) for name in samples()), "\nSample logs")


def check(scenario: ScenarioName, assignments: Assignments = None, as_json: AsJson = False) -> None:
    """Validate a scenario or map, and say what it holds."""
    from epcaw_sim.core.floor import Terrain
    from epcaw_sim.core.settings import parse_assignments
    from epcaw_sim.scenario.load import load_scenario

    loaded = load_scenario(scenario, parse_assignments(assignments or ()))
    floor = loaded.floor
    furniture = (Terrain.RACK, Terrain.DOCK, Terrain.CHARGER, Terrain.GATE)
    found = {
        "width": floor.width,
        "height": floor.height,
        "zones": len(floor.zone_names),
        **{f"{kind.name.lower()}s": int((floor.terrain == kind).sum()) for kind in furniture},
        "robots": loaded.robots,
        "products": len(loaded.products),
        "items": len(loaded.items),
        "steps": loaded.steps,
        "trip": round(loaded.trip, 1),
    }
    if as_json:
        print(json.dumps({"scenario": loaded.name, **found}))
    else:
        print_rows(((key, str(value)) for key, value in found.items()), f"{loaded.name} is valid")
