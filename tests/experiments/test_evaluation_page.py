"""The examples in docs/evaluation.md run."""

import re
import shlex
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "evaluation.md").read_text("utf-8")
PYTHON = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
COMMANDS = [line for line in re.findall(r"^epcaw eval .*", PAGE, re.M) if "--cluster" not in line]


def test_the_python_examples_run(tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "page"}
    exec("\n".join(PYTHON), names)
    assert {row["team"] for row in names["rows"]} == {"baseline", "mine"}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_commands_run_with_fewer_and_shorter_episodes(epcaw, undrawn, tmp_path, command):
    (tmp_path / "mine.py").write_text(PYTHON[0])
    shorter = ("--episodes", 2, "--sequence", 2, "--set", "steps=5", "--seed", 0, "--jobs", 1)
    code, out, err = epcaw(*shlex.split(command)[1:], *shorter)
    sys.modules.pop("mine", None)
    assert code == 0, err
    assert "baseline" in out
