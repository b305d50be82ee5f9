import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from epcaw_sim.core.robots import Outcome
from tests.support import INTERACT, WAIT, E, N, S, W, act, positions, robots, staged, started, walk


def test_each_move_goes_its_own_way():
    simulation = staged([[5, 1]])
    seen = []
    for action in (E, S, W, N):
        act(simulation, action)
        seen += positions(simulation)
    assert seen == [(6, 1), (6, 2), (5, 2), (5, 1)]


def test_a_chain_follows_its_leader():
    simulation = staged([[1, 1], [2, 1], [3, 1]])
    act(simulation, E, E, E)
    assert positions(simulation) == [(2, 1), (3, 1), (4, 1)]


def test_a_chain_stops_behind_a_robot_that_stays():
    simulation = staged([[1, 1], [2, 1], [3, 1]])
    act(simulation, E, E, WAIT)
    assert positions(simulation) == [(1, 1), (2, 1), (3, 1)]
    assert robots(simulation)["outcome"].tolist() == [Outcome.BLOCKED] * 2 + [Outcome.WAITED]


def test_two_robots_cannot_swap():
    simulation = staged([[1, 1], [2, 1]])
    act(simulation, E, W)
    assert positions(simulation) == [(1, 1), (2, 1)]


def test_a_ring_rotates():
    simulation = staged([[1, 1], [2, 1], [2, 2], [1, 2]])
    act(simulation, E, S, W, N)
    assert positions(simulation) == [(2, 1), (2, 2), (1, 2), (1, 1)]


def test_no_index_wins_a_contested_cell_more_often():
    simulation = staged([[5, 1], [7, 1], [6, 0], [6, 2]])
    wins = np.zeros(4)
    for seed in range(600):
        simulation.reset(seed)
        act(simulation, E, W, S, N)
        assert positions(simulation).count((6, 1)) == 1
        wins[positions(simulation).index((6, 1))] += 1
    assert chisquare(wins).pvalue > 0.001


def test_a_shut_gate_is_masked_and_blocks():
    simulation = staged([[3, 3]], {"gates.shut": 1})
    assert not simulation.state.world.masks[0, 0, E]
    act(simulation, E)
    assert positions(simulation) == [(3, 3)]


def test_an_occupied_gate_cannot_shut():
    simulation = staged([[3, 3]], {"gates.shut": 0.5, "gates.stay": 1})
    while positions(simulation) != [(4, 3)]:
        act(simulation, E)
    for _ in range(50):
        act(simulation, WAIT)
        assert simulation.truth("gate") == 0
        assert simulation.posterior("gate")[0, 0] == 1


def test_a_flat_battery_crawls_until_it_is_charged():
    simulation = staged([[2, 3]], {"robots.battery": 2, "robots.charge_time": 1})
    walk(simulation, N, S)
    assert robots(simulation)["battery"] == 0
    before = simulation.step_count
    while positions(simulation) != [(0, 3)]:
        act(simulation, W)
    assert simulation.step_count - before in (4, 5, 6)  # two moves, at one step in three
    act(simulation, INTERACT)
    assert robots(simulation)["battery"] == 2


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 12), st.floats(0, 1))
def test_items_are_conserved_and_robots_never_share_or_swap(seed, count, eagerness):
    busy = {"robots.count": count, "orders.rate": 2, "stock.drift": 5, "orders.deadline": 8}
    simulation = started("tiny", seed, **busy)
    world, chance = simulation.state.world, np.random.default_rng(seed)
    while not simulation.done:
        before = robots(simulation)["cell"].copy()
        actions = chance.integers(7, size=count)
        actions[(world.masks[0, :, INTERACT] == 1) & (chance.random(count) < eagerness)] = INTERACT
        act(simulation, *actions)

        after, loads = robots(simulation)["cell"], robots(simulation)["load"]
        moves = {(a, b) for a, b in zip(before.tolist(), after.tolist(), strict=True) if a != b}
        assert len(set(after.tolist())) == count
        assert not any((b, a) in moves for a, b in moves)
        assert all(b in simulation.site.cells["next"][a] for a, b in moves)
        shelved = np.flatnonzero(simulation.truth("stock") >= 0).tolist()
        shipped = np.flatnonzero(world.restock_at[0] > simulation.step_count).tolist()
        assert sorted(shelved + shipped + loads[loads >= 0].tolist()) == [0, 1, 2, 3]


def test_the_tests_run_with_bounds_checks():
    import numba

    assert numba.config.BOUNDSCHECK == 1
