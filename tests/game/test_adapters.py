"""Inspect, MCP and TRL, each driven as its own harness does."""

import asyncio
import inspect
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

import epcaw_sim
from epcaw_sim.teams.game.tools import NAMES
from tests.game.players import by_reader

OVER = "The game is over"


class Planned:
    """The Bayesian's calls in the same game, which another harness then makes one by one."""

    def __init__(self, scenario, seed, tmp_path):
        game = epcaw_sim.text_game(scenario, seed, log=tmp_path / "planned.jsonl.gz", robots=[0])
        by_reader(game)
        self.summary = game.summary()
        table = epcaw_sim.load_replay(tmp_path / "planned.jsonl.gz").table("calls")
        lines = (
            reply for robot, reply in zip(table["robot"], table["reply"], strict=True) if not robot
        )
        found = (re.match(r"(\w+)\((.*)\)\n", line) for line in lines)
        self.calls = [(each[1], json.loads(each[2] or "{}")) for each in found]
        assert self.summary["success"] > 0.5


def trl_tools(env):
    """As GRPOTrainer finds them."""
    members = inspect.getmembers(type(env), predicate=inspect.isfunction)
    return {
        name: getattr(env, name)
        for name, _ in members
        if not name.startswith("_") and name not in ("reset", "get_reward")
    }


def test_trl_is_offered_the_games_tools_and_nothing_else():
    env = epcaw_sim.GameEnv()
    env.reset(seed=0)
    assert trl_tools(env).keys() == set(NAMES)
    assert {name for name in dir(env) if name[0] != "_"} == {*NAMES, "reset", "get_reward"}
    for tool in trl_tools(env).values():  # what transformers needs to make a schema
        for name, parameter in inspect.signature(tool).parameters.items():
            assert parameter.annotation is not parameter.empty
            assert re.search(rf"Args:.*\n +{name}: \S", tool.__doc__, re.DOTALL)


def test_a_trl_rollout_earns_success_and_a_proper_score(tmp_path):
    planned, env = Planned("witness", 7, tmp_path), epcaw_sim.GameEnv("witness", belief_weight=2)
    row = {"prompt": [{"role": "user", "content": "Play."}], "seed": 7, "other_column": 1}
    for _ in range(2):  # an instance is used again
        assert "Your order, number 0" in env.reset(**row)
        results = [trl_tools(env)[name](**arguments) for name, arguments in planned.calls]
        assert OVER in results[-1]
        expected = planned.summary["success"] + 2 * (1 - planned.summary["fixed_brier"] / 2)
        assert env.get_reward() == pytest.approx(expected)
    env.reset(**row)
    assert env.get_reward() == 0  # for a rollout that calls nothing
    assert OVER in env.wait()


def test_a_model_earns_nothing_from_robots_that_it_doesnt_play():
    env = epcaw_sim.GameEnv("stockroom", belief_weight=1)
    env.reset(seed=1001)
    assert env.get_reward() == 0


def test_a_wait_that_was_sent_with_a_decision_doesnt_skip_the_questions():
    env = epcaw_sim.GameEnv("witness")
    env.reset(seed=0)
    env.refuse()
    assert "Questions are open" in env.wait()
    assert env.answer("bolts", {"Elm": 1}).startswith("Noted.")


def test_a_trl_row_with_no_seed_plays_one_game_with_a_warning():
    with pytest.warns(UserWarning, match="no `seed`"):
        texts = [epcaw_sim.GameEnv().reset(prompt="Play.") for _ in range(2)]
    assert texts[0] == texts[1]


def test_an_mcp_client_plays_a_whole_game_over_stdio(optional_module, tmp_path):
    mcp, planned = optional_module("mcp"), Planned("witness", 5, tmp_path)
    words = [
        "-m",
        "epcaw_sim",
        "mcp",
        "witness",
        "--seed",
        "5",
        "--log",
        str(tmp_path / "a.jsonl.gz"),
    ]
    server = mcp.StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))

    async def play():
        async with mcp.Client(server) as client:
            listed = (await client.list_tools()).tools
            calls = [("look", {}), ("fetch", {"item": 1}), *planned.calls]
            return listed, [await client.call_tool(name, arguments) for name, arguments in calls]

    listed, results = asyncio.run(play())
    assert {tool.name for tool in listed} == {*NAMES, "look"}
    assert "Your order, number 0" in results[0].content[0].text
    assert "zone" in results[1].content[0].text
    assert OVER in results[-1].content[0].text
    summary = epcaw_sim.load_replay(tmp_path / "a.jsonl.gz").summary
    assert summary == planned.summary


@pytest.fixture
def inspecting(optional_module, tmp_path):
    """`inspecting(task, reply)` runs it on Inspect's mock model, which says `reply(messages)`."""
    inspect_ai, model = optional_module("inspect_ai"), optional_module("inspect_ai.model")

    def run(task, reply):
        def output(messages, *rest):
            said = reply(messages)
            made = (
                model.ModelOutput.from_content("mockllm", said) if isinstance(said, str) else None
            )
            made = made or model.ModelOutput.for_tool_call("mockllm", *said)
            made.usage = model.ModelUsage()  # or the mock would download a tokenizer
            return made

        mock = model.get_model("mockllm/model", custom_outputs=output)
        (log,) = inspect_ai.eval(task, mock, log_dir=str(tmp_path / "inspect"), display="none")
        assert log.status == "success", log.error
        means = {score.name: score.metrics for score in log.results.scores}
        return SimpleNamespace(samples=log.samples, metrics=means)

    run.tasks = optional_module("epcaw_sim.adapters.inspect_tasks")
    return run


@pytest.mark.parametrize("name", ["stale_records", "witness", "few_checks"])
def test_inspect_runs_each_game_and_reports_its_figures(inspecting, tmp_path, name):
    planned = Planned(name.replace("_", "-"), 1001, tmp_path)
    calls = iter(planned.calls)
    done = inspecting(getattr(inspecting.tasks, name)(episodes=1, seed=1001), lambda _: next(calls))
    (score,) = done.samples[0].scores.values()
    assert score.metadata | {"team": ""} == planned.summary | {"team": ""}
    assert done.metrics["success"]["mean"].value == pytest.approx(planned.summary["success"])


@pytest.mark.parametrize("reply", ["I would rather chat.", ("dance", {}), ("recall", {})])
def test_inspect_ends_a_game_whose_model_never_decides(inspecting, tmp_path, reply):
    task = inspecting.tasks.game("red-item", episodes=2, logs=str(tmp_path / "logs"))
    done = inspecting(task, lambda _: reply)
    assert done.metrics["fixed_brier"]["mean"].value == 2
    assert [sample.limit for sample in done.samples] == [None, None]
    assert len(list((tmp_path / "logs").iterdir())) == 2


def test_inspect_grades_the_exam_as_the_command_does(inspecting, command, tmp_path):
    questions, answers = tmp_path / "questions.jsonl", tmp_path / "answers.jsonl"
    command("questions", "--count", 10, "--out", questions)
    asked = [json.loads(line) for line in questions.read_text().splitlines()]
    replies = {each["prompt"]: each["completion"] for each in asked[1:]}
    lines = (
        {
            "id": each["id"],
            "probabilities": [p / 100 for p in json.loads(each["completion"]).values()],
        }
        for each in asked[1:]
    )
    answers.write_text("\n".join(map(json.dumps, lines)))
    expected = json.loads(command("grade", questions, answers, "--json").out)["score"]
    for task in (inspecting.tasks.exam(str(questions)), inspecting.tasks.exam(count=10)):
        done = inspecting(task, lambda messages: replies.get(messages[-1].text, "No idea."))
        assert done.metrics["exam_marks"]["exam_score"].value == pytest.approx(expected)


def test_inspect_finds_a_task_by_the_packages_name(optional_module, tmp_path):
    optional_module("inspect_ai")
    program = (
        "import inspect_ai; from inspect_ai.model import *; "
        "said = ModelOutput.for_tool_call('mockllm', 'refuse', {}); said.usage = ModelUsage(); "
        "mock = get_model('mockllm/model', custom_outputs=lambda *_: said.model_copy(deep=True)); "
        "(log,) = inspect_ai.eval('epcaw_sim/game', mock, display='none', "
        "task_args={'scenario': 'red-item', 'episodes': 1}); print(log.status)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.strip() == "success", done.stderr
