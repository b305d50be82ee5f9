"""Networks in real episodes."""

from collections import Counter

import numpy as np
import pytest

from epcaw_sim import make_team
from epcaw_sim.errors import InputError
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.opinions import Code, Opinions
from epcaw_sim.teams.episode import play
from tests.support import finish, red, staged, started

WEST, EAST = 0, 1
ROW = [[1, 2], [2, 2], [3, 2], [4, 2]]  # robot 0 holds the order, so each robot has its own seat


def links(*triples):
    return [dict(zip(("sender", "to", "bits"), triple, strict=False)) for triple in triples]


def team_of(size=4, **network):
    return make_team("solo", {"council.size": size, "council.network": network})


def first_plan(team, seen_by=(3,), settings=None):
    """The record says West and the item is East. Returns the plan, its step and the simulation."""
    script = red("West", "East", age=30, deadline=90, seen_by=seen_by)
    simulation = staged(ROW, script | {"robots.recall": 0.9} | (settings or {}))
    plan = next(decision.plans[0] for decision in play(simulation, team) if decision.plans)
    return plan, simulation.step_count - 1, simulation


@pytest.mark.parametrize(
    ("shape", "wires"),
    [("star", [(3, 0)]), ("tree", [(3, 1), (1, 0)]), ("chain", [(3, 2), (2, 1), (1, 0)])],
)
def test_a_sighting_reaches_the_chair_along_the_links(shape, wires):
    plan, _, simulation = first_plan(team_of(shape=shape))
    assert plan.zone == EAST
    assert plan.assumptions[0].probability > 0.9
    call, *opinions = np.concatenate(simulation.sent)
    assert call.topic == Topic.CALL
    assert [(message.sender, message.to) for message in opinions] == wires


def test_a_member_with_no_link_has_no_say():
    assert first_plan(team_of(links=links((1, 0), (2, 1))))[0].zone == WEST


@pytest.mark.parametrize(("shape", "depth"), [("star", 1), ("tree", 2), ("chain", 3)])
def test_the_call_and_each_hop_take_the_radios_delay(shape, depth):
    plan, step, _ = first_plan(team_of(shape=shape), settings={"radio.delay": 2})
    assert (plan.zone, step) == (EAST, 2 * (1 + depth))


@pytest.mark.parametrize("radio", [{"radio.loss": 1}, {"radio.budget": 0}])
def test_a_chair_that_hears_nothing_goes_by_its_own_belief(radio):
    assert first_plan(team_of(shape="chain"), settings=radio)[0].zone == WEST


def test_a_chain_on_a_lossy_radio_works_only_if_every_message_gets_through():
    script = red("West", "East", age=30, seen_by=[3]) | {"radio.loss": 0.2}
    found = Counter()
    for seed in range(40):
        simulation = staged(ROW, script, seed=seed)
        zone = next(play(simulation, team_of(shape="chain"))).plans[0].zone
        heard = simulation.heard(np.arange(4))
        whole = heard[0, 1:].all() and heard[1, 2] and heard[2, 1] and heard[3, 0]
        found[bool(whole), zone] += 1
    assert set(found) == {(True, EAST), (False, WEST)}


def test_a_narrow_link_passes_less_than_a_wide_one():
    def doubt(bits):
        team = team_of(links=links((3, 2), (2, 0, bits)))
        first_plan(team, settings={"belief.record_error": 0.001})
        return 1 - team.findings[0].beliefs[0, EAST]

    assert doubt(20) < 0.01 < doubt(1)
    assert doubt(1) < 0.95  # one bit still denies the record


def test_evidence_that_comes_by_two_paths_counts_once():
    def verdict(*wires):
        team = team_of(links=links(*wires), bits=1)
        first_plan(team)
        return team.findings[0].beliefs

    single = verdict((3, 1), (1, 0))
    assert verdict((3, 1), (3, 2), (1, 0), (2, 0)) == pytest.approx(single)
    assert verdict((1, 0))[0, WEST] > single[0, WEST] + 0.1


def test_a_liars_opinion_arrives_as_its_opposite():
    team = team_of(shape="star")
    assert first_plan(team, settings={"radio.liars": 1})[0].zone == WEST
    honest = team_of(shape="star")
    first_plan(honest, seen_by=())
    assert team.findings[0].beliefs[0, EAST] < honest.findings[0].beliefs[0, EAST]


def test_an_ordinary_council_counts_a_liars_scores_as_they_came():
    def scores(liars):
        simulation = staged(ROW, red(seen_by=[3]) | {"radio.liars": liars})
        return np.array(next(play(simulation, make_team("consistency"))).votes[0].scores)

    honest, lied = scores(0), scores(1)
    assert lied[:, 0] == pytest.approx(honest[:, 0])
    assert lied[:, 1:] == pytest.approx(1 - honest[:, 1:])


@pytest.mark.parametrize("seat", [0, 2, 3])
def test_review_at_any_seat_puts_a_stale_record_right(seat):
    team = team_of(shape="chain", review=[seat])
    plan, step, simulation = first_plan(team, (), {"supervisor.delay": 4})
    assert (plan.zone, step, simulation.views().supervisor.left) == (EAST, 4, 19)


def test_a_seat_asks_nothing_if_it_has_a_sighting_or_no_question_is_left():
    _, step, simulation = first_plan(team_of(review=[0]))
    assert (step, simulation.views().supervisor.left) == (0, 20)
    plan, step, _ = first_plan(team_of(review=[0]), (), {"supervisor.questions": 0})
    assert (plan.zone, step) == (WEST, 0)


@pytest.mark.parametrize("bits", [1, 2, 7, 25, 400])
def test_no_link_carries_more_than_its_limit_and_nothing_goes_round_the_links(bits):
    simulation = started("search", steps=60, **{"radio.budget": 10_000})
    team = make_team("epcaw", {"council.network": {"shape": "tree", "bits": bits}})
    carried, total = Counter(), 0
    for _ in play(simulation, team):
        sitting = 0
        for message in (message for batch in simulation.sent for message in batch):
            assert message.topic in (Topic.CALL, Topic.SCORES)
            sitting += message.topic == Topic.CALL
            total += int(message.bits.sum()) + simulation.site.rules.header_bits
            if message.topic == Topic.SCORES:
                link = simulation.step_count, sitting, message.sender, message.to
                carried[link] += int(message.bits[1:].sum())
    assert bits / 2 < max(carried.values()) <= bits
    assert total == simulation.summary("")["bits"]


@pytest.mark.parametrize("bits", [8, 10, 1000])
def test_an_opinion_is_read_as_it_was_written(bits):
    chance, records = np.random.default_rng(bits), np.array([3, 17])
    code = Code.of(bits, records, 25, 1000)
    for _ in range(50):
        said, read = (Opinions(np.full((2, 25), -np.inf), np.zeros((2, 25), bool)) for _ in "ab")
        claim, holds = tuple(chance.integers([2, 25])), bool(chance.integers(2))
        age = int(chance.integers(1000))
        said.hear(claim, holds, 1000 - age)
        code.read(code.write(said, records, 1000), 1000, read)
        assert np.argwhere(np.isfinite(read.step)).tolist() == [list(claim)]
        assert read.holds[claim] == holds
        error = np.log((1001 - read.step[claim]) / (1 + age))
        assert abs(error) <= np.log(1001) / 2 ** (code.age_bits + 1) + 1e-9


def test_a_network_sits_with_fewer_robots_than_seats():
    simulation = started("tiny")
    finish(simulation, "network")
    assert simulation.summary("")["success"] > 0.3


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"links": links((1, 2), (2, 3), (3, 1), (1, 0))}, r"circle: (\d -> ){3}\d"),
        ({"links": links((1, 1), (1, 0))}, "circle: 1 -> 1"),
        ({"links": links((4, 0))}, "no seat 4, since council.size is 4"),
        ({"links": links((1, -1))}, "no seat -1"),
        ({"review": [9]}, "no seat 9"),
        ({"links": links((0, 1))}, "from the chair"),
        ({"links": links((1, 0), (1, 0, 5))}, "from seat 1 to seat 0 is given twice"),
        ({"links": links((1, 0), (2, 3))}, "no link leads from seat 3"),
        ({"links": links((1, 0)), "review": [2]}, "no link leads from seat 2"),
        ({"links": links((1, 0)), "shape": "star"}, 'it should be "links"'),
        ({"links": links((1, 0, 0))}, r"links\[0\].bits' is 0"),
        ({"links": [{"from": 1, "to": 0}]}, "sender"),
        ({"shape": "ring"}, "'star', 'tree', 'chain' or 'links'"),
    ],
)
def test_a_network_that_cannot_sit_is_refused_with_the_reason(network, message):
    with pytest.raises(InputError, match=message):
        team_of(**network)


def test_a_file_may_wire_the_council_that_it_inherits(tmp_path):
    file = tmp_path / "wired.toml"
    file.write_text('extends = "epcaw"\n[council.network]\nlinks = [{ sender = 3, to = 0 }]\n')
    assert first_plan(make_team(file))[0].zone == EAST
