import numpy as np
import pytest

from epcaw_sim import make_team
from epcaw_sim.core.robots import Outcome
from epcaw_sim.teams.episode import play
from tests.support import (
    INTERACT,
    SCAN,
    WAIT,
    E,
    N,
    S,
    W,
    act,
    finish,
    red,
    robots,
    staged,
    started,
    walk,
)

TO_DOCK = (S, S, S, S, W)  # from (1, 0), beside West's rack


def rewards_of(simulation, *actions):
    rewards = []
    for action in actions:
        walk(simulation, action)
        rewards.append(robots(simulation)["reward"].tolist())
    return np.array(rewards)


def test_only_the_delivery_at_the_orders_dock_pays():
    simulation = staged([[1, 0]], red())
    to_wrong_dock = (INTERACT, S, S, S, S, *[E] * 7, INTERACT)
    assert not rewards_of(simulation, *to_wrong_dock, *[W] * 8).any()
    assert robots(simulation)["load"] == 0
    assert rewards_of(simulation, INTERACT, INTERACT).tolist() == [[1], [0]]
    assert simulation.summary("")["on_time"] == simulation.summary("")["orders"] == 1


def test_a_robot_cannot_pick_another_product():
    blue_here = {"item": 1, "record": "West", "place": "West"}
    settings = red("East", "East")
    simulation = staged(
        [[1, 0]], settings | {"script.items": [*settings["script.items"], blue_here]}
    )
    act(simulation, INTERACT)
    assert robots(simulation)["outcome"] == Outcome.ABSENT
    assert not rewards_of(simulation, *TO_DOCK, INTERACT).any()


@pytest.mark.parametrize(("deadline", "paid", "on_time"), [(7, 1.25, 1), (6, -0.25, 0)])
def test_a_delivery_on_the_deadline_is_on_time_and_one_after_is_late(deadline, paid, on_time):
    prices = {"reward.pick": 0.25, "reward.late": 0.5, "reward.missed": -1}
    simulation = staged([[1, 0]], red(deadline=deadline) | prices)
    assert rewards_of(simulation, INTERACT, *TO_DOCK, INTERACT).sum() == paid
    assert simulation.summary("")["on_time"] == on_time
    assert simulation.summary("")["deliveries"] == 1


def test_a_shared_reward_is_the_mean():
    simulation = staged([[1, 0], [7, 2]], red() | {"reward.shared": True})
    assert rewards_of(simulation, INTERACT, *TO_DOCK, INTERACT)[-1].tolist() == [0.5, 0.5]


def test_a_pick_posts_to_the_ledger_and_a_restock_posts_a_receipt():
    simulation = staged([[1, 0]], red())
    act(simulation, INTERACT)
    assert simulation.truth("stock")[0] == simulation.views().records()["value"][0] == -1
    walk(simulation, *TO_DOCK, INTERACT, *[WAIT] * 4)
    assert simulation.truth("stock")[0] == -1
    act(simulation, WAIT)
    record = simulation.views().records()[0]
    assert (record["value"], record["step"]) == (simulation.truth("stock")[0], 12)


def test_a_failed_pick_and_a_scan_leave_the_ledger_alone():
    simulation = staged([[1, 0]], red("West", "East") | {"stock.record_error": 0.1})
    walk(simulation, INTERACT, SCAN)
    assert simulation.views().records()["value"][0] == 0
    assert simulation.beliefs("stock")[0, 0, 0] < 0.001


@pytest.mark.parametrize(("strong", "outcome"), [(0, Outcome.TOO_HEAVY), (1, Outcome.HELD)])
def test_only_a_strong_robot_lifts_a_heavy_item(strong, outcome):
    simulation = staged([[1, 0]], red() | {"weight.heavy": 1, "robots.strong": strong})
    act(simulation, INTERACT)
    assert robots(simulation)["outcome"] == outcome


def test_after_a_slip_the_grip_needs_time():
    simulation = staged([[1, 0]], red() | {"skill.slip": [1, 1], "skill.recover": 3})
    outcomes = []
    for _ in range(5):
        act(simulation, INTERACT)
        outcomes += robots(simulation)["outcome"].tolist()
    assert outcomes == [Outcome.SLIPPED, *[Outcome.WAITED] * 3, Outcome.SLIPPED]


def test_a_broken_charger_gives_nothing_and_only_its_user_learns_so():
    doubt = {"chargers.broken": 0.5, "chargers.record_error": 0.5, "chargers.stay": 10_000}
    simulation = staged([[0, 2], [7, 2]], doubt)
    simulation.state.world.truth[0, simulation.site.cells["fact"][27]] = 1
    walk(simulation, S, INTERACT)
    assert robots(simulation)["battery"][0] == 99
    assert simulation.beliefs("charger")[0, 0, 1] == 1 > simulation.beliefs("charger")[1, 0, 1]


def test_an_order_lapses_at_its_deadline_and_counts_as_missed():
    simulation = staged([[3, 2]], red(deadline=2))
    walk(simulation, N, N)
    assert robots(simulation)["order"] == -1
    assert (simulation.summary("")["orders"], simulation.summary("")["success"]) == (1, 0)


def test_two_teams_on_one_seed_meet_the_same_orders_and_drift():
    met = {}
    for team in ("random", "solo"):
        simulation = started(seed=3, steps=300)
        orders, chargers = {}, []
        for _ in play(simulation, make_team(team)):
            held = robots(simulation)[["order", "product", "dock", "deadline"]].tolist()
            orders |= {order[0]: order for order in held if order[0] >= 0}
            chargers.append(simulation.truth("charger").tolist())
        met[team] = orders, chargers, simulation.summary(team)["orders"]
    both = met["random"][0].keys() & met["solo"][0].keys()
    assert len(both) > 8
    assert all(met["random"][0][order] == met["solo"][0][order] for order in both)
    assert met["random"][1:] == met["solo"][1:]


def test_items_drift_at_their_zones_rate():
    rates = {"stock.drift": 1, "stock.stay": 50, "stock.zones": {"West": 4, "East": 1}}
    simulation = staged(
        [[4, 1]], rates | {"stock.products": ["red"] + [str(n) for n in range(59)], "steps": 2000}
    )
    left, stayed = np.zeros(2), np.zeros(2)
    while not simulation.done:
        before = simulation.truth("stock")
        act(simulation, WAIT)
        left += np.bincount(before[simulation.truth("stock") != before], minlength=2)
        stayed += np.bincount(before, minlength=2)
    # Half of the moves land in the zone that they left.
    assert left / stayed == pytest.approx([0.04, 0.01], rel=0.1)


def test_a_seed_and_a_list_of_actions_give_the_same_world():
    first = started("tiny", 5)
    decisions, _ = finish(first, "random")
    again = started("tiny", 5)
    for decision in decisions:
        again.step(decision)
    assert again.summary("") == first.summary("")
    assert (again.truth("stock") == first.truth("stock")).all()
