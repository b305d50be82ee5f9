"""A server that fails says nothing about its model."""

import time
from email.utils import formatdate

import pytest

from epcaw_sim import InputError
from tests.llm.conftest import KEY, completion
from tests.llm.stage import answering, one_order, plan

BUSY = (429, {"error": {"message": "Slow\ndown."}})
BROKEN_OFF = {"message": {"content": "{"}, "error": {"code": 502, "message": "Provider gone"}}
# Each with the words that its message keeps.
FAILURES = {
    "429": (BUSY, "429: Slow down"),
    "500": ((500, {"error": {"message": f"Oops, {KEY}."}}), "500: Oops, [key]"),
    "a proxy's page": ((502, "Bad gateway"), "502: Bad gateway"),
    "a web page": ((200, "<html></html>"), "other than a chat completion"),
    "no choices": ((200, {"choices": []}), "other than a chat completion"),
    "429 in a 200": ((200, {"error": {"code": 429, "message": "Limited"}}), "429: Limited"),
    "words in a 200": ((200, {"error": "Overloaded"}), "Overloaded"),
    "502 in a choice": ((200, {"choices": [BROKEN_OFF]}), "502: Provider gone"),
    "ends in an error": (completion("{", "error"), "broke off"),
    "hung up": ((None, None), "dropped the connection"),
    "time-out": (None, "team.server.timeout"),
}


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr("epcaw_sim.teams.llm.asking.sleep", asked.append)
    return asked


@pytest.mark.parametrize("fault", FAILURES)
def test_a_lasting_failure_fails_the_episode_in_one_line_and_is_not_cached(server, episode, fault):
    answer, words = FAILURES[fault]
    with pytest.raises(ConnectionError) as raised:
        episode("llm-solo", **answering(server, [answer] * 2), **{"server.retries": 1})
    assert not isinstance(raised.value, InputError)
    (line,) = str(raised.value).splitlines()
    assert words in line
    assert (len(server.requests), list(server.cache.iterdir())) == (2, [])


def test_failures_use_up_no_retry_or_cap_and_change_no_request(server, episode):
    def play(*answers):
        server.requests.clear()
        answering(server, answers)
        played = episode("llm-solo", cache=False, max_calls=4)
        return played.calls, played.summary, [request.body for request in server.requests]

    *calm, sent = play("", "", plan())
    *rough, resent = play(BUSY, (None, None), "", BUSY, BUSY, "", (503, {}), plan())
    assert rough == calm
    assert resent == [sent[at] for at in (0, 0, 0, 1, 1, 1, 2, 2, 3)]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("cache", [True, False])
def test_an_evaluation_that_met_an_outage_ends_with_the_rows_of_one_that_did_not(
    server, command, tmp_path, cache
):
    def evaluate(name, busy=()):
        """The model's replies depend on their seeds, and some are unusable."""
        server.requests.clear()
        server.first = lambda request: BUSY if len(server.requests) in busy else None
        server.on["propose"] = lambda request: "Hm." if request.body["seed"] % 3 == 0 else None
        server.on["commit"] = lambda request: completion(
            "{}", usage={"prompt_tokens": 1 + request.body["seed"] % 999, "completion_tokens": 1}
        )
        kept = tmp_path / f"{name}-replies" if cache else "false"
        words = ("--teams", "llm-solo", "--episodes", 3, "--jobs", 1, "--out", tmp_path / name)
        keys = ("--set", "steps=6", *server.words, "--set", f"team.cache={kept}")
        return command("eval", "red-item", *words, *keys).code

    assert evaluate("calm") == 0
    half = len(server.requests) // 2
    assert evaluate("long", busy=range(half, 999)) == 1
    assert evaluate("long") == 0
    assert evaluate("short", busy=(half, half + 1)) == 0
    rows = {(tmp_path / name / "episodes.csv").read_text() for name in ("calm", "long", "short")}
    assert [len(text.splitlines()) for text in rows] == [4]


def test_a_server_that_goes_down_within_an_episode_is_an_outage(server, episode):
    server.on["propose"] = lambda request: server.stop()
    with pytest.raises(ConnectionError, match="no longer be reached"):
        episode("llm-solo", one_order())


def test_a_server_that_was_loading_is_still_held_to_its_models_name(server, episode):
    def loading(request):
        server.listing_status = 200
        return 503, {"error": {"message": "Loading model"}}

    server.models, server.listing_status, server.first = ["smollm2"], 503, loading
    with pytest.raises(InputError, match="smollm2"):
        episode("llm-solo")


def test_retries_wait_longer_each_time_up_to_a_minute(server, episode, waits):
    answering(server, [*[BUSY] * 4, plan()])
    episode("llm-solo", **{"server.backoff": 10, "server.outage_retries": 4})
    assert waits == [10, 20, 40, 60]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "9"}, 9),
        ({"Retry-After": "999"}, 60),
        ({"retry-after-ms": "2500", "Retry-After": "3"}, 2.5),
        ({"Retry-After": formatdate(1_800_000_030, usegmt=True)}, 30),
        ({"Retry-After": formatdate(0, usegmt=True)}, 1),
        ({"Retry-After": "Fri, 1 Jan 99999 00:00:00 GMT", "retry-after-ms": "nan"}, 1),
    ],
)
def test_a_retry_waits_as_the_server_asks(server, episode, waits, monkeypatch, headers, seconds):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    answering(server, [(*BUSY, headers), plan()])
    episode("llm-solo", **{"server.backoff": 1})
    assert waits == [seconds]
