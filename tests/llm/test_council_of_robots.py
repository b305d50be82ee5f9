"""The ledger puts the red item in West. It is in East, where only robot 1 has seen it."""

import re

import pytest

from epcaw_sim import InputError, make_team
from tests.llm.stage import EAST, WEST
from tests.support import red, staged

SEEN = 'you found it in "East"'


def world(**keys):
    settings = red(record="West", place="East", age=50, seen_by=[1]) | {"steps": 45}
    return staged([[1, 1], [2, 2], [0, 2], [8, 3]], settings | {"stock.record_error": 0.1} | keys)


@pytest.fixture(autouse=True)
def reader(server):
    """A model that believes the ledger, unless its prompt says otherwise."""

    def believed(request):
        return "East" if SEEN in request.text or "It lies in East" in request.text else "West"

    def review(request):
        plans = re.findall(r'^([A-Z]): .*? from "(\w+)"', request.text, re.MULTILINE)
        marks = {
            name: {"score": 5 if zone == believed(request) else 1, "others": 3}
            for name, zone in plans
        }
        return marks | {"remark": "It lies in East." if SEEN in request.text else "No idea."}

    server.on["propose"] = lambda r: {
        "plans": [{"item": "red", "zone": believed(r), "robot": 0, "percent": 70}]
    }
    server.on["locate"] = lambda r: {"places": [{"place": believed(r), "percent": 100}]}
    server.on["review"] = server.on["score"] = review


@pytest.mark.parametrize("delay", [0, 2])
def test_a_witness_speaks_and_the_council_goes_where_the_item_is(server, episode, delay):
    done = episode("llm-council", world(**{"radio.delay": delay}), fixed_questions=True)
    (vote,) = (vote for decision in done.decisions for vote in decision.votes)
    assert [plan.zone for plan in vote.plans] == [WEST, EAST]
    assert (vote.members, vote.scores) == ((0, 1, 2), ((0, 0, 1), (1, 1, 0)))
    assert (done.verdicts[0].zone, done.verdicts[0].committed) == (EAST, 4 * delay)
    tasks = ["propose", "score", "review", "review"] * 2 + ["commit", "locate"]
    assert [call.task for call in done.calls] == tasks
    assert (done.summary["on_time"], done.summary["fixed_brier"]) == (1, 0)
    assert done.summary["bits"] > 8 * len("It lies in East.No idea.")
    assert done.summary["fixed_own_gap"] is None


def test_each_member_is_shown_only_its_own_evidence(episode):
    calls = episode("llm-council", world()).calls
    assert {call.robot for call in calls if SEEN in call.prompt} == {1}
    assert {call.robot for call in calls if "It lies in East" in call.prompt} == {0}


@pytest.mark.parametrize("keys", [{"radio.loss": 1}, {"radio.budget": 0}])
def test_with_no_radio_the_chair_decides_alone_and_no_peer_is_asked(episode, keys):
    done = episode("llm-council", world(**keys))
    assert done.plans[0].zone == WEST
    assert {call.robot for call in done.calls} == {0}


def test_a_liars_scores_arrive_upside_down(episode):
    done = episode("llm-council", world(**{"radio.liars": 1}), **{"council.selection": "mean"})
    assert done.decisions[0].votes[0].scores == ((0, 1, 0), (1, 0, 1))


def test_a_council_is_of_roles_or_of_robots(server):
    with pytest.raises(InputError, match="not both"):
        make_team("llm-epcaw", server.keys | {"council.size": 2})
