import numpy as np
import pytest

from epcaw_sim import BeliefModel, InputError, Plan, run
from epcaw_sim.core.messages import SCORES_TOPIC
from tests.support import SCAN, WAIT, W, act, positions, red, robots, staged, walk

THREE = [[1, 1], [6, 1], [7, 1]]
SEEN = red("East", "West", age=50, seen_by=[0])
HEADER = 2 + 2 + 4  # one of three senders; one of three receivers or all; the topic


def sighting(simulation):
    evidence = simulation.views().evidence
    return evidence[(evidence["robot"] == 0) & (evidence["fact"] == 0)]


def in_west(simulation):
    return simulation.beliefs("stock")[:, 0, 0]


def test_evidence_is_private_until_it_is_sent():
    simulation = staged(THREE, SEEN)
    assert (in_west(simulation) > 0.5).tolist() == [True, False, False]
    simulation.views().radio.share(0, sighting(simulation), to=2)
    assert (in_west(simulation) > 0.5).tolist() == [True, False, True]


def test_bits_are_the_widths_of_the_fields_and_a_broadcast_counts_once():
    simulation = staged(THREE)
    radio = simulation.views().radio
    numbers = radio.tell(1, topic=9, fields=[5, 1], bits=[3, 1])
    assert simulation.summary("")["bits"] == HEADER + 4
    assert radio.heard(numbers).tolist() == [[True, False, True]]
    act(simulation, WAIT, WAIT, WAIT)
    assert radio.inbox(0)["fields"][:, :2].tolist() == [[5, 1]]
    assert len(radio.inbox(1)) == 0
    act(simulation, WAIT, WAIT, WAIT)
    assert len(radio.inbox(0)) == 0


def test_a_robot_cannot_send_more_than_its_budget():
    simulation = staged(THREE, {"radio.budget": 5, "radio.burst": 4})
    for _ in range(100):
        simulation.views().radio.tell(0, 1, [[0]] * 3, [2])
        act(simulation, WAIT, WAIT, WAIT)
    assert simulation.summary("")["bits"] == (20 + 99 * 5) // 10 * 10


def test_a_message_takes_the_delay():
    simulation = staged(THREE, SEEN | {"radio.delay": 3})
    simulation.views().radio.share(0, sighting(simulation))
    walk(simulation, WAIT, WAIT)
    assert in_west(simulation)[1] < 0.5
    walk(simulation, WAIT)
    assert in_west(simulation)[1] > 0.5


def test_each_receiver_loses_messages_at_the_stated_rate_and_they_still_cost():
    simulation = staged(THREE, {"radio.loss": 0.3, "radio.budget": 1000})
    heard = []
    while not simulation.done:
        radio = simulation.views().radio
        heard.append(radio.heard(radio.tell(0, 1, [[1]] * 10, [1]))[:, 1:])
        act(simulation, WAIT, WAIT, WAIT)
    heard = np.concatenate(heard)
    assert heard.mean(axis=0) == pytest.approx([0.7, 0.7], abs=0.04)
    assert heard.all(axis=1).mean() == pytest.approx(0.49, abs=0.04)
    assert simulation.summary("")["bits"] == 2000 * (HEADER + 1)


def test_evidence_is_applied_once_however_often_it_is_heard():
    simulation = staged(THREE, red("West", "East"))
    walk(simulation, SCAN)
    miss = sighting(simulation)
    for sender in (0, 0, 1, 2):
        simulation.views().radio.share(sender, miss)
    assert in_west(simulation) == pytest.approx([in_west(simulation)[0]] * 3, rel=1e-5)
    assert 0.5 < in_west(simulation)[0] < 0.95


def test_a_late_sighting_is_aged_to_what_its_witness_now_believes():
    simulation = staged(THREE, SEEN | {"belief.stay": 40})
    seen = sighting(simulation)
    walk(simulation, *[WAIT] * 30)
    simulation.views().radio.share(0, seen)
    kept = (1 - 1 / 40) ** 30
    assert in_west(simulation) == pytest.approx([kept + (1 - kept) / 2] * 3, rel=1e-4)


def test_a_late_sighting_does_not_undo_a_newer_one():
    simulation = staged(THREE, SEEN)
    seen = sighting(simulation)
    simulation.state.world.truth[0, 0] = 1
    act(simulation, WAIT, SCAN, WAIT)
    simulation.views().radio.share(0, seen)
    assert (in_west(simulation) > 0.5).tolist() == [True, False, True]


def test_a_change_of_model_reweighs_what_the_robot_remembers():
    simulation = staged(THREE, red("West", "West", age=99))
    model = BeliefModel(drift={"stock": 0.01}, record_error={"stock": 0})
    act(simulation, WAIT, WAIT, WAIT, models={1: model})
    assert in_west(simulation)[1] == pytest.approx(0.5 + 0.5 * 0.99**100, rel=1e-4)
    assert in_west(simulation)[0] > 0.95


@pytest.mark.parametrize(
    "change", [{"fact": 999}, {"value": 3}, {"step": 5}, {"robot": -1}, {"reading": 5}]
)
def test_evidence_that_no_robot_could_have_is_refused(change):
    simulation = staged(THREE, SEEN)
    evidence = sighting(simulation)
    for name, value in change.items():
        evidence[name] = value
    with pytest.raises(InputError, match="not evidence"):
        simulation.views().radio.share(0, evidence)


@pytest.mark.parametrize(
    "arguments", [(0, 1, [8], [3]), (0, 1, [-1], [3]), (3, 1, [0], [1]), (0, 0, [0], [1])]
)
def test_a_message_that_does_not_fit_its_form_is_refused(arguments):
    simulation = staged(THREE)
    with pytest.raises(InputError):
        simulation.views().radio.tell(*arguments)
    assert simulation.summary("")["bits"] == 0


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_a_liar_falsifies_the_stated_share_of_its_messages(share):
    keys = {"radio.liars": 1 / 3, "radio.lying": share, "radio.budget": 1000}
    simulation, false = staged(THREE, keys), []
    while not simulation.done:
        radio = simulation.views().radio
        numbers = radio.tell([0, 1, 2] * 10, SCORES_TOPIC, [[0, 0]] * 30, [1, 1])
        false += radio.contents(numbers)[:, 1].reshape(10, 3).tolist()
        act(simulation, WAIT, WAIT, WAIT)
    assert sorted(np.mean(false, axis=0)) == pytest.approx([0, 0, share], abs=0.03)


def hand_over(**keys):
    """Robot 1 is given robot 0's order, and tries to go west from then on."""
    simulation = staged(THREE, red() | {f"radio.{key}": value for key, value in keys.items()})
    act(simulation, WAIT, W, WAIT, plans=[Plan(0, 1, 0, 0, 0.9)])
    verdicts = simulation.verdicts()
    for _ in range(3):
        act(simulation, WAIT, W, WAIT)
    return simulation, verdicts


@pytest.mark.parametrize(
    ("by_radio", "delay", "moves"), [(False, 2, 4), (True, 0, 4), (True, 2, 2)]
)
def test_a_handover_by_radio_costs_bits_and_its_taker_waits_for_it(by_radio, delay, moves):
    simulation, _ = hand_over(handovers=by_radio, delay=delay)
    summary, fact_and_place = (
        simulation.summary(""),
        simulation.site.rules["evidence_bits"][:2].sum(),
    )
    assert summary["bits"] == summary["bits_received"] == by_radio * (HEADER + fact_and_place)
    assert robots(simulation)["order"].tolist() == [-1, 0, -1]
    assert positions(simulation)[1] == (6 - moves, 1)


@pytest.mark.parametrize("fault", [{"loss": 1}, {"budget": 0}])
def test_a_handover_that_does_not_get_through_fails_and_the_order_stays(fault):
    simulation, (verdict,) = hand_over(handovers=True, **fault)
    assert (verdict.success, verdict.cause) == (False, "communication")
    assert robots(simulation)["order"].tolist() == [0, -1, -1]
    assert simulation.views().records()["reserved_by"][0] == -1
    assert simulation.summary("")["handovers"] == 0


@pytest.mark.parametrize("team", ["epcaw", "epcaw-plus", "ppo"])
def test_a_log_with_lost_handovers_and_part_time_liars_verifies(team, tmp_path, command):
    keys = {"steps": 250, "radio.handovers": True, "radio.loss": 0.5, "radio.delay": 1}
    keys |= {"radio.liars": 1, "radio.lying": 0.25}
    replay = run("logistics", team, overrides=keys, log=tmp_path / "a.jsonl")
    assert replay.summary["failed_communication"] > 0 < replay.summary["on_time"]
    assert command("replay", tmp_path / "a.jsonl", "--verify").code == 0


def test_a_robot_that_gossips_keeps_the_bits_for_a_handover():
    summary = run("logistics", "gossip", overrides={"steps": 400, "radio.handovers": True}).summary
    assert summary["failed_communication"] == 0 < summary["handovers"]
