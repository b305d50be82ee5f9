import numpy as np
import pytest

from epcaw_sim import Assumption, BeliefModel, Choice, Decision, InputError, Plan
from epcaw_sim.core.facts import EVIDENCE, GENUINE, Reading
from epcaw_sim.core.robots import Outcome
from tests.support import (
    INTERACT,
    SCAN,
    WAIT,
    N,
    S,
    W,
    act,
    red,
    robots,
    staged,
    started,
    walk,
)

BESIDE_RED = [[0, 1]]  # in West, three moves from the dock
LOOKALIKES = {"lookalikes.share": 0.5, "lookalikes.check": 3}
AMBIGUOUS = {"orders.ambiguous": 1, "supervisor.delay": 2}


def where(kind, value, settings, starts=BESIDE_RED):
    """The first seed's world in which the red item's, or the order's, fact has this value."""
    for seed in range(50):
        simulation = staged(starts, red() | settings, seed=seed)
        fact = robots(simulation)["meaning"][0]
        if kind == "genuine":
            fact = simulation.site.kinds[GENUINE]["first"]
        if simulation.state.world.truth[0, fact] == value:
            return simulation, int(fact)
    raise AssertionError("no such seed")


def outcome(simulation):
    return robots(simulation)["outcome"][0]


@pytest.mark.parametrize(("kind", "settings"), [("genuine", LOOKALIKES), ("meaning", AMBIGUOUS)])
@pytest.mark.parametrize("wrong", [0, 1])
def test_a_dock_rejects_a_lookalike_or_the_wrong_twin(kind, settings, wrong):
    simulation, fact = where(kind, wrong, settings | {"reward.missed": -2})
    assert simulation.state.world.ledger["value"][0, fact] == 0  # the label gives nothing away
    act(simulation, INTERACT, plans=[Plan(0, 0, 0, 0, 0.9, (Assumption(fact, 0, 0.98, True),))])
    (verdict,) = walk(simulation, S, S, S, INTERACT)
    summary = simulation.summary("")
    assert (summary["on_time"], summary["false_completions"]) == (1 - wrong, wrong)
    assert robots(simulation)["reward"][0] == (-2 if wrong else 1)
    assert verdict.failed_on == ("identity" if wrong else None)
    assert verdict.miscalibrated


@pytest.mark.parametrize("wrong", [0, 1])
def test_a_full_check_costs_its_time_and_sets_a_lookalike_aside(wrong):
    simulation, _ = where("genuine", wrong, LOOKALIKES)
    assert simulation.beliefs("genuine")[0, 0, 0] > 0.95 > simulation.posterior("genuine")[0, 0]
    walk(simulation, INTERACT, INTERACT)
    assert outcome(simulation) == (Outcome.FAILED_CHECK if wrong else Outcome.PASSED_CHECK)
    assert simulation.beliefs("genuine")[0, 0, wrong] == 1
    assert (robots(simulation)["load"][0], robots(simulation)["order"][0]) == (-wrong, 0)
    moves = [walk(simulation, S) or outcome(simulation) == Outcome.MOVED for _ in range(3)]
    assert moves == [False, False, True]
    assert not simulation.views().masks[0, INTERACT]


@pytest.mark.parametrize("wrong", [0, 1])
def test_an_order_stays_ambiguous_until_the_supervisor_answers(wrong):
    simulation, fact = where("meaning", wrong, AMBIGUOUS)
    walk(simulation, INTERACT, *[WAIT] * 5)
    assert simulation.views().supervisor.ask(0, fact)
    walk(simulation, WAIT)
    assert robots(simulation)["ambiguous"][0]
    walk(simulation, WAIT)
    robot = robots(simulation)[0]
    assert (robot.ambiguous, robot.product, robot.load) == (False, wrong, -wrong)


def test_an_ambiguous_order_keeps_its_meaning_when_it_is_handed_over():
    simulation, fact = where("meaning", 1, AMBIGUOUS, [[4, 1], [0, 1]])
    simulation.views().supervisor.ask(0, fact)
    act(simulation, WAIT, WAIT, plans=[Plan(0, 1, 0, 0, 0.9, (Assumption(fact, 0, 0.98, True),))])
    (verdict,) = walk(simulation, WAIT)
    assert (verdict.robot, verdict.failed_on, robots(simulation)["product"][1]) == (
        1,
        "identity",
        1,
    )


def test_plans_control_can_ask_what_an_order_means_and_check_a_load():
    simulation, _ = where("meaning", 0, AMBIGUOUS | LOOKALIKES | {"control": "plans"})
    walk(simulation, Choice.ASK, Choice.CONTINUE, Choice.PLAN)
    assert not robots(simulation)["ambiguous"][0]
    while robots(simulation)["load"][0] < 0:
        walk(simulation, Choice.CONTINUE)
    walk(simulation, Choice.VERIFY)
    assert outcome(simulation) in (Outcome.PASSED_CHECK, Outcome.FAILED_CHECK)


def test_the_supervisor_is_slow_right_private_and_on_a_budget():
    keys = {"supervisor": {"questions": 2, "delay": 3}, "stock.record_error": 0.5}
    simulation = staged([[4, 1], [5, 1]], red("West", "East") | keys)
    line = simulation.views().supervisor
    assert (line.ask(0, 0), line.ask(0, 1), line.left, line.delay) == (True, False, 1, 3)
    walk(simulation, WAIT, WAIT)
    assert simulation.posterior("stock")[0, 1] < 1
    walk(simulation, WAIT)
    assert simulation.posterior("stock")[0, 1] == simulation.beliefs("stock")[0, 0, 1] == 1
    assert simulation.beliefs("stock")[1, 0, 1] < 0.1
    assert (line.ask(1, 0), line.ask(0, 0), simulation.summary("")["questions"]) == (True, False, 2)
    with pytest.raises(InputError, match="no fact 99"):
        line.ask(0, 99)


def finds(settings, start, seed):
    """How many of 60 scans of each robot find the red item in West."""
    simulation, found = staged(start, red() | settings, seed=seed), 0
    for _ in range(60):
        act(simulation, *[SCAN] * len(start))
        sensed = simulation.views().evidence
        finders = sensed["robot"][(sensed["fact"] == 0) & (sensed["reading"] == Reading.IS)]
        found += np.bincount(finders, minlength=len(start))
    return found


def test_the_stated_share_of_scanners_is_broken_and_the_seed_says_which():
    keys, starts = {"scanners": {"broken": 0.25, "remaining": 0.2}}, [[x, 2] for x in range(4)]
    found = np.array([finds(keys, starts, seed) for seed in range(6)])
    assert ((found == 60).sum(axis=1) == 3).all()
    assert found.min(axis=1).mean() == pytest.approx(12, abs=4)
    assert len(set(found.argmin(axis=1))) > 1


def test_bias_runs_from_the_true_model_to_the_assumed_one_with_a_blind_spot():
    plain, none, total = started(), *(started(**{"bias.strength": at}) for at in (0, 1))
    assert none.beliefs("stock")[0] == pytest.approx(none.posterior("stock"), abs=1e-4)
    assert (total.beliefs("stock") == plain.beliefs("stock")).all()
    assert (total.laws.model.recall[:24] == 0).sum() == 6
    blind = {"bias": {"strength": 1, "zones": 1}}
    assert finds(blind, [[1, 2], [2, 2]], 0).tolist() == [0, 0]


@pytest.mark.parametrize("accuracy", [0, 0.6])
def test_tips_sway_robots_and_move_the_posterior_only_if_they_are_worth_something(accuracy):
    keys = {"tips": {"every": 1, "accuracy": accuracy}, "stock.record_error": 0.5}
    simulation = staged([[4, 1]], red() | keys | {"belief.record_error": 0.5})
    believed, known = simulation.beliefs("stock"), simulation.posterior("stock")
    walk(simulation, WAIT)
    assert simulation.beliefs("stock") != pytest.approx(believed, abs=0.02)
    assert (simulation.posterior("stock") == pytest.approx(known)) == (accuracy == 0)
    tips = [walk(simulation, WAIT) or simulation.views().records()["tip"][0] for _ in range(199)]
    assert np.mean(np.array(tips) == 0) == pytest.approx(accuracy + (1 - accuracy) / 3, abs=0.1)


def test_a_new_belief_model_keeps_the_latest_tip():
    simulation = staged([[4, 1]], red() | {"tips.every": 1, "belief.record_error": 0.5})
    walk(simulation, WAIT)
    tipped = simulation.beliefs("stock")
    simulation.laws.faults.tips = 0
    act(simulation, WAIT, models={0: BeliefModel(recall=[0.5, 0.7])})
    assert simulation.beliefs("stock") == pytest.approx(tipped, abs=1e-3)
    act(simulation, WAIT, models={0: BeliefModel(tip_accuracy=0)})
    assert simulation.beliefs("stock") != pytest.approx(tipped, abs=0.02)


def test_a_forged_count_fools_robots_and_not_the_posterior():
    simulation, fooled = staged([[4, 1]], red() | {"stock.tampering": 1}), 0
    for _ in range(40):
        walk(simulation, WAIT)
        assert simulation.views().records()["step"][0] == simulation.step_count
        assert simulation.posterior("stock")[0, 0] == 1
        fooled += simulation.beliefs("stock")[0, 0, 1] > 0.9
    assert fooled > 3


def test_drift_changes_at_the_shift_and_again_in_the_next_episode():
    keys = {"stock.drift": 1, "stock.stay": 100, "stock.busy_share": 0, "stock.products": 200}
    keys |= {"shift": {"at": 0.5, "factor": 10}, "steps": 60, "script.orders": []}
    simulation = staged([[4, 1]], keys | {"orders.rate": 1e-3})
    for seed in range(2):
        simulation.reset(seed)
        truths, posteriors = [simulation.truth("stock")], []
        while not simulation.done:
            walk(simulation, WAIT)
            truths.append(simulation.truth("stock"))
            posteriors.append(simulation.posterior("stock")[0].max())
        moved = (np.diff(truths, axis=0) != 0).reshape(2, -1).mean(axis=1)
        assert moved == pytest.approx([0.005, 0.05], rel=0.5)
        assert posteriors[29] == pytest.approx(0.5 + 0.5 * 0.99**30)
        assert posteriors[30] == pytest.approx(0.5 + 0.5 * 0.99**30 * 0.9)


@pytest.mark.parametrize(
    ("reading", "value", "heard"),
    [(Reading.IS, 0, {1, 2}), (Reading.MISSED, 1, {1}), (Reading.IS_NOT, 1, {1})],
)
def test_a_liar_s_evidence_misleads_those_who_believe_it(reading, value, heard):
    simulation = staged([[1, 1], [2, 1], [3, 1]], red() | {"radio.liars": 1})
    act(simulation, WAIT, WAIT, WAIT, models={2: BeliefModel(ignored=[0])})
    piece = np.array([(0, value, reading, 1, 0, 1)], EVIDENCE)
    simulation.views().radio.share(0, piece)
    guesses = simulation.beliefs("stock")[:, 0].argmax(axis=1)
    assert guesses[1] in heard
    assert guesses[0] == guesses[2] == simulation.posterior("stock")[0].argmax() == 0


def test_the_stated_share_of_robots_lies_and_only_of_scores_among_a_team_s_own_messages():
    radio = started(**{"radio.liars": 0.25}).views().radio
    scores, other = (
        radio.contents(radio.tell(np.arange(8), topic, [[5, 1]] * 8, [4, 3]))[:, :2].tolist()
        for topic in (3, 4)
    )
    assert sorted(scores) == [[5, 1]] * 6 + [[5, 6]] * 2
    assert other == [[5, 1]] * 8


def test_a_refusal_frees_the_robot_and_its_item_and_counts_as_a_miss():
    simulation = staged([[4, 1]], red())
    act(simulation, W, plans=[Plan(0, 0, 0, 0, 0.9)])
    act(simulation, N, refused=[0])
    assert [verdict.success for verdict in simulation.verdicts()] == [False]
    assert robots(simulation)["order"][0] == simulation.views().records()["reserved_by"][0] == -1
    assert [simulation.summary("")[key] for key in ("orders", "refusals", "success")] == [1, 1, 0]
    with pytest.raises(InputError, match="holds no order"):
        act(simulation, WAIT, refused=[0])
    with pytest.raises(InputError, match="both refuse"):
        staged([[4, 1]], red()).step(Decision([WAIT], [Plan(0, 0, 0, 0, 0.9)], refused=[0]))


def test_orders_can_be_dealt_in_turns():
    simulation = started("delegation", **{"orders.deadline": 0.1, "steps": 300})
    dealt = {}
    while not simulation.done:
        dealt |= {order: robot for robot, order in enumerate(robots(simulation)["order"])}
        act(simulation, *[WAIT] * 6)
    del dealt[-1]
    assert len(dealt) > 6
    assert all(robot == order % 6 for order, robot in dealt.items())


def test_views_leave_out_the_reward_which_may_hold_a_score_against_the_truth():
    seen = staged([[4, 1]], red()).views().robots
    assert (seen[0].order, "reward" in seen.dtype.names) == (0, False)
