"""Whatever the planner remembers or skips in order to be quick must change no answer."""

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim.core.facts import GATE, STOCK
from epcaw_sim.core.site import facts_of
from epcaw_sim.core.views import first_model_of
from epcaw_sim.planning.routes import ALL_GATES, UNREACHABLE, leg, new_routes
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.parts import learning
from epcaw_sim.teams.parts.discrepancies import Estimator
from tests.jit.calling import call
from tests.support import finish, started


def leg_of(site, routes, source, end, barred):
    return leg(site, routes, source, end, barred)


@pytest.mark.parametrize("most_bytes", [0, 2**30])
def test_a_leg_is_a_shortest_route_whatever_was_asked_before(most_bytes):
    simulation, chance = started(), np.random.default_rng(0)
    site, distances = simulation.site, simulation.briefing.distances
    gates = site.facts["cell"][facts_of(site, GATE)]
    cells = [*chance.choice(simulation.laws.free_cells, 12).tolist(), *gates[:2].tolist()]
    routes, passed = new_routes(site, 1, most_bytes), 0

    def cells_of(chosen):
        return [gate for bit, gate in enumerate(gates.tolist()) if chosen >> bit & 1]

    for _ in range(1500):
        source, end = chance.choice(cells, 2).tolist()
        barred = int(chance.choice([0, 1, 6, 77, 200, ALL_GATES]))
        moves, used = call(leg_of, site, routes, source, end, barred)
        assert moves == min(UNREACHABLE, distances(source, cells_of(barred))[end])
        if used:  # those gates are enough
            assert not used & barred and distances(source, cells_of(~used))[end] == moves
        elif moves < UNREACHABLE:
            assert distances(source, cells_of(ALL_GATES))[end] == moves
        passed += used > 0
    assert passed > 50


def test_the_best_few_plans_are_the_first_of_all_the_plans_and_none_on_time_is_missed():
    simulation, asked = started(steps=300), 0
    planner, zones = epcaw_sim.Planner(simulation.briefing), range(24)
    for _ in play(simulation, epcaw_sim.make_team("solo")):
        planner.observe(views := simulation.views())
        for robot in planner.unplanned():
            every = planner.candidates(robot, 500)
            assert planner.candidates(robot, 2) == every[:2]
            asked += len(every) > 2
            holder, briefing = views.robots[robot], planner.briefing
            gates = np.flatnonzero(briefing.terrain == epcaw_sim.Terrain.GATE)
            moves = sum(briefing.distances(holder[end], gates) for end in ("cell", "dock"))
            stated, left = views.beliefs()[robot], holder["deadline"] - views.step
            for item in {plan.item for plan in every} if holder["load"] < 0 else ():
                easy = moves[briefing.stands[item]] < min(0.85 * left - 4, holder["battery"])
                likely = {zone for zone in zones if easy[zone] and stated[item, zone] > 0.05}
                light = holder["strong"] or views.beliefs("weight")[robot, item, 0] > 0.5
                assert not light or likely <= {plan.zone for plan in every if plan.item == item}
    assert asked > 5


def test_an_estimate_that_is_kept_up_is_the_one_that_is_made_afresh():
    simulation, team = started(steps=300), epcaw_sim.make_team("epcaw")
    kept, drifts = None, set()
    for _ in play(simulation, team):
        given = simulation.site, team._kept.experience.history, first_model_of(simulation.briefing)
        kept = kept or Estimator(*given, STOCK)
        if simulation.step_count % 7 == 0:
            np.testing.assert_equal(kept(), Estimator(*given, STOCK)())
            drifts.add(kept()[0].sum())
    assert len(drifts) > 10


def test_in_a_large_warehouse_robots_take_turns_to_assume_what_they_have_learned(monkeypatch):
    def first_models():
        decisions = finish(started(steps=80), "epcaw")[0]
        return [dict(decision.models) for decision in decisions[55:60]]

    together = first_models()
    monkeypatch.setattr(learning, "_REWORKED", 3 * 56)
    in_turns = first_models()
    assert [list(models) for models in together] == [list(range(8)), [], [], [], []]
    assert [list(models) for models in in_turns] == [[0, 1, 2], [3, 4, 5], [6, 7], [], []]
    assert in_turns[0] | in_turns[1] | in_turns[2] == together[0]
