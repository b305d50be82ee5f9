"""A program written against a release keeps working."""

import json
import re
import runpy

import pytest

from tests.release.surface import surface


@pytest.fixture
def program(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(str(release / "program.py"))


@pytest.fixture
def epcaw(command):
    def run(line, code=0):
        done = command(*line.split())
        assert done.code == code, (line, done.err)
        return done.out

    return run


def test_every_name_argument_default_flag_key_and_shape_is_as_it_was(release):
    offered, now = json.loads((release / "surface.json").read_text()), surface()
    assert {fact: now.get(fact, "gone") for fact in offered} == offered


def test_the_program_uses_every_name_command_and_flag(release):
    text, unused = (release / "program.py").read_text(), []
    for fact, what in json.loads((release / "surface.json").read_text()).items():
        if fact.startswith("epcaw ") or what in ("function", "class", "method", "module"):
            word = re.split(r"[ .]", fact)[-1]
            unused += [] if re.search(rf"(?<![\w-]){word}\b", text) else [fact]
    assert not unused


@pytest.mark.parametrize("part", ["environments", "teams_and_logs", "evaluations"])
def test_its_python_runs(program, part):
    program[part]()


def test_its_commands_run(program, epcaw):
    program["commands"](epcaw)


def test_its_training_runs(program, epcaw, optional_module):
    optional_module("sb3_contrib")
    program["training"](epcaw)
