import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import epcaw_sim

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = PROJECT["optional-dependencies"]
REQUIRED = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}
EVAL = ("eval", "tiny", "--teams", "solo", "--episodes", 1, "--out", "out")
USES = {  # the modules that an extra brings, and a command that needs them
    "video": (["imageio_ffmpeg"], ("watch", "tiny", "--save", "a.mp4")),
    "train": (["torch", "stable_baselines3", "sb3_contrib"], ("train", "tiny", "--out", "p.npz")),
    "llm": (["openai"], ("run", "tiny", "--team", "llm-solo", "--set", "team.model=any")),
    "mcp": (["mcp"], ("mcp",)),
    "cluster": (["dask", "distributed"], (*EVAL, "--cluster", "tcp://127.0.0.1:9")),
}


def test_every_extra_for_users_is_tried():
    """No command needs TorchRL, and only Inspect itself imports the tasks for it."""
    assert DECLARED.keys() - {"test", "dev", "torchrl", "inspect"} == USES.keys()


def test_torchrl_env_gives_the_line_that_installs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torchrl", None)
    with pytest.raises(epcaw_sim.InputError) as refused:
        epcaw_sim.torchrl_env("tiny", 2)
    assert shlex.split(str(refused.value).partition("pip install")[2]) == DECLARED["torchrl"]


@pytest.mark.parametrize("extra", USES)
def test_a_missing_extra_gives_the_line_that_installs_it(command, monkeypatch, tmp_path, extra):
    modules, words = USES[extra]
    for name in [*modules, *(name for name in sys.modules if name.split(".")[0] in modules)]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.chdir(tmp_path)
    done = command(*words)
    assert (done.code, done.out) == (2, "")
    assert shlex.split(done.err.partition("pip install")[2]) == DECLARED[extra]


def test_no_line_installs_the_project_by_its_bare_name():
    """No index holds it, so that name would fetch nothing, or someone else's package."""
    files = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("epcaw_sim/**/*.py")]
    bare = re.compile(r"""install (-\S+ )*["']?epcaw[-_]sim(?![^\n]*@)""")
    assert not [file.name for file in files if bare.search(file.read_text("utf-8"))]


@pytest.mark.parametrize("name", ["numba", "llvmlite"])
def test_a_compiler_newer_than_the_one_tested_is_not_accepted(name):
    major, minor = metadata.version(name).split(".")[:2]
    assert metadata.version(name) in REQUIRED[name]
    assert f"{major}.{int(minor) + 1}" not in REQUIRED[name]


def test_no_python_is_claimed_that_a_dependency_refuses():
    claimed = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{n}" for n in range(30)))
    for name in ("pettingzoo", "numba", "llvmlite"):
        assert claimed[-1] in SpecifierSet(metadata.metadata(name)["Requires-Python"])
    assert f"needs Python {claimed[0]} to {claimed[-1]}." in (ROOT / "Makefile").read_text()


def test_what_is_missing_is_skipped_in_other_peoples_ci_and_never_in_ours(tmp_path):
    (tests := tmp_path / "clone/tests").mkdir(parents=True)
    shutil.copy(ROOT / "tests/conftest.py", tests)
    (tests / "test_needs.py").write_text(
        "def test_data(shared_data): ...\n"
        "def test_module(optional_module): optional_module('not_installed')\n"
        "def test_program(optional_program): optional_program('not-installed')\n"
    )
    ours = dict(re.findall(r"^export (\w+)=(\w+)$", (ROOT / ".ci/run").read_text(), re.MULTILINE))
    usual = {name: value for name, value in os.environ.items() if name not in ours}
    usual["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for variables, outcome in (({"CI": "true"}, "3 skipped"), (ours, "2 failed, 1 error")):
        words = [sys.executable, "-m", "pytest", "-q"]
        done = subprocess.run(words, cwd=tests, env=usual | variables, capture_output=True)
        assert outcome in done.stdout.decode()
