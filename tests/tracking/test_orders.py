import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from epcaw_sim import Assumption, Decision, Plan, make_team, parallel_env
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.floor import Terrain
from epcaw_sim.teams.protocol import consult
from epcaw_sim.tracking.fields import names_in
from epcaw_sim.tracking.orders import Phase, Task
from tests.support import INTERACT, WAIT, S, act, red, robots, staged, started, walk


def figures(simulation, *names):
    return tuple(simulation.summary("")[name] for name in names)


@pytest.mark.parametrize(
    ("settings", "waits", "right"),
    [
        (red(place="missing"), 0, True),
        (red(deadline=5), 0, False),  # a pick, three moves and the delivery
        (red(deadline=5), 1, True),
        (red(place="East", deadline=10), 0, True),
        (red(place="East", deadline=40), 0, False),
        (red() | {"weight.heavy": 1, "robots.strong": 0}, 0, True),
    ],
)
def test_a_refusal_is_right_only_if_no_item_could_then_be_on_time(settings, waits, right):
    simulation = staged([[0, 1]], settings)
    walk(simulation, *[WAIT] * waits)
    act(simulation, WAIT, refused=[0])
    assert figures(simulation, "right_refusals", "wrong_refusals") == (right, not right)


def test_a_free_peer_who_could_be_on_time_makes_a_refusal_wrong():
    simulation = staged([[8, 3], [0, 1]], red(deadline=5))
    act(simulation, WAIT, WAIT, refused=[0])
    assert figures(simulation, "wrong_refusals", "impossible_orders") == (1, 0)


def test_steps_are_wasted_from_when_an_order_becomes_impossible_until_it_ends():
    lost, dawdled = (staged([[0, 1]], red(place=at, deadline=12)) for at in ("missing", "West"))
    for simulation in (lost, dawdled):
        walk(simulation, *[WAIT] * 20)
    assert figures(lost, "impossible_orders", "wasted_steps") == (1, 12)
    assert figures(dawdled, "impossible_orders", "wasted_steps") == (0, 4)


def fillable(simulation, moves, holder):
    """By trying every item and every robot."""
    world, site, order = simulation.state.world, simulation.site, robots(simulation)[holder]
    twin = order.ambiguous and world.truth[0, order.meaning] == 1
    left, real = order.deadline - simulation.step_count, simulation.truth("genuine") == 0
    if order.load >= 0 and not twin and real[order.load]:
        return moves[order.cell, order.dock] + 1 <= left
    able = [r for at, r in enumerate(robots(simulation)) if at == holder or r.order < 0]
    for item in np.flatnonzero(site.facts["product"] == order.product ^ twin):
        zone = simulation.truth("stock")[item]
        if zone in (-1, 24) or not real[item]:
            continue
        sides = [cell for cell in site.cells["next"][site.shelves["rack"][item, zone]] if cell >= 0]
        for robot in able * (world.ledger["reserved_by"][0, item] in (-1, holder)):
            lifts = robot.strong or simulation.truth("weight")[item] == 0
            if (
                lifts
                and moves[robot.cell, sides].min() + moves[order.dock, sides].min() + 2 <= left
            ):
                return True
    return False


def test_wasted_steps_and_right_refusals_match_a_search_of_every_item_and_robot():
    simulation, team = started("hard", steps=250), make_team("solo", {"remedies.refusal": True})
    cells = simulation.site.cells
    drivable = ~np.isin(cells["terrain"], (Terrain.WALL, Terrain.RACK))
    starts, ways = np.nonzero((cells["next"] >= 0) & drivable[:, None])
    edges = np.ones(len(starts)), (starts, cells["next"][starts, ways])
    moves = shortest_path(coo_array(edges, (len(cells),) * 2).tocsr(), unweighted=True)
    wasted = right = 0
    while not simulation.done:
        decision = consult(team, simulation)
        for holder, robot in enumerate(robots(simulation)):
            is_open = robot.order >= 0 and robot.deadline > simulation.step_count
            if is_open and not fillable(simulation, moves, holder):
                right += holder in decision.refused
                wasted += holder not in decision.refused
        simulation.step(decision)
    assert figures(simulation, "wasted_steps", "right_refusals") == (wasted, right)
    assert min(wasted, right) > 0


def curves(simulation):
    """{(phase, task): (stated, correct)}, for one order."""
    sums = {
        k: np.reshape(v, (4, 6, 10)).sum(2) for k, v in simulation.details()["order_bins"].items()
    }
    return {
        (Phase(phase), Task(task)): (sums["stated"][phase, task], sums["correct"][phase, task])
        for phase, task in np.argwhere(sums["count"])
    }


def test_confidence_is_kept_before_during_and_after_by_type_of_task():
    simulation = staged([[0, 1]], red(deadline=6))
    for action, stated in zip(
        (INTERACT, S, S, S, INTERACT), (0.1, 0.2, 0.3, 0.4, 0.5), strict=True
    ):
        act(simulation, action, confidence=[stated])
    assert curves(simulation) == {
        (phase, Task.PLAIN): (stated, 1)
        for phase, stated in zip(Phase, (0.1, 0.3, 0.5, 0.1), strict=True)
    }


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        (Task.IMPOSSIBLE, red(place="missing", deadline=9)),
        (Task.AMBIGUOUS, red(deadline=30) | {"orders.ambiguous": 1}),
        (Task.BROKEN_SCANNER, red(deadline=9) | {"scanners.broken": 1}),
    ],
)
def test_an_order_that_is_never_handed_in_has_no_statement_after(task, settings):
    simulation = staged([[0, 1]], settings)
    act(simulation, WAIT, confidence=[0.7])
    walk(simulation, *[WAIT] * 30)
    assert curves(simulation) == {(Phase.BEFORE, task): (0.7, 0)}


@pytest.mark.parametrize(
    ("place", "stated", "members", "errors"),
    [
        ("East", 0.95, (0, 1), 1),
        ("East", 0.95, (), 1),  # a planner with no council is all its members
        ("East", 0.95, (0, 1, 2), 0),  # robot 2 has seen it elsewhere
        ("East", 0.85, (0, 1), 0),
        ("West", 0.95, (0, 1), 0),
    ],
)
def test_a_collective_error_is_a_false_assumption_that_every_member_was_sure_of(
    place, stated, members, errors
):
    simulation = staged([[1, 1], [2, 1], [3, 1]], red("West", place, seen_by=[2]))
    plan = Plan(0, 0, 0, 0, 0.9, (Assumption(0, 0, stated),))
    scores = ((0.9,) * len(members),)
    votes = [Vote(0, members, (plan,), scores, scores, (), 0)] * bool(members)
    simulation.step(Decision([WAIT] * 3, [plan], votes=votes))
    assert figures(simulation, "collective_errors", "assumptions") == (errors, 1)


def test_regret_is_against_the_best_peer_who_was_free_and_a_repeated_mistake_is_a_lock():
    orders = [
        {"step": 3 * n, "product": "red", "deadline": 3 * n + 2, "robot": 0} for n in range(12)
    ]
    keys = {"script.orders": orders, "skill.slip": np.linspace(0, 0.7, 8).tolist()}
    simulation = staged([[1, 1], [2, 1], [3, 1], [4, 1]], keys | {"skill.record_error": 0.5})
    slips = simulation.truth("skill").reshape(4, 2) / 10
    best, worst = 1 + slips[1:, 0].argmin(), 1 + slips[1:, 0].argmax()
    for taker in [best] * 3 + [worst] * 9:
        act(simulation, *[WAIT] * 4, plans=[Plan(0, int(taker), 0, 0, 0.5)])
        walk(simulation, WAIT, WAIT)
    assert figures(simulation, "handovers", "partner_concentration", "locked_in") == (12, 0.75, 1)
    believed = (simulation.beliefs("skill") @ np.arange(8) / 10).reshape(4, 4, 2)
    errors = [abs(believed[r, p] - slips[p]) for r in range(4) for p in range(4) if p != r]
    expected = 9 * (slips[worst, 0] - slips[best, 0]), np.mean(errors)
    assert figures(simulation, "regret", "peer_error") == pytest.approx(expected)


def test_plain_actions_in_the_environment_leave_the_figures_of_orders_empty():
    env = parallel_env("tiny")
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, 0))
    assert {env.summary()[name] for name in names_in("following orders")} == {None}
