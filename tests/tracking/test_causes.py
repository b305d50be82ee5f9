import pytest

from epcaw_sim import Assumption, InputError, Plan
from tests.support import INTERACT, WAIT, E, S, W, act, everything, red, robots, staged, walk

FETCH = (INTERACT, S, S, S, S, W, INTERACT)
PAIR = [[1, 0], [6, 1]]
GATE, WEIGHT = 2, 4  # the facts of the gate, and of red's weight


def plan(*more, sure=0.95, duration=7, robot=0, planner=0):
    return Plan(planner, robot, 0, 0, sure, (Assumption(0, 0, sure), *more), duration)


def declare(simulation, declared):
    act(simulation, *[WAIT] * simulation.scenario.robots, plans=[declared])


def drop(simulation):
    act(simulation, *[WAIT] * simulation.scenario.robots, dropped=[0])
    (verdict,) = simulation.verdicts()
    return verdict


def test_a_plan_succeeds_by_delivering_on_time():
    simulation = staged(PAIR, red())
    declare(simulation, plan(sure=0.75))
    (verdict,) = walk(simulation, *FETCH)
    assert (verdict.success, verdict.cause, verdict.despite) == (True, None, False)
    assert simulation.summary("")["overconfidence"] == -0.25


@pytest.mark.parametrize(("age", "seen_by"), [(0, []), (300, []), (0, [1])])
def test_an_epistemic_failure_keeps_the_probabilities_of_its_false_assumption(age, seen_by):
    drifting = {"stock.drift": 1, "stock.stay": 200, "stock.busy_share": 0}
    settings = red("West", "East", age, seen_by=seen_by) | drifting | {"stock.record_error": 0.05}
    simulation = staged(PAIR, settings)
    declare(simulation, plan())
    verdict = drop(simulation)
    # Half of the count's errors would have written "missing", which no item is here.
    warranted = 0.5 + (0.95 / 0.975 - 0.5) * (1 - 1 / 200) ** age
    assert (verdict.cause, verdict.failed_on) == ("epistemic", "outdated")
    assert (verdict.assumed, verdict.actual, verdict.record_age) == (0, 1, age)
    assert verdict.warranted == pytest.approx(warranted, abs=1e-5)
    assert verdict.posterior == pytest.approx(0 if seen_by else warranted)


@pytest.mark.parametrize(
    ("settings", "fact", "failed_on"),
    [({"weight.heavy": 1}, WEIGHT, "resources"), ({"gates.shut": 1}, GATE, "time")],
)
def test_the_kind_of_the_false_fact_says_what_the_plan_failed_on(settings, fact, failed_on):
    simulation = staged(PAIR, red() | settings)
    declare(simulation, plan(Assumption(fact, 0, 0.9)))
    assert drop(simulation).failed_on == failed_on
    assert simulation.summary("")[f"epistemic_{failed_on}"] == 1


def test_a_deadline_that_was_never_in_reach_is_a_false_assumption_about_time():
    simulation = staged(PAIR, red(deadline=5))
    declare(simulation, plan())
    (verdict,) = walk(simulation, *FETCH)
    assert (verdict.cause, verdict.failed_on, verdict.step) == ("epistemic", "time", 5)


@pytest.mark.parametrize(("loss", "cause"), [(1, "communication"), (0, "epistemic")])
def test_a_lost_message_that_would_have_refuted_the_plan_comes_first(loss, cause):
    simulation = staged(PAIR, red("West", "East", 9, seen_by=[1]) | {"radio.loss": loss})
    views = simulation.views()
    views.radio.share(1, views.evidence[views.evidence["fact"] == 0])
    declare(simulation, plan())
    assert drop(simulation).cause == cause


def test_a_slip_is_a_failure_of_execution():
    simulation = staged(PAIR, red(deadline=10) | {"skill.slip": [1, 1]})
    declare(simulation, plan())
    (verdict,) = walk(simulation, *[INTERACT] * 9)
    assert (verdict.cause, verdict.explanation) == ("execution", None)


def test_dropping_a_sound_plan_is_a_failure_of_coordination():
    simulation = staged(PAIR, red())
    declare(simulation, plan())
    assert drop(simulation).cause == "coordination"


def test_a_gate_that_shuts_behind_the_robot_is_not_blamed():
    simulation = staged([[3, 3]], red() | {"gates.stay": 10_000})
    declare(simulation, plan(Assumption(GATE, 0, 0.9)))
    walk(simulation, E, E)
    simulation.state.world.truth[0, GATE] = 1
    assert drop(simulation).cause == "coordination"


def test_a_plan_can_succeed_in_spite_of_a_false_assumption():
    simulation = staged(PAIR, red() | {"gates.shut": 1})
    declare(simulation, plan(Assumption(GATE, 0, 0.9)))
    walk(simulation, *FETCH)
    assert simulation.summary("")["succeeded_despite"] == 1


def test_a_plan_that_the_episode_cuts_short_is_not_counted():
    simulation = staged(PAIR, red() | {"steps": 3})
    declare(simulation, plan())
    walk(simulation, WAIT, WAIT)
    assert (simulation.summary("")["plans"], simulation.summary("")["overconfidence"]) == (0, None)


def test_a_plan_for_a_peer_hands_the_order_over_and_reserves_the_item():
    simulation = staged(PAIR, red())
    declare(simulation, plan(robot=1))
    assert robots(simulation)["order"].tolist() == [-1, 0]
    assert simulation.views().records()["reserved_by"][0] == 1


@pytest.mark.parametrize(
    ("plans", "message"),
    [
        ([plan(planner=1, robot=1)], "holds no order"),
        ([plan(), plan()], "already has a plan"),
        ([Plan(0, 0, 1, 0, 0.5)], "not of the order's product"),
        ([Plan(0, 0, 0, 2, 0.5)], "no zone 2"),
        ([plan(sure=1.5)], "between 0 and 1"),
        ([plan(Assumption(99, 0, 0.5))], "no fact 99"),
    ],
)
def test_a_plan_that_cannot_be_is_refused_and_changes_nothing(plans, message):
    simulation = staged(PAIR, red())
    before = everything(simulation.state)
    with pytest.raises(InputError, match=message):
        act(simulation, S, S, plans=plans)
    assert everything(simulation.state) == before
