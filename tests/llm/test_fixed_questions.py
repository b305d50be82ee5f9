import pytest

from epcaw_sim.errors import InputError, InputWarning
from tests.llm.stage import BOTH, one_order, plan


def places(**percents):
    return {"places": [{"place": name, "percent": each} for name, each in percents.items()]}


@pytest.fixture(autouse=True)
def as_shipped(server):
    del server.keys["fixed_questions"]


def test_a_models_answer_is_scored_once_whatever_it_proposes(server, episode):
    server.on["locate"] = lambda request: places(West=60)  # East and missing share the rest
    own, figures = one_order().own_posterior("stock")[0, 0], []
    for proposal in (plan(), BOTH):
        server.on["propose"] = lambda request, proposal=proposal: proposal
        summary = episode("llm-solo", one_order(steps=30), cache=False).summary
        figures.append([summary[f"fixed_{name}"] for name in ("questions", "brier", "own_gap")])
        assert (summary["fixed_source"], summary["stated_share"]) == ("stated", 0)
    expected = [1, 0.6**2 + 0.8**2 + 0.2**2, ((own - [0.6, 0.2, 0.2]) ** 2).sum()]
    assert figures[0] == figures[1] == pytest.approx(expected)
    assert len(server.asked("locate")) == 2


def test_a_model_that_gives_no_usable_answer_gets_the_worst_score(server, episode):
    server.on["locate"] = lambda request: "I would rather not say."
    summary = episode("llm-solo").summary
    assert (summary["fixed_answered"], summary["fixed_brier"]) == (0, 2)


def test_a_model_that_never_plans_still_answers_for_its_order(server, episode):
    server.on["locate"], server.on["propose"] = lambda request: places(East=100), lambda _: "No."
    summary = episode("llm-solo", one_order(steps=45)).summary
    assert (summary["plans"], summary["fixed_questions"], summary["fixed_brier"]) == (0, 1, 0)


def test_the_fixed_questions_can_be_left_out_and_change_no_other_request(server, episode):
    asked = episode(cache=False)
    others = [request.body for request in server.requests if request.task != "locate"]
    server.requests.clear()
    spared = episode(cache=False, fixed_questions=False)
    assert sorted(map(str, others)) == sorted(str(request.body) for request in server.requests)
    assert (asked.summary["fixed_source"], spared.summary["fixed_source"]) == ("stated", "built-in")


def test_an_episode_that_was_cached_without_them_still_plays_with_no_server(server, episode):
    before = episode(fixed_questions=False).summary
    server.stop()
    with pytest.warns(InputWarning, match="fixed questions"):
        assert episode().summary == before
    with pytest.raises(InputError, match="can't be reached"):
        episode(cache=False)
