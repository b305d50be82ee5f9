import numpy as np
import pytest

from epcaw_sim import BeliefModel, InputError
from tests.support import SCAN, WAIT, act, red, staged, walk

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
