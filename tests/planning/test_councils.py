"""Councils on a slow or lossy radio, and councils of specialists."""

from itertools import pairwise

import numpy as np
import pytest

from epcaw_sim import make_team
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.slate import packed
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.protocol import consult
from tests.support import finish, positions, red, staged, started

WEST, EAST = 0, 1
FAR = [[4, 2], [8, 2], [7, 3]]


@pytest.mark.parametrize(("team", "delay", "steps"), [("epcaw", 3, 6), ("consistency", 3, 12)])
def test_a_sitting_takes_one_round_trip_with_witnesses_and_at_most_two_without(team, delay, steps):
    simulation, waits = started(steps=300, **{"radio.delay": delay}), []
    dealt = dict.fromkeys(simulation.views().robots["order"].tolist(), 0)
    for decision in play(simulation, make_team(team, {"refine.rules": False})):
        waits += [
            simulation.step_count - 1 - dealt[vote.order]
            for vote in decision.votes
            if dealt[vote.order] >= 0
        ]
        dealt |= {vote.order: -1 for vote in decision.votes}
        for order in simulation.views().robots["order"].tolist():
            dealt.setdefault(order, simulation.step_count)
    assert min(waits) == 2 * delay and np.quantile(waits, 0.9) == steps


def test_the_chair_sets_off_while_the_council_sits_and_loses_no_time_if_it_agrees():
    def delivered(delay):
        _, (verdict,) = finish(staged(FAR, red() | {"radio.delay": delay}), "epcaw")
        return verdict.committed, verdict.step

    (declared, done), (declared_late, done_late) = delivered(0), delivered(2)
    assert (declared, declared_late) == (0, 4) and done_late <= done


def test_the_chair_turns_round_when_the_witness_is_heard_and_states_the_time_that_is_left():
    keys = red("West", "East", age=50, seen_by=[1], deadline=60) | {"radio.delay": 1}
    simulation = staged(FAR, keys)
    team, path = make_team("epcaw"), []
    while not (decision := consult(team, simulation)).plans:
        simulation.step(decision)
        path.append(positions(simulation)[0])
    (plan,), briefing = decision.plans, simulation.briefing
    assert plan.zone == EAST and sum(path[-1]) == sum(FAR[0]) - 2
    moves, robots = briefing.distances(briefing.stands[0, EAST]), simulation.views().robots
    assert plan.duration == moves[robots["cell"][plan.robot]] + moves[robots["dock"][0]] + 2


@pytest.mark.parametrize("delay", [0, 1])
def test_a_lost_message_seldom_costs_a_member_its_place(delay):
    """The call and the answer both get through for 49% of members, if each is sent once."""
    decisions, _ = finish(started(**{"radio.loss": 0.3, "radio.delay": delay}), "epcaw")
    present = [len(vote.members) - 1 for decision in decisions for vote in decision.votes]
    assert np.mean(present) / 7 > 0.72


def test_on_a_sound_radio_no_message_is_sent_twice_and_a_sitting_has_at_most_two_calls():
    simulation, calls, votes = started(steps=300), 0, 0
    for decision in play(simulation, make_team("epcaw")):
        sent = [message for batch in simulation.sent for message in batch]
        evidence = [message["fields"].tobytes() for message in sent if message["topic"] == 0]
        assert len(set(evidence)) == len(evidence)
        calls += sum(message["topic"] == Topic.CALL for message in sent)
        votes += len(decision.votes)
    assert votes < calls < 2 * votes


def test_a_council_that_is_short_of_bits_does_not_repeat_itself():
    simulation = started(steps=400, **{"radio.budget": 8})
    for _ in play(simulation, make_team("epcaw")):
        sent = [message.tobytes() for batch in simulation.sent for message in batch]
        assert all(first != second for first, second in pairwise(sent))


def test_a_plan_states_what_its_chair_believes_after_the_last_sitting_of_the_step():
    simulation = started(steps=300, **{"robots.count": 16, "stock.products": 4, "orders.rate": 1})
    finish(simulation, "epcaw")
    assert simulation.summary("")["miscalibrated_plans"] is not None


def test_of_many_witnesses_to_one_sighting_one_speaks():
    keys = red("West", "East", age=50, seen_by=[1, 2], deadline=60)
    (vote,) = consult(make_team("epcaw"), staged(FAR, keys)).votes
    assert [fact for _, fact in vote.witnesses].count(0) == 1


def test_packed_fields_are_the_same_bits_in_order():
    chance = np.random.default_rng(0)
    fields = [
        (int(chance.integers(2**width)), width) for width in chance.integers(1, 31, 200).tolist()
    ]
    messages = [list(zip(*each, strict=True)) for each in packed(fields)]

    def bits(pairs):
        return "".join(f"{value:0{width}b}" for value, width in pairs)

    assert "".join(map(bits, messages)) == bits(fields)
    assert max(map(len, messages)) == 19 and max(w for each in messages for _, w in each) <= 31


def test_each_specialist_scores_one_factor_and_the_plan_is_stated_at_their_product():
    keys = red(age=100, deadline=13) | {"belief.stay": 200, "belief.record_error": 0.2}
    keys |= {"weight.heavy": 0.5, "robots.strong": 0, "belief.recall": 1}
    decisions = {}
    for specialists in (False, True):
        team = make_team(
            "consistency", {"council.specialists": specialists, "council.candidates": 1}
        )
        decisions[specialists] = consult(team, staged(FAR, keys))
    (plan,), (vote,) = decisions[True].plans, decisions[True].votes
    (there, light), ((stock, resources, time),) = plan.assumptions, vote.scores
    assert stock == pytest.approx(there.probability * (1 - 1 / 200) ** (plan.duration / 2))
    assert resources == pytest.approx(light.probability, abs=1 / 127)
    assert 0.05 < time < 0.95 and len({round(each, 1) for each in (stock, resources, time)}) > 1
    assert plan.probability == pytest.approx(stock * resources * time)
    assert plan.probability == pytest.approx(decisions[False].plans[0].probability, abs=0.01)
