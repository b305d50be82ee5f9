"""Each guide's files and commands work, in order, in an empty folder and at a small size."""

import csv
import json
import os
import re
import runpy
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from epcaw_sim.bench.suites import SUITES
from epcaw_sim.experiments import report
from tests.llm.conftest import any_valid, completion, server  # noqa: F401
from tests.training.conftest import extra, few_worlds  # noqa: F401

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(?:as `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SMALL = {
    "train": "--set steps=20 --timesteps 1",
    "eval": "--episodes 2 --jobs 1",
    "questions": "--count 5",
    "ask": "--set team.cache=false",
    "bench": "--jobs 1",
}


def text_of(guide):
    return (ROOT / "docs/guides" / guide).read_text(encoding="utf-8")


def rows_of(file):
    return list(csv.DictReader(Path(file).read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def follow(command, monkeypatch, tmp_path):
    """`follow("watch.md")` does as the guide says, and gives what each command printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "_save_figures", lambda *_: {})
    for name, suite in SUITES.items():
        monkeypatch.setitem(SUITES, name, replace(suite, tasks=suite.tasks[:1]))
    saved = []

    def run(program, *words):
        if program == "export":
            for name, value in (word.split("=") for word in words):
                if name != "OPENAI_BASE_URL":  # which stays the mock's
                    monkeypatch.setenv(name, value)
            return ""
        if program == "python":
            runpy.run_path(*words, run_name="__main__")
            return ""
        assert program == "epcaw"
        in_a_window = words[0] in ("replay", "watch") and "--save" not in words
        more = "--save window.png" if in_a_window else SMALL.get(words[0], "")
        done = command(*words, *more.split())
        assert done.code == 0, (words, done.err)
        return done.out

    def follow(guide):
        printed = []
        for name, language, body in BLOCK.findall(text_of(guide)):
            if language == "python":
                saved.append(Path(name).stem)
                Path(name).write_text(body, encoding="utf-8")
            else:
                lines = body.splitlines()
                printed += [run(*shlex.split(os.path.expandvars(line))) for line in lines]
        return printed

    yield follow
    for module in saved:
        sys.modules.pop(module, None)


def test_watching_ends_with_a_page_on_which_epcaw_does_better(follow):
    solo, epcaw = map(float, re.findall(r"success +(\d\.\d+)", "".join(follow("watch.md"))))
    assert 0.55 < solo < 0.75 and epcaw > 0.8
    assert Path("both.html").stat().st_size


@pytest.mark.usefixtures("few_worlds")
def test_training_ends_with_a_score_for_the_policy(follow):
    follow("train.md")
    assert Path("policy.curve.png").exists()
    assert "policy" in {row["team"] for row in rows_of("bench/scores.csv")}


def calling_a_tool(request):
    """A model that fetches from the first place, and otherwise answers or waits."""
    if "tools" not in request.body:
        return None
    tools = {tool["function"]["name"]: tool["function"] for tool in request.body["tools"]}
    name, arguments = "wait", {}
    if "fetch" not in tools:
        name, arguments = "answer", any_valid(tools["answer"]["parameters"])
    elif len(request.body["messages"]) == 1:
        choices = tools["fetch"]["parameters"]["properties"]
        firsts = {key: choices[key].get("enum", [""])[0] for key in ("item", "zone")}
        name, arguments = "fetch", firsts | {"probability": 0.5}
    call = {"name": name, "arguments": json.dumps(arguments)}
    return completion("", tool_calls=[{"id": "1", "type": "function", "function": call}])


def test_a_language_agent_ends_with_a_score_for_its_model(follow, request, command, monkeypatch):
    mock = request.getfixturevalue("server")
    mock.models, mock.first = ["my-model"], calling_a_tool
    follow("language-agent.md")
    assert all(asked.body.get("max_tokens") for asked in mock.requests)
    scores = {row["task"]: row for row in rows_of("bench/scores.csv") if row["team"] == "Agent"}
    assert float(scores["overall"]["score"]) < 0
    (answers,) = Path("bench/logs").glob("exam-*")
    assert all(json.loads(line)["probabilities"] for line in answers.read_text().splitlines())

    monkeypatch.setenv("MODEL", "another")
    del sys.modules["my_agent"]
    mock.models = ["another"]
    again = "bench agents-v1 --teams my_agent:Agent --quick --out bench --jobs 1"
    assert "reused" not in (done := command(*again.split())).err and done.code == 2


def test_the_guides_agent_is_the_examples():
    example = (ROOT / "examples/tool_loop.py").read_text(encoding="utf-8")
    loop = re.search(r" {8}messages = .*?result\}\)\n", example, re.DOTALL)[0]
    assert loop in text_of("language-agent.md")
