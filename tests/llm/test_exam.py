"""`epcaw ask`"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.llm.conftest import completion

QUESTIONS = Path(__file__).parents[1] / "formats" / "questions-v1.jsonl"
ASKED = [json.loads(line) for line in QUESTIONS.read_text().splitlines()]


@pytest.fixture
def ask(server, command, tmp_path):
    exact = {each["prompt"]: each["completion"] for each in ASKED}
    server.on["exam"] = lambda request: exact.get(request.text, "I don't know.")

    def run(*words):
        keys = ("--set", f"team.cache={server.cache}", "--set", "team.server.backoff=0")
        return command("ask", QUESTIONS, "--model", "scripted", "--out", run.out, *keys, *words)

    run.out = tmp_path / "answers.jsonl"
    return run


def test_each_model_is_sent_just_the_prompts_and_its_replies_are_graded(ask, server, command):
    assert ask().code == 0
    sent = sorted(json.dumps(request.body["messages"]) for request in server.requests)
    assert sent == sorted(json.dumps([{"role": "user", "content": e["prompt"]}]) for e in ASKED)
    assert json.loads(command("grade", QUESTIONS, ask.out, "--json").out)["score"] > 99.8
    assert (ask().code, len(server.requests)) == (0, 5)  # from the cache


def test_a_reply_that_stays_unusable_is_kept_with_its_problem_and_reasoning(ask, server, command):
    zeros = json.dumps(dict.fromkeys(ASKED[0]["options"], 0))
    server.first = lambda r: ASKED[0]["prompt"] in r.text and completion(zeros, reasoning="Hmm.")
    assert "4 of 5 answered, in 770 tokens" in ask().err
    first = json.loads(ask.out.read_text().splitlines()[0])
    assert (first["probabilities"], first["reply"], first["reasoning"]) == (None, zeros, "Hmm.")
    assert "every percent is 0" in first["problem"]
    assert json.loads(command("grade", QUESTIONS, ask.out, "--json").out)["answered"] == 4


def test_an_estimate_calls_nothing_and_a_budget_stops_the_run_until_it_is_raised(ask, server):
    assert "about 5 calls" in ask("--estimate").out
    assert (server.contacts, ask.out.exists()) == (0, False)
    done = ask("--budget", 1300)
    assert (done.code, ask.out.exists()) == (1, False)
    assert "budget of 1,300 tokens" in done.err
    assert 0 < len(server.requests) < 5
    assert (ask("--budget", 10_000).code, len(server.requests)) == (0, 5)


def test_a_key_of_a_team_that_an_exam_has_no_use_for_is_refused(ask):
    assert "takes only" in ask("--set", "team.council.critic=true").err


def test_asking_compiles_nothing(server, tmp_path):
    words = ["ask", str(QUESTIONS), "--model", "scripted", "--out", str(tmp_path / "a.jsonl")]
    environment = os.environ | {"EPCAW_CACHE": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-m", "epcaw_sim", *words], env=environment, check=True)
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["replies"]
