import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from epcaw_sim import make_team
from epcaw_sim.core.robots import Outcome
from epcaw_sim.teams.episode import play
from tests.support import NOTHING_HIDDEN, finish, red, robots, staged, started

WALLED = """epcaw-map 1
zone West: x 0-3, y 0-4
zone East: x 4-8, y 0-4
grid
R...G....
....#....
....#....
C...#...R
D........
"""
STUB = """epcaw-map 1
zone West: x 0-7, y 0-3
grid
D.......
####....
####....
####R..R
"""


def test_a_plans_duration_is_the_shortest_route_and_two_interactions():
    simulation = started(steps=300, **NOTHING_HIDDEN, **{"robots.battery": 100})
    site, checked = simulation.site, 0
    cell, direction = np.nonzero((site.cells["next"] >= 0) & (site.cells["terrain"] != 2)[:, None])
    edges = (np.ones(len(cell)), (cell, site.cells["next"][cell, direction].astype(np.int64)))
    moves = shortest_path(coo_array(edges, shape=(len(site.cells),) * 2).tocsr(), unweighted=True)
    before = robots(simulation).copy()
    for decision in play(simulation, make_team("oracle")):
        for plan in decision.plans:
            stand = site.shelves[plan.item, plan.zone]["stand"]
            start, dock = before["cell"][plan.robot], before["dock"][plan.planner]
            assert plan.duration == moves[start, stand] + moves[stand, dock] + 2
            checked += 1
        before = robots(simulation).copy()
    assert checked > 10


def test_the_navigator_never_causes_a_collision():
    simulation = started("tiny", **{"robots.count": 10, "orders.rate": 0.5, "gates.shut": 0})
    for _ in play(simulation, make_team("solo")):
        assert Outcome.BLOCKED not in robots(simulation)["outcome"]
    assert simulation.summary("")["deliveries"] > 20


def test_robots_take_turns_at_a_dock_at_the_end_of_a_corridor():
    busy = {"script.orders": [], "orders.rate": 0.02, "orders.deadline": 90, "steps": 600}
    settings = busy | {"stock.products": 12, "robots.battery": 5000}
    simulation = staged([[5, 0], [6, 0], [7, 0], [6, 1]], settings, STUB)
    finish(simulation, "solo")
    assert simulation.summary("")["success"] > 0.9


def test_a_gate_found_shut_ends_the_plan_and_the_next_goes_round():
    simulation = staged([[8, 0]], red(deadline=60) | {"gates.shut": 0.5, "gates.stay": 1e4}, WALLED)
    while simulation.views().records("gate")["value"] != 0:
        simulation.reset(simulation.seed + 1)
    simulation.state.world.truth[0, 2] = 1
    _, verdicts = finish(simulation, "solo")
    assert [(v.failed_on, v.success) for v in verdicts] == [("time", False), (None, True)]


def test_a_plan_stops_at_a_charger_when_the_battery_would_not_last():
    simulation = staged([[1, 3]], red("East", "East", deadline=32) | {"robots.battery": 40}, WALLED)
    robots(simulation)["battery"] = 2
    decisions, verdicts = finish(simulation, "solo")
    assert decisions[0].plans[0].charger == 27
    assert [verdict.success for verdict in verdicts] == [True]


@pytest.mark.parametrize("holder", [0, 1])
def test_a_heavy_item_goes_to_the_strong_robot(holder):
    simulation = staged([[2, 1], [3, 1]], red(robot=holder) | {"weight.heavy": 1})
    _, (verdict,) = finish(simulation, "solo")
    assert (verdict.planner, verdict.robot, verdict.success) == (holder, 0, True)
