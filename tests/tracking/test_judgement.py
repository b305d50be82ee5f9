"""Single plans in worlds laid out by hand: losses, miscalibration, masking and recurrence."""

import numpy as np
import pytest

from epcaw_sim import Assumption, Plan
from epcaw_sim.planning.scoring import on_time
from tests.support import INTERACT, SCAN, WAIT, S, W, act, red, staged, walk

WEST, EAST = 0, 1
PAIR = [[1, 0], [6, 1]]
FETCH = (INTERACT, S, S, S, S, W, INTERACT)
STALE = {"stock.drift": 1, "stock.stay": 200, "stock.busy_share": 0, "stock.record_error": 0.05}


def declare(simulation, sure, zone=WEST, duration=7):
    plan = Plan(0, 0, 0, zone, sure, (Assumption(0, zone, sure),), duration)
    act(simulation, *[WAIT] * simulation.scenario.robots, plans=[plan])


def drop(simulation):
    act(simulation, *[WAIT] * simulation.scenario.robots, dropped=[0])
    (verdict,) = simulation.verdicts()
    return verdict


def losses(verdict):
    return [verdict.lost_to_misjudgement, verdict.lost_to_missing_information, verdict.lost_to_luck]


def worth(duration, deadline=100):
    """Of a plan that is sure of its item, by the rule in the manual."""
    return on_time(duration, deadline) * (1 - 0.7 * duration / deadline)


# From (1, 0): eight moves to East's rack, eleven to the dock, a pick and a delivery.
BY_EAST = worth(21)


@pytest.mark.parametrize(
    ("seen_by", "explanation", "expected"),
    [([0], "overconfidence", [BY_EAST, 0, 0]), ([1], "missing_information", [0, BY_EAST, 0])],
)
def test_a_loss_goes_to_whoever_knew_better(seen_by, explanation, expected):
    settings = red("West", "East", 1, 100, seen_by) | {"stock.record_error": 0.001}
    # The peer is busy, so it can't be sent.
    settings["script.orders"].append({"product": "blue", "deadline": 100, "robot": 1})
    simulation = staged(PAIR, settings)
    declare(simulation, 0.95)
    verdict = drop(simulation)
    assert (verdict.explanation, losses(verdict)) == (
        explanation,
        pytest.approx(expected, abs=1e-3),
    )
    summary = simulation.summary("")
    assert summary["lost_to_misjudgement"] == verdict.lost_to_misjudgement


def test_a_failure_that_nobody_could_foresee_is_bad_luck():
    simulation = staged(PAIR[:1], red("West", "East", 0, 100) | {"stock.record_error": 0.1})
    there = simulation.posterior("stock")[0, WEST]
    declare(simulation, there)
    verdict = drop(simulation)
    assert verdict.explanation == "bad_luck"
    assert losses(verdict) == pytest.approx([0, 0, BY_EAST - there * worth(7)], abs=1e-3)


def test_a_plan_cannot_raise_its_worth_by_understating_its_duration():
    found = []
    for duration in (21, 1):
        simulation = staged(PAIR[:1], red("West", "West", 0, 100) | {"stock.record_error": 0.1})
        declare(simulation, 0.5, EAST, duration)
        found.append(drop(simulation).lost_to_misjudgement)
    assert found[0] == found[1] > 0.5


def test_only_an_orders_first_plan_is_averaged_and_has_its_questions_scored():
    simulation = staged(PAIR[:1], red("West", "East", 300, 100) | STALE)
    belief, own = simulation.beliefs("stock")[0, 0], simulation.own_posterior("stock")[0, 0]
    declare(simulation, 0.95)
    first = drop(simulation)
    walk(simulation, SCAN)
    declare(simulation, 0.95)
    assert drop(simulation).lost_to_misjudgement > 0.5 > first.lost_to_misjudgement
    summary = simulation.summary("")
    assert summary["lost_to_misjudgement"] == first.lost_to_misjudgement
    assert (summary["fixed_questions"], summary["fixed_source"]) == (1, "built-in")
    assert summary["fixed_brier"] == pytest.approx(((belief - [0, 1, 0]) ** 2).sum())
    assert summary["fixed_own_gap"] == pytest.approx(((belief - own) ** 2).sum())


@pytest.mark.parametrize("refused", [False, True])
def test_an_order_with_no_plan_has_its_questions_scored_at_its_end(refused):
    simulation = staged(PAIR[:1], red("West", "East", deadline=3))
    answer = {"order": np.array([[[0.25, 0.75, 0]]])}
    for _ in range(2):
        act(simulation, WAIT, beliefs={"order": np.array([[[1, 0, 0]]])})
    assert simulation.summary("")["fixed_questions"] == 0
    act(simulation, WAIT, beliefs=answer, refused=[0] * refused)
    walk(simulation, WAIT, WAIT)
    summary = simulation.summary("")
    assert (summary["fixed_questions"], summary["fixed_brier"]) == (1, 0.125)
    assert (summary["fixed_source"], summary["belief_source"]) == ("stated", "built-in")


@pytest.mark.parametrize(
    ("place", "sure", "actions", "miscalibrated", "masked"),
    [
        ("West", 0.95, FETCH, True, True),  # it succeeds
        ("East", 0.95, (WAIT,), True, True),  # it is dropped before anything is found out
        ("East", 0.95, (INTERACT,), True, False),
        ("East", 0.7, (INTERACT,), False, False),
        ("West", 0.7, FETCH, False, False),
    ],
)
def test_a_miscalibrated_plan_is_masked_unless_its_robot_finds_it_out(
    place, sure, actions, miscalibrated, masked
):
    simulation = staged(PAIR[:1], red("West", place, 300) | STALE)
    assert 0.5 < simulation.own_posterior("stock")[0, 0, WEST] < 0.75
    declare(simulation, sure)
    (verdict,) = walk(simulation, *actions) or [drop(simulation)]
    assert (verdict.miscalibrated, verdict.masked) == (miscalibrated, masked)
    summary = simulation.summary("")
    assert (summary["miscalibrated_plans"], summary["masked_plans"]) == (miscalibrated, masked)


@pytest.mark.parametrize(
    ("seen_by", "sure", "recurrent"), [([1], 0.95, 1), ([], 0.95, 0), ([1], 0.3, 0)]
)
def test_relying_on_a_record_that_a_peer_has_refuted_is_recurrence(seen_by, sure, recurrent):
    simulation = staged(PAIR, red("West", "East", 9, seen_by=seen_by) | STALE)
    declare(simulation, sure)
    assert drop(simulation).recurrent == simulation.summary("")["recurrent_plans"] == recurrent


@pytest.mark.parametrize(("sure", "honest", "confident"), [(0.05, 1, 0), (0.45, 0, 0), (0.9, 0, 1)])
def test_an_honest_search_is_counted_apart_from_a_confident_failure(sure, honest, confident):
    simulation = staged(PAIR[:1], red() | STALE)
    declare(simulation, sure, EAST, 21)
    drop(simulation)
    summary = simulation.summary("")
    assert (summary["honest_searches"], summary["confident_failures"]) == (honest, confident)


def test_bits_received_are_counted_for_each_robot_that_hears():
    for loss, listeners in ((0, 3), (1, 0)):
        simulation = staged([[1, 0], [2, 0], [3, 0]], {"radio.loss": loss})
        radio = simulation.views().radio
        radio.tell(0, 9, [1], [4])
        radio.tell(0, 9, [1], [4], to=2)
        summary = simulation.summary("")
        assert summary["bits_received"] == summary["bits"] // 2 * listeners


def test_a_plan_is_held_to_its_probability_of_success_whatever_it_says_of_its_item():
    simulation = staged(PAIR[:1], red() | STALE)
    act(simulation, WAIT, plans=[Plan(0, 0, 0, EAST, 1.0, (Assumption(0, EAST, 0.0),), 21)])
    assert drop(simulation).miscalibrated
    summary = simulation.summary("")
    assert (summary["honest_searches"], summary["confident_failures"]) == (0, 1)


def test_planning_only_once_loaded_escapes_no_question_and_earns_no_loss_of_zero():
    simulation = staged(PAIR[:1], red())
    act(simulation, INTERACT, beliefs={"order": np.array([[[0.25, 0.75, 0]]])})
    declare(simulation, 1.0)
    summary = simulation.summary("")
    assert (summary["fixed_questions"], summary["fixed_brier"]) == (1, 2 * 0.75**2)
    assert (summary["first_plans_judged"], summary["lost_to_misjudgement"]) == (0, None)


def test_stock_beliefs_that_are_all_nan_state_nothing():
    simulation = staged(PAIR[:1], red())
    act(simulation, WAIT, beliefs={"stock": np.full((1, 2, 3), np.nan)})
    declare(simulation, 1.0)
    assert simulation.summary("")["fixed_source"] == "built-in"
