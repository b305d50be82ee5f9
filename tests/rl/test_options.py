"""Plans control, radio actions, the forms of an observation, and stated confidence."""

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Choice, Decision, InputError
from epcaw_sim.core.choices import RadioAction
from tests.support import (
    INTERACT,
    SCAN,
    WAIT,
    S,
    W,
    act,
    positions,
    red,
    robots,
    staged,
    started,
    walk,
)

PLANS = {"control": "plans"}
GO_ON = Choice.CONTINUE


def red_item(*choices):
    """Robot 0 makes these choices once it has the order. Returns the summary."""
    env, waiting = epcaw_sim.parallel_env("red-item", overrides=PLANS), list(choices)
    seen, _ = env.reset(seed=0)
    while env.agents:
        actions = dict.fromkeys(env.agents, GO_ON)
        if waiting and seen["robot_0"]["action_mask"][Choice.REFUSE]:
            actions["robot_0"] = waiting.pop(0)
        seen = env.step(actions)[0]
    return env.summary()


def test_committing_to_the_first_offer_trusts_the_ledger_and_fails():
    summary = red_item(Choice.PLAN)
    assert (summary["on_time"], summary["epistemic_outdated"], summary["bits"]) == (0, 1, 0)


def test_asking_peers_first_changes_the_offer_and_delivers():
    summary = red_item(Choice.ASK, Choice.PLAN)
    assert (summary["on_time"], summary["plans"]) == (1, 1)
    assert summary["bits"] > 0


def test_a_plan_that_sends_a_peer_is_reported_for_the_log():
    simulation = started("red-item", **PLANS)
    walk(simulation, *[GO_ON] * 3, Choice.PLAN)
    assert [(plan.planner, plan.robot) for plan in simulation.piloted_plans()] == [(0, 1)]


def test_a_refused_order_is_missed_and_frees_the_robot():
    simulation = staged([[3, 2]], red() | PLANS | {"reward.missed": -1})
    act(simulation, Choice.REFUSE)
    assert robots(simulation)[["order", "reward"]].tolist() == [(-1, -1)]
    assert (simulation.summary("")["orders"], simulation.summary("")["plans"]) == (1, 0)


def test_verifying_scans_the_first_offers_zone_without_a_plan():
    simulation = staged([[7, 2]], red("West", "East") | PLANS | {"belief.recall": 1})
    simulation.state.world.truth[0, 0] = 2  # missing, so that scanning East shows nothing
    walk(simulation, Choice.VERIFY, *[GO_ON] * 12)
    assert simulation.beliefs("stock")[0, 0, 0] < 0.01
    assert simulation.summary("")["plans"] == 0


def test_a_robot_charges_when_it_is_told_to_and_not_before():
    simulation = staged([[2, 2]], PLANS)
    robots(simulation)["battery"] = 20
    walk(simulation, *[GO_ON] * 10)
    assert robots(simulation)["battery"] == 20
    walk(simulation, Choice.CHARGE, *[GO_ON] * 15)
    assert robots(simulation)["battery"] > 90
    assert positions(simulation) == [(2, 2)]


def test_two_robots_cannot_commit_to_one_item():
    orders = [{"product": "red", "deadline": 40, "robot": robot} for robot in (0, 1)]
    simulation = staged([[1, 1], [2, 2]], red() | PLANS | {"script.orders": orders})
    act(simulation, Choice.PLAN, Choice.PLAN)
    assert robots(simulation)["reserved"].tolist() == [0, -1]


def test_under_plans_control_a_team_cannot_declare_or_drop_plans():
    with pytest.raises(InputError, match="follow from its actions"):
        staged([[1, 1]], PLANS).step(Decision([0], dropped=[0]))


@pytest.mark.parametrize("delay", [0, 2])
def test_the_radio_action_ask_brings_a_peers_sighting(delay):
    keys = {"radio.actions": True, "radio.delay": delay}
    simulation = staged([[6, 2], [7, 1]], red("East", "West", 9, seen_by=[1]) | keys)
    walk(simulation, RadioAction.ASK, *[WAIT] * 2 * delay)
    assert simulation.beliefs("stock")[0, 0, 0] > 0.9


def test_the_radio_action_share_sends_what_contradicts_the_ledger_once():
    simulation = staged([[1, 1], [7, 1]], red("East", "West", 9) | {"radio.actions": True})
    walk(simulation, SCAN, RadioAction.SHARE)
    bits = simulation.summary("")["bits"]
    assert simulation.beliefs("stock")[1, 0, 0] > 0.9
    heard = simulation.observations()[1]["observation"][simulation.layout.slices["messages"]]
    assert heard.reshape(4, -1)[:, 0].tolist() == [1, 0, 0, 0]
    walk(simulation, RadioAction.SHARE)
    assert simulation.summary("")["bits"] == bits > 0


@pytest.mark.parametrize("keys", [{"observation.belief": False}, {"observation.image": True}])
def test_an_option_takes_parts_out_of_the_vector_and_leaves_the_rest(keys):
    whole, changed = (epcaw_sim.parallel_env(overrides=each) for each in ({}, keys))
    usual, seen = (env.reset(seed=0)[0]["robot_0"] for env in (whole, changed))
    for name, part in changed.observation_slices.items():
        assert (
            seen["observation"][part] == usual["observation"][whole.observation_slices[name]]
        ).all()
    gone = whole.observation_slices.keys() - changed.observation_slices.keys()
    if "window" in seen:
        assert gone == {"window"}
        assert (seen["window"] == usual["observation"][:343].reshape(7, 7, 7)).all()
    else:
        assert gone == {name for name in whole.observation_slices if name.startswith("belief_")}
    assert sum(p.stop - p.start for p in changed.observation_slices.values()) == len(
        seen["observation"]
    )


@pytest.mark.parametrize(("deadline", "outcome"), [(40, 1), (7, 0)])
def test_stated_confidence_is_scored_and_rewarded_when_the_order_ends(deadline, outcome):
    keys = {"reward.confidence": 2, "reward.on_time": 0}
    simulation, earned = staged([[1, 0]], red(deadline=deadline) | keys), 0
    stated = [0.5, 0.9, *[np.nan] * 6]
    for action, sure in zip((WAIT, INTERACT, S, S, S, S, W, INTERACT), stated, strict=True):
        act(simulation, action, confidence=[sure])
        earned += robots(simulation)["reward"][0]
    brier = ((0.5 - outcome) ** 2 + (0.9 - outcome) ** 2) / 2
    summary = simulation.summary("")
    assert summary["confidence_brier"] == pytest.approx(brier)
    assert summary["confidence_excess"] == pytest.approx(0.7 - outcome)
    assert earned == pytest.approx(-2 * brier)


def test_a_robots_built_in_stock_belief_follows_from_its_observations_alone():
    keys = {"observation.belief": False, "stock.count_every": 5, "orders.deadline": 9, "steps": 300}
    env, players = epcaw_sim.parallel_env("tiny", overrides=keys), epcaw_sim.make_team("solo")
    scenario = env._simulation.scenario  # for the constants that the manual gives a user
    hazard, prior = 1 / (200 * scenario.trip), np.array([0.485, 0.485, 0.03])
    horizon = 300 + scenario.in_steps(24)

    def part(name):
        return seen["robot_0"]["observation"][env.observation_slices[name]][:4]

    def aged(belief, steps):
        return prior + (belief - prior) * (1 - hazard) ** steps

    seen, _ = env.reset(seed=3)
    belief, away, readings_met = np.zeros((4, 3)), np.ones(4, bool), set()
    while env.agents:
        belief = aged(belief, 1)
        for item in range(4):
            reading = round(part("evidence_readings")[item] * 5) - 1
            there = np.eye(3)[round(part("evidence_values")[item] * 3) - 1]
            belief[item] *= {-1: 1, 0: there, 1: 1 - there, 2: 1 - 0.9 * there}[reading]
            readings_met.add(reading)
            record, age = (
                round(part("records")[item] * 3) - 1,
                round(part("record_ages")[item] * horizon),
            )
            counted = np.where(np.arange(3) == record, 0.98, 0.01)
            if record >= 0 and away[item]:
                belief[item] = aged(prior * counted / (prior @ counted), age)
            elif record >= 0 and age == 0:
                belief[item] *= counted
            away[item] = record < 0
        belief /= belief.sum(axis=1, keepdims=True)
        assert belief[~away] == pytest.approx(env.beliefs("stock")[0, ~away], abs=1e-4)
        seen = env.step(env.actions_from(players))[0]
    assert {0, 2} <= readings_met
    assert env.summary()["deliveries"] > 4
