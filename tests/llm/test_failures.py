import gzip
import json

import pytest

from epcaw_sim import Action, InputError, make_team
from tests.llm.conftest import KEY, completion
from tests.llm.stage import BOTH, RUN, answering, one_order, plan

BAD = {
    "not JSON": "I would go East.",
    "broken JSON": '{"plans": [}',
    "nested without end": '{"plans":' + "[" * 40_000 + "}",
    "cut off": completion(json.dumps(BOTH), "length"),
    "empty": "",
    "no content": completion(None),
    "no plans": {"plans": []},
    "unknown zone": plan(zone="Narnia"),
    "unknown item": plan(item="blue"),
    "over 100": plan(percent=101),
    "under 0": plan(percent=-1),
    "a share": plan(percent=0.8),
    "half a character": '"\ud83d"',
    "a list for a name": plan(zone=["East"]),
    "refused": completion(None, refusal="I can't help with that."),
    "filtered": completion(json.dumps(BOTH), "content_filter"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_reply_is_asked_for_again(server, episode, fault):
    played = episode("llm-solo", **answering(server, [BAD[fault], plan()]))
    assert [call.status for call in played.calls[:2]] == ["retried", "valid"]
    assert (len(played.plans), played.summary["invalid_replies"]) == (1, 0)


@pytest.mark.parametrize("fault", BAD)
def test_what_still_fails_is_counted_and_the_robot_waits(server, episode, fault):
    played = episode("llm-solo", one_order(4), **answering(server, [BAD[fault]] * 3))
    assert [call.status for call in played.calls] == ["retried", "retried", "invalid"]
    assert (played.summary["invalid_replies"], played.summary["model_calls"]) == (1, 3)
    assert (played.plans, played.summary["statements"]) == ([], 0)
    assert {int(d.actions[0]) for d in played.decisions} <= {Action.WAIT, Action.SCAN}


@pytest.mark.parametrize(("task", "role"), [("score", "executor"), ("commit", "planner")])
def test_nothing_stands_in_for_a_role_that_gives_no_answer(server, episode, task, role):
    server.on[task] = lambda request: "" if request.role == role else None
    played = episode()
    assert (played.plans, played.summary["invalid_replies"]) == ([], 1)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (plan(zone="Narnia"), "plans.0.zone is not one of those listed"),
        ({"plans": [{"item": "red", "place": "East", "percent": 5}]}, "0.zone: field required"),
        (completion(None, refusal="No <b>plans."), 'refusal ("No \\u003cb>plans.")'),
        (BAD["filtered"], "content filter"),
    ],
)
def test_the_retry_and_the_log_say_what_was_wrong(server, episode, reply, words):
    played = episode("llm-solo", **answering(server, [reply, plan()]))
    assert words in server.asked("propose")[1].text
    assert words in played.calls[0].problem


def test_keys_that_were_not_asked_for_are_passed_over(server, episode):
    reply = plan(why="It moved.", robot=7) | {"thoughts": []}
    played = episode("llm-solo", **answering(server, [reply]))
    assert (played.calls[0].status, played.plans[0].robot, played.plans[0].zone) == ("valid", 0, 1)


def test_a_reply_may_come_with_thoughts_and_a_code_fence(server, episode):
    reply = f"<think>{{hmm}}</think>Here:\n```json\n{json.dumps(plan())}\n```"
    assert episode("llm-solo", **answering(server, [reply])).calls[0].status == "valid"


@pytest.mark.parametrize(
    ("status", "error", "words"),
    [
        (401, {"message": f"Incorrect key: {KEY}"}, "OPENAI_API_KEY"),
        (403, {"message": f"{KEY} may not"}, "OPENAI_API_KEY"),
        (404, {"message": "No such model."}, "'scripted'"),
        (400, {"message": "The prompt is too long."}, "too long"),
        (429, {"message": "Pay up.", "code": "insufficient_quota"}, "quota"),
        (402, {"message": "Insufficient credits", "code": 402}, "credits. The credit or quota"),
        (200, {"message": "Insufficient credits", "code": 402}, "credits. The credit or quota"),
        (200, {"message": "Too long", "type": "invalid_request_error"}, "Too long"),
        (200, {"message": "Failed", "code": 400, "metadata": {"raw": "Too long"}}, "Too long"),
        (403, {"message": "It requires moderation", "code": 403}, "moderation. Its filter"),
        (400, {"message": "The maximum context length is 9"}, "is 9. Check team.model"),
    ],
)
def test_a_refusal_ends_the_run_at_once(server, command, status, error, words):
    server.on["propose"] = lambda request: (status, {"error": error})
    done = command(*RUN, *server.words)
    assert (done.code, done.out, len(server.requests)) == (2, "", 1)
    assert words in done.err
    assert KEY not in done.err


def test_a_server_that_answers_to_any_name_is_held_to_its_own(server, command):
    server.models = ["smollm2"]
    done = command(*RUN, *server.words)
    assert (done.code, server.requests) == (2, [])
    assert "'smollm2'" in done.err
    server.models = ["scripted:latest"]
    assert command(*RUN, *server.words).code == 0


def test_a_server_that_is_down_ends_a_run_and_an_evaluation(server, command, tmp_path):
    server.stop()
    evaluate = ("eval", "red-item", "--teams", "llm-solo", "--episodes", 50, "--jobs", 1)
    for words in (RUN, (*evaluate, "--out", tmp_path / "out")):
        done = command(*words, *server.words)
        assert done.code == 2
        assert done.err.count("can't be reached") == 1


@pytest.mark.parametrize("team", ["llm-solo", "llm-epcaw"])
def test_with_no_model_named_the_command_says_what_to_set_and_calls_nobody(server, command, team):
    done = command("run", "--team", team)
    assert (done.code, server.contacts) == (2, 0)
    assert all(name in done.err for name in ("team.model=", "OPENAI_BASE_URL", "OPENAI_API_KEY"))


@pytest.mark.parametrize("url", ["", "localhost:8080", "http://127.0.0.1:port"])
def test_there_is_no_default_server(server, monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        make_team("llm-solo", server.keys)


@pytest.mark.usefixtures("no_figures")
def test_the_key_is_sent_and_is_in_no_log_cache_or_report(server, command, tmp_path):
    server.on["commit"] = lambda request: f"Your key is {request.headers['Authorization']}"
    words = ("--teams", "llm-solo", "--episodes", 1, "--jobs", 1, "--logs", "all")
    done = command("eval", "red-item", *words, "--out", tmp_path / "out", *server.words)
    assert done.code == 0
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {".gz", ".json", ".html", ".sqlite", ".csv"} <= {path.suffix for path in files}
    contents = b"".join(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in files
    )
    assert b"Your key is Bearer [key]" in contents
    assert KEY.encode() not in contents + (done.out + done.err).encode()
