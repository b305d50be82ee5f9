"""Small worlds that a test lays out by hand."""

import numpy as np

from epcaw_sim import Action, Decision, make_team
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.files.settings import apply_overrides
from epcaw_sim.scenario.load import load_scenario, scenario_from_dict
from epcaw_sim.teams.episode import play

WAIT, N, E, S, W, SCAN, INTERACT = Action

# Not square, so that a swap of x and y shows. With two items a product, each has a rack a zone.
ROOM = """epcaw-map 1
zone West: x 0-3, y 0-4
zone East: x 4-8, y 0-4
grid
R.......R
.........
.........
C...G....
D.......D
"""

NOTHING_HIDDEN = {
    "stock.drift": 0,
    "stock.missing": 0,
    "stock.record_error": 0,
    "weight.record_error": 0,
    "gates.shut": 0,
    "gates.record_error": 0,
    "chargers.broken": 0,
    "chargers.record_error": 0,
}

# Durations are in steps, and nothing happens unless the test asks for it.
QUIET = NOTHING_HIDDEN | {
    "steps": 200,
    "map.trip": 1,
    "stock.products": ["red", "blue"],
    "stock.items": 1,
    "stock.count_every": 0,
    "stock.restock": 5,
    "gates.count_every": 0,
    "chargers.count_every": 0,
    "weight.heavy": 0,
    "skill.slip": [0, 0],
    "skill.recover": 1,
    "robots.battery": 100,
    "robots.charge_time": 4,
    "robots.recall": 1,
    "belief.stay": 10_000,
    "script.orders": [{"step": 10**6, "product": "red", "deadline": 10**6}],
}


def staged(starts, settings=None, floor=ROOM, seed=0):
    keys = QUIET | {"robots.count": len(starts), "script.robots": starts} | (settings or {})
    data = {"name": "staged", "settings": apply_overrides({}, keys), "map": floor}
    simulation = Simulation(scenario_from_dict(data))
    simulation.reset(seed)
    return simulation


def red(record="West", place="West", age=0, deadline=40, seen_by=(), robot=0):
    """Settings for one order of the red item, to the dock at (0, 4)."""
    item = {"item": 0, "record": record, "place": place, "age": age, "seen_by": list(seen_by)}
    order = {"product": "red", "deadline": deadline, "robot": robot}
    return {"script.items": [item], "script.orders": [order]}


def act(simulation, *actions, **rest):
    simulation.step(Decision(actions, **rest))


def walk(simulation, *actions):
    """Robot 0 takes these actions, and the others wait. Returns the verdicts on the way."""
    verdicts = []
    for action in actions:
        act(simulation, action, *[WAIT] * (simulation.scenario.robots - 1))
        verdicts += simulation.verdicts()
    return verdicts


def robots(simulation):
    return simulation.state.world.robots[0]


def positions(simulation):
    cells = simulation.site.cells[robots(simulation)["cell"]]
    return list(zip(cells["x"].tolist(), cells["y"].tolist(), strict=True))


def started(scenario="logistics", seed=0, **keys):
    simulation = Simulation(load_scenario(scenario, keys))
    simulation.reset(seed)
    return simulation


def finish(simulation, team, **keys):
    """Play to the end. Returns the decisions and the verdicts."""
    players = make_team(team, keys) if isinstance(team, str) else team
    decisions, verdicts = [], []
    for decision in play(simulation, players):
        decisions.append(decision)
        verdicts += simulation.verdicts()
    return decisions, verdicts


def mean_of(field, scenario, team, seeds, team_keys=None, **keys):
    values = []
    for seed in seeds:
        simulation = started(scenario, seed, **keys)
        finish(simulation, team, **(team_keys or {}))
        values.append(simulation.summary(team)[field])
    return np.mean(values)


def everything(state):
    """The bytes of every array in a state."""
    if isinstance(state, np.ndarray):
        return state.tobytes()
    return b"".join(everything(part) for part in state.__getstate__().values())
