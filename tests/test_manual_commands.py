"""The commands of the README and of the pages that have no test of their own, at a small size."""

import re
import shlex
from pathlib import Path

import pytest

from epcaw_sim.exam.kinds import KINDS
from epcaw_sim.exam.papers import ExamQuestion
from epcaw_sim.teams.game.tools import NAMES

ROOT = Path(__file__).parents[1]
SMALL = {
    "run": "--set steps=60",
    "watch": "--set steps=10 --save watched.png",
    "replay": "--save replayed.png",
    "eval": "--set steps=60 --episodes 2 --jobs 1",
    "questions": "--count 5",
    "calibrate": "--set steps=200 --episodes 1",
    "train": "--set steps=20 --timesteps 1",
}


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["README.md", "docs/teams.md", "docs/team-options.md"])
def test_the_commands_run(page, command, optional_module, monkeypatch, tmp_path):
    rule, team = re.findall(r"^```python\n(.*?)^```", text_of("docs/teams.md"), re.S | re.M)[-2:]
    (tmp_path / "my_rules.py").write_text(rule)
    (tmp_path / "my_team.py").write_text(team)
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"(?:^|with `)epcaw ([^`\n]*)", text_of(page), re.MULTILINE)
    commands = [shlex.split(line, comments=True) for line in lines if not line.startswith("study")]
    assert len(commands) > 2
    for words in commands:
        if words[0] == "train":
            optional_module("sb3_contrib")
        done = command(*words, *SMALL.get(words[0], "").split())
        assert done.code == 0, (words, done.err)


def test_the_text_games_loop_runs_and_its_page_names_every_tool(capsys):
    page = text_of("docs/text-game.md")
    (loop,) = re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)
    exec(loop, {})
    assert "'success': 0" in capsys.readouterr().out
    assert not [tool for tool in NAMES if f"| `{tool}(" not in page]


def test_the_exams_page_names_every_kind_and_key():
    page = text_of("docs/exam.md")
    assert not [name for name in (*KINDS, *ExamQuestion.model_fields) if f"`{name}`" not in page]
