"""Servers of their own, overlap, estimates, budgets, reasoning and transcripts."""

import json
import random
import re
import runpy
import threading
from pathlib import Path

import pytest

import epcaw_sim
from epcaw_sim import InputError, make_team
from tests.llm.conftest import KEY, TOKENS, any_valid, completion
from tests.llm.stage import BOTH, one_order
from tests.support import red, staged

ROOT = Path(__file__).parents[2]
EACH = sum(TOKENS.values())


@pytest.fixture
def evaluate(server, tmp_path, no_figures):
    def run(episodes, teams=("llm-solo",), keys=(), **options):
        overrides = {f"team.{key}": value for key, value in (server.keys | dict(keys)).items()}
        options = {"out": tmp_path / "out", "progress": False} | options
        return epcaw_sim.evaluate(
            "red-item", teams=list(teams), episodes=episodes, overrides=overrides, **options
        )

    return run


def test_a_robot_has_its_own_model_and_server_and_no_secret_goes_to_another(
    server, second_server, episode
):
    orders = [
        {"product": name, "deadline": 40, "robot": n} for n, name in enumerate(["red", "blue"])
    ]
    simulation = staged([[4, 1], [6, 1]], red() | {"steps": 1, "script.orders": orders})
    keys = {"robots.1.model": "other", "robots.1.server.name": "second"}
    keys |= {"server.extra_body.secret": "for the first", "robots.0.server.temperature": 0.1}
    episode("llm-solo", simulation, **keys)
    first, second = server.requests[0], second_server.requests[0]
    assert ("You are robot 0" in first.text, "You are robot 1" in second.text) == (True, True)
    assert [r.body["model"] for r in (first, second)] == ["scripted", "other"]
    assert [r.body["temperature"] for r in (first, second)] == [0.1, 0.7]
    assert [r.body.get("secret") for r in (first, second)] == ["for the first", None]
    assert [r.headers["Authorization"] for r in (first, second)] == [f"Bearer {KEY}", "Bearer none"]


def test_each_team_of_an_evaluation_has_its_own_server(server, second_server, command, tmp_path):
    own = ("--set", "llm-epcaw:team.server.name=second", "--set", "llm-epcaw:team.model=other")
    words = ("eval", "red-item", "--teams", "llm-solo,llm-epcaw", "--episodes", 1, "--jobs", 1)
    assert command(*words, "--out", tmp_path / "out", *server.words, *own).code == 0
    assert {request.role for request in server.requests} == {"solo"}
    assert "solo" not in {request.role for request in second_server.requests} != set()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[server]\nname = "http://127.0.0.1:9/v1"', "must be a word"),
        ('[robots.0.server]\nbase_url = "http://127.0.0.1:9/v1"', "base_url"),
        ('[robots.0.server]\napi_key = "sk-1"', "api_key"),
        ('[robots.first]\nmodel = "a"', "no robot's number"),
        ('[robots.0.server]\nname = "absent"', "OPENAI_BASE_URL_ABSENT is not set"),
    ],
)
def test_a_file_names_no_address_or_key(server, tmp_path, text, message):
    (tmp_path / "team.toml").write_text(f'extends = "llm-solo"\nmodel = "scripted"\n{text}')
    with pytest.raises(InputError, match=message):
        make_team(tmp_path / "team.toml")


def test_a_model_for_a_robot_that_isnt_there_is_refused(episode):
    with pytest.raises(InputError, match="run from 0 to 0"):
        episode("llm-solo", **{"robots.3.model": "other"})


def test_stated_rates_are_in_every_prompt_and_by_default_in_none(server, episode):
    episode("llm-epcaw")
    usual = len(server.requests)
    episode("llm-epcaw", rates="stated")
    stated = ["count is wrong with chance 0.1," in request.text for request in server.requests]
    assert stated == [False] * usual + [True] * usual


def waits_for(server, count):
    """After the first reply, requests are held until so many are under way together."""
    together, met = threading.Barrier(count), threading.Event()

    def hold(request):
        if len(server.requests) > 1 and not met.is_set():
            try:
                together.wait(10 if count > 2 else 1)
                met.set()
            except threading.BrokenBarrierError:
                pass

    server.first = hold
    return met


def test_32_episodes_wait_together_and_give_the_rows_that_they_give_one_by_one(server, evaluate):
    met = waits_for(server, 32)
    together = evaluate(32, out=None, keys={"cache": False, "max_calls": 4}).episodes()
    assert met.is_set()
    keys = {"cache": False, "max_calls": 4, "server.episodes": 1}
    assert evaluate(4, out=None, keys=keys).episodes() == together[:4]


def test_a_limit_on_calls_under_way_still_holds_for_a_whole_job(server, evaluate):
    met = waits_for(server, 2)
    evaluate(3, keys={"server.concurrency": 1})
    assert not met.is_set()


def test_a_refused_key_costs_one_request_however_many_episodes_wait(server, evaluate):
    server.first = lambda request: (401, {"error": {"message": "No."}})
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        evaluate(20)
    assert len(server.requests) == 1


def _guess(request):
    lot, zones = random.Random(request.body["seed"]), ["North", "West", "East"]
    robots = list(map(int, re.findall(r"(?:^- robot|robot is you,) (\d)", request.text, re.M))) or [
        0
    ]
    guess = {"item": "red", "percent": 30}
    return {
        "plans": [guess | {"zone": lot.choice(zones), "robot": lot.choice(robots)} for _ in "ABC"]
    }


def test_the_estimate_needs_no_server_and_is_near_what_a_guessing_model_costs(
    server, command, evaluate, monkeypatch, tmp_path
):
    words = ("eval", "red-item", "--teams", "solo,llm-epcaw", "--episodes", 10)
    with monkeypatch.context() as without:
        without.delenv("OPENAI_BASE_URL")
        done = command(*words, "--out", tmp_path / "unused", *server.words, "--estimate")
    assert (done.code, (tmp_path / "unused").exists(), server.cache.exists()) == (0, False, False)
    calls, prompt = (
        int(n.replace(",", "")) for n in re.findall(r"(\d[\d,]*) (?:calls|prompt)", done.out)
    )
    server.on["propose"] = _guess
    evaluate(10, ["llm-epcaw"])
    sent = sum(len(m["content"]) for r in server.requests for m in r.body["messages"]) / 4
    assert 0.5 < calls / len(server.requests) < 2
    assert 0.5 < prompt / sent < 2


@pytest.mark.parametrize("options", [{}, {"jobs": 2, "keys": {"server.episodes": 1}}])
def test_one_budget_holds_for_all_teams_and_jobs_and_a_rerun_resumes(server, evaluate, options):
    teams = ["llm-solo", "llm-epcaw"]
    cut = evaluate(2, teams, budget=9000, **options)
    assert 9000 - 1500 < EACH * len(server.requests) <= 9000
    assert 0 < len(cut.failures) < 4
    assert "budget of 9,000 tokens" in cut.failures[0].message
    whole = evaluate(2, teams, **options)
    assert not whole.failures
    assert len(server.requests) == sum(row["model_calls"] for row in whole.episodes())


@pytest.mark.parametrize("options", [{"budget": -1}, {"budget": 5, "cluster": "tcp://127.0.0.1:9"}])
def test_a_budget_that_cant_be_kept_is_refused(evaluate, options):
    with pytest.raises(InputError, match="budget"):
        evaluate(1, **options)


@pytest.mark.parametrize(
    "message",
    [
        {"reasoning_content": f"West is stale. {KEY}"},
        {"reasoning": f"West is stale. {KEY}"},
        {
            "content": [
                {
                    "type": "thinking",
                    "thinking": [{"type": "text", "text": f"West is stale. {KEY}"}],
                },
                {"type": "text", "text": json.dumps(BOTH)},
            ]
        },
    ],
)
def test_reasoning_is_kept_in_the_log_and_the_cache_without_the_key(server, episode, message):
    server.on["propose"] = lambda request: completion(json.dumps(BOTH), **message)
    for _ in range(2):
        assert episode("llm-solo", one_order()).calls[0].reasoning == "West is stale. [key]"
    assert len(server.asked("propose")) == 1


def test_the_report_has_the_most_overconfident_episodes_transcript_as_text(
    server, evaluate, command
):
    def thinking(request):
        said = any_valid(request.body["response_format"]["json_schema"]["schema"])
        said |= {"success": request.body["seed"] % 101} if request.task == "commit" else {}
        return completion(json.dumps(said), reasoning="</pre><script>alert(1)</script>")

    server.first = thinking
    evaluation = evaluate(4, ["solo", "llm-solo"])
    rows = [row for row in evaluation.episodes() if row["team"] == "llm-solo"]
    seed = max(rows, key=lambda row: row["overconfidence"])["seed"]
    assert len(list((evaluation.folder / "transcripts").iterdir())) == 4
    for _ in range(2):
        page = evaluation.report.read_text()
        assert re.findall(r"<h3>(.*), seed (\d+)</h3>", page) == [
            ("llm-solo on red-item", str(seed))
        ]
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>" not in page
        assert "% stated" in page
        evaluation.report.unlink()
        assert command("report", evaluation.folder).code == 0


def calling_tools(request):
    """A model that asks its peers, and then goes where it is told or else to the first place."""
    tools = {each["function"]["name"]: each["function"] for each in request.body["tools"]}
    text, is_first = request.body["messages"][0]["content"], len(request.body["messages"]) == 1

    def first(tool, argument):
        return tools[tool]["parameters"]["properties"][argument]["enum"][0]

    if "Where is each" in text:
        name, given = "answer", {"item": first("answer", "item"), "chances": {"Elm": 0.5}}
    elif "You hold no order" in text:
        seen = " ".join(re.findall(r'- ("\w+": you saw it in "\w+")', text)) or "Nothing."
        name, given = ("say", {"text": seen, "to": 0}) if is_first else ("wait", {})
    elif "New, from" not in text and "You stopped" not in text:
        name, given = ("say", {"text": "What have you seen?"}) if is_first else ("wait", {})
    else:
        item = first("fetch", "item")
        zone = re.search(rf'{item}\\?": you saw it in \\?"(\w+)|$', text)[1] or "Amber"
        name, given = "fetch", {"item": item, "zone": zone, "probability": 0.9}
    call = {
        "id": "1",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(given)},
    }
    return completion(None, tool_calls=[call])


def test_the_example_loop_plays_a_game_and_gets_every_figure(server, monkeypatch, tmp_path, capsys):
    source = (ROOT / "examples/tool_loop.py").read_text()
    assert len(source.splitlines()) <= 30
    server.first = calling_tools
    monkeypatch.setenv("MODEL", "scripted")
    monkeypatch.chdir(tmp_path)
    agent = runpy.run_path(str(ROOT / "examples/tool_loop.py"), run_name="__main__")["Agent"]
    summary = epcaw_sim.load_replay("game.jsonl.gz").summary
    assert str(summary) in capsys.readouterr().out
    assert summary.keys() == epcaw_sim.run("witness", "epcaw").summary.keys()
    assert (summary["success"] >= 0.8, summary["fixed_answered"]) == (True, 1)
    assert summary["prompt_tokens"] == TOKENS["prompt_tokens"] * len(server.requests)

    agent.episodes_at_once = 3
    server.requests.clear()
    met = waits_for(server, 3)
    hold, server.first = (
        server.first,
        lambda r: (len(server.requests) > 2 and hold(r)) or calling_tools(r),
    )
    cut = epcaw_sim.evaluate("witness", teams=[agent], episodes=3, budget=30 * EACH, progress=False)
    assert met.is_set()
    assert len(cut.failures) == 3
    assert len(server.requests) <= 30 + 3 * 2  # its requests are its own, so turns under way finish
