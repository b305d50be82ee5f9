"""With NUMBA_DISABLE_JIT=1 the core runs as plain Python, and a new kind of fact can be tried."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import epcaw_sim

ROOT = Path(__file__).parents[1]


def plainly(*words, folder=ROOT):
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(folder)}
    command = [sys.executable, "-B", *words]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 and "Compiling" not in done.stderr, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("team", ["epcaw", "ppo"])
def test_tiny_gives_the_summary_that_compiled_code_gives(team):
    words = ["-W", "error", "-m", "epcaw_sim", "run", "tiny", "--team", team, "--json"]
    plain = json.loads(plainly(*words, "--set", "steps=120"))
    compiled = epcaw_sim.run("tiny", team, overrides={"steps": 120}).summary
    assert plain == pytest.approx(compiled, abs=1e-4)


def test_plain_lanes_pass_the_tests_of_compiled_ones():
    plainly("-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/jit/test_lanes.py")


_SPILLS = """
import json, numpy as np, epcaw_sim

env, team = epcaw_sim.parallel_env("tiny", overrides={"steps": 150}), epcaw_sim.make_team("epcaw")
env = epcaw_sim.record(env, "spills.jsonl.gz")
env.reset(seed=0)
inner, truths, shown, views = env.unwrapped, [], [], ""
while env.agents:
    observations = env.step(inner.actions_from(team))[0]
    truths.append(inner.truth("spill").tolist())
    seen = observations["robot_0"]["observation"][inner.observation_slices["belief_wet"]]
    shown.append(bool(np.allclose(seen, inner.beliefs("spill")[0, :, 1])))
    views += epcaw_sim.text_view(inner, 0)
replay = epcaw_sim.load_replay("spills.jsonl.gz")
tracker, names = replay.table("tracker"), [fact.name for fact in replay.header.facts]
plans = [event.plan for frame in replay for event in frame.events if hasattr(event, "plan")]
zones = replay.header.zones
print(json.dumps({
    "truths": truths, "shown": shown, "views": views,
    "brier": tracker["brier"][tracker["kind"] == "spill"].mean(),
    "assumed": [[zones[p.zone], [names[a.fact] for a in p.assumptions]] for p in plans],
}))
"""


def test_a_new_kind_of_fact_is_added_by_following_the_manual(tmp_path):
    for folder in ("epcaw_sim", "envs", "agents"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    manual = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    changes = re.findall(r"^```diff\n--- (\S+)\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    assert 0 < len({name for name, _ in changes}) <= 3
    for name, change in changes:
        lines = change.splitlines(keepends=True)
        before, after = (
            "".join(line[1:] for line in lines if line[0] in signs) for signs in (" -", " +")
        )
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert text.count(before) == 1, before
        (tmp_path / name).write_text(text.replace(before, after), encoding="utf-8")

    found = json.loads(plainly("-c", _SPILLS, folder=tmp_path))
    assert len({tuple(truth) for truth in found["truths"]}) > 1  # it drifts
    assert re.search(r'floor of \w+": .*you found it under water', found["views"])  # sensed, worded
    assert 0 < found["brier"] < 1 and all(found["shown"])
    assert found["assumed"] and all(f"floor of {zone}" in facts for zone, facts in found["assumed"])
