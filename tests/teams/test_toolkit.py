import ast
from collections import deque
from pathlib import Path

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import BeliefModel, InputError, Outcome, Plan, Planner, Reading, Terrain
from examples.own_planner import Greedy
from tests.support import mean_of, red, staged, started

EXAMPLES = Path(__file__).parents[2] / "examples"
WEST, EAST = 0, 1


def observing(simulation):
    planner = Planner(simulation.briefing, 0)
    planner.observe(simulation.views())
    return planner


@pytest.mark.parametrize(("name", "lines"), [("own_planner.py", 80), ("patrol.py", 30)])
def test_an_example_is_short_and_uses_public_names_alone(name, lines):
    text = (EXAMPLES / name).read_text()
    nodes = list(ast.walk(ast.parse(text)))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {node.module for node in imports} == {"epcaw_sim"}
    assert {alias.name for node in imports for alias in node.names} <= set(epcaw_sim.__all__)
    assert not [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.attr.startswith("_")]
    assert len(text.splitlines()) < lines


def test_a_team_built_on_the_toolkit_comes_within_three_points_of_solo():
    seeds = range(1000, 1008)
    ours, solo = (mean_of("success", "logistics", team, seeds) for team in (Greedy(), "solo"))
    assert abs(ours - solo) < 0.03


def test_the_briefing_holds_the_map_and_distances_are_those_of_a_breadth_first_search():
    briefing = started("logistics").briefing
    terrain, width = briefing.terrain, briefing.terrain.shape[1]
    gates = np.flatnonzero(terrain == Terrain.GATE).tolist()
    assert {terrain.flat[cell] for cell in briefing.docks} == {Terrain.DOCK}
    assert (terrain.flat[briefing.racks] == Terrain.RACK).all()
    assert (briefing.cell_zones.flat[briefing.racks] == np.arange(len(briefing.zones))).all()
    assert set(abs(briefing.racks - briefing.stands).ravel()) <= {1, width}
    assert [briefing.facts[fact] for fact in briefing.facts_of("gate")][
        -1
    ] == f"gate {len(gates) - 1}"
    assert all(
        briefing.facts[item].startswith(briefing.products[3]) for item in briefing.items_of(3)
    )
    for avoid in ([], gates):
        start = briefing.docks[0]
        moves, waiting = np.full(terrain.size, np.inf), deque([start])
        moves[start] = 0
        while waiting:
            y, x = divmod(cell := waiting.popleft(), width)
            for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                inside, there = 0 <= v < len(terrain) and 0 <= u < width, v * width + u
                drivable = inside and terrain[v, u] not in (Terrain.WALL, Terrain.RACK)
                if drivable and there not in avoid and moves[there] == np.inf:
                    moves[there] = moves[cell] + 1
                    waiting.append(there)
        assert np.array_equal(briefing.distances(start, avoid), moves)


def test_candidates_and_scores_follow_whatever_beliefs_they_are_given():
    planner = observing(staged([[4, 1]], red(record="West")))
    mine = planner.views.beliefs()[0].copy()
    mine[0] = 0.25, 0.75, 0
    by_ledger, by_mine = planner.candidates(0), planner.candidates(0, beliefs={"stock": mine})
    assert (by_ledger[0].zone, by_mine[0].zone) == (WEST, EAST)
    assert by_mine[0].assumptions[0].probability == 0.75
    assert planner.score(by_mine, 0, {"stock": mine}) == pytest.approx([0.75, 0.25], abs=0.02)
    assert planner.score(by_ledger, 0) == pytest.approx([plan.probability for plan in by_ledger])


def test_the_navigator_carries_out_a_plan_made_by_hand_and_a_robot_cannot_have_two():
    simulation = staged([[4, 1]], red(record="West", place="East"))
    planner = observing(simulation)
    assert planner.commit(Plan(0, 0, 0, EAST, 0.5)) and not planner.commit(Plan(0, 0, 0, WEST, 0.5))
    while simulation.views().robots["outcome"][0] != Outcome.DELIVERED:
        simulation.step(planner.drive())
        planner.observe(simulation.views())
    assert simulation.summary("")["on_time"] == 1


def test_a_robot_that_is_sent_scans_the_zone_and_then_has_evidence_to_share():
    simulation = staged([[1, 1], [2, 1]], red(record="West", place="East", age=3))
    planner = observing(simulation)
    assert planner.idle() == [1] and not planner.send(0, EAST) and planner.send(1, EAST)
    assert planner.idle() == [] and not len(planner.evidence(1, 0, EAST))
    for _ in range(12):
        simulation.step(planner.drive())
        planner.observe(simulation.views())
    (piece,) = planner.evidence(1, 0, EAST)
    assert (piece["reading"], piece["value"], planner.idle()) == (Reading.IS, EAST, [1])
    planner.views.radio.share(1, piece)
    assert planner.candidates(0)[0].zone == EAST


def test_dropping_and_a_new_model_reach_the_decision():
    simulation = staged([[4, 1]], red())
    planner = observing(simulation)
    assert not planner.drop(0) and planner.commit(planner.candidates(0)[0])
    simulation.step(planner.drive())
    planner.observe(simulation.views())
    planner.assume(0, BeliefModel(record_error={"stock": 0.5}))
    assert planner.drop(0) and planner.monitor() == [] and planner.unplanned() == [0]
    decision = planner.drive()
    assert (decision.dropped, list(decision.models)) == ([0], [0])


@pytest.mark.parametrize(
    "misuse",
    [
        lambda planner: planner.candidates(9),
        lambda planner: planner.candidates(0, count=0),
        lambda planner: planner.candidates(0, beliefs={"stock": [1]}),
        lambda planner: planner.score([Plan(0, 0, 99, 0, 0.5)], 0),
        lambda planner: planner.commit("a plan"),
        lambda planner: planner.send(0, 7),
        lambda planner: planner.evidence(0, 0, 9),
        lambda planner: planner.briefing.distances(10**6),
        lambda planner: Planner(planner.briefing).drive(),
        lambda planner: Planner(planner.views),
    ],
)
def test_misuse_is_refused_before_compiled_code_meets_it(misuse):
    with pytest.raises(InputError):
        misuse(observing(staged([[4, 1]], red())))
