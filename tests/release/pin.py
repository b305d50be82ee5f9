"""Keeps what a release writes and offers: `python -m tests.release.pin`, on the release's commit.

It fills tests/release/VERSION, which is never edited afterwards. It needs the extra `dev`.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import chdir, closing
from pathlib import Path

import numpy as np

import epcaw_sim
from tests.release.model import MODEL_KEYS, serving
from tests.release.surface import surface

ROOT = Path(__file__).parents[2]
PORT = 18421  # part of each cached reply's name

# Between them, these logs meet every rule of the world, both controls, and every kind of message.
SMALL = "--seed 1000 --set steps=150 --set robots.count=4 --set stock.products=8"
LOGS = {
    "council": f"logistics --team epcaw {SMALL}",
    "lossy-network": f"logistics --team network {SMALL} --set radio.delay=1 --set radio.loss=0.2",
    "remedies": f"hard --team careful {SMALL} --set orders.rate=1",
    "stress": f"stress --team epcaw-plus {SMALL}",
    "survey": "search --team gossip --seed 1000 --set steps=40",
    "plans-control": f"hard --team ppo {SMALL} --set orders.rate=1",
    "stated-beliefs": "stockroom --team central --seed 1000",
    "partners": "delegation --team solo --set steps=300 --set team.partners.choice=bandit",
    "radio-actions": "tiny --team random --set radio.actions=true",
    "own-files": "scenario.toml --team team.toml",
    "overdue-counts": "tiny --team solo --set inventory.file=old-counts.csv --set steps=60",
}
RESULTS = {
    "varied": "eval tiny stockroom --teams solo,epcaw,central --episodes 3 --set steps=120 "
    "--vary stock.drift=1,4 --vary epcaw:team.council.size=1,2",
    "sequences": "eval tiny --teams epcaw --vary team.remember=false,true --sequence 2 "
    "--episodes 4 --set steps=120",
    **{name: f"study {name} --quick" for name in ("paper", "confidence", "peers", "limits")},
    "stress": "study stress --quick",
}
SCENARIO = """version = 1
extends = "stockroom"
description = "A user's own map and stock list."
steps = 120

[map]
file = "floor.map"

[inventory]
file = "stock.csv"

[robots]
count = 3

[radio]
delay = 1
"""
TEAM = """version = 1
extends = "epcaw"
memory = "memory.json"

[council]
size = 3
selection = "pooling"

[remedies]
confidence = "calibrator"
calibrator = "calibrator.json"
"""
STOCK = "SKU,Location,Qty\nbolts,A-1,4\nbolts,B-2,1\nnuts,B-1,9\ngears,C-3,2\ngears,D-1,5\n"
OLD_COUNTS = "SKU,Location,Counted\nbolts,A,2019-01-05\nnuts,B,2020-03-01\ngears,A,2024-06-01\n"


def epcaw(line):
    print("epcaw", line, flush=True)
    command = [sys.executable, "-m", "epcaw_sim", *line.split()]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_inputs():
    """Returns what the release makes of them."""
    texts = {"scenario.toml": SCENARIO, "team.toml": TEAM}
    for name, text in (texts | {"stock.csv": STOCK, "old-counts.csv": OLD_COUNTS}).items():
        Path(name).write_text(text)
    epcaw("check stockroom --set map.seed=3 --set map.width=24 --set map.zones=4 --save floor.map")
    epcaw("calibrate hard --team solo --episodes 2 --set steps=300 --out calibrator.json")
    epcaw("train tiny --timesteps 1 --set steps=40 --out policy.npz")
    Path("policy.curve.png").unlink()
    env, team = epcaw_sim.parallel_env("scenario.toml"), epcaw_sim.make_team("epcaw")
    env.reset(seed=0)
    while env.agents:
        env.step(env.actions_from(team))
    team.save_memory("memory.json")
    lines = [
        "check scenario.toml",
        "check floor.map",
        "run scenario.toml --team team.toml",
        "run tiny --team policy.npz --set team.greedy=true",
        "run tiny --team policy.checkpoint.npz --set team.greedy=true",
    ]
    return {line: json.loads(epcaw(f"{line} --json")) for line in lines}


def write_logs():
    Path("logs").mkdir()
    for name, words in LOGS.items():
        epcaw(f"run {words} --log logs/{name}.jsonl.gz")
    env = epcaw_sim.record(epcaw_sim.parallel_env("tiny"), "logs/recorded.jsonl.gz")
    observations, chance = env.reset(seed=1000)[0], np.random.default_rng(0)
    while env.agents:
        env.unwrapped.declare(confidence=chance.random(2))
        masks = {agent: observations[agent]["action_mask"] for agent in env.agents}
        observations = env.step({a: (m + chance.random(7)).argmax() for a, m in masks.items()})[0]
    env.close()
    with serving(PORT):
        line = f"run stockroom --team llm-epcaw --set steps=60 {MODEL_KEYS} --json"
        return {line: json.loads(epcaw(f"{line} --log logs/language-model.jsonl.gz"))}


def write_results(into):
    for name, line in RESULTS.items():
        epcaw(f"{line} --out {name}")
    shutil.copytree("varied", "unfinished", ignore=shutil.ignore_patterns("*.csv"))
    with closing(sqlite3.connect("unfinished/results.sqlite")) as database, database:
        database.execute("DELETE FROM episodes WHERE rowid > 30")  # as if it had been killed
    with zipfile.ZipFile(into, "w", zipfile.ZIP_LZMA) as archive:
        for name in ("results.sqlite", "episodes.csv", "summary.csv"):
            for file in sorted(Path().glob(f"*/{name}")):
                archive.write(file)


def main():
    os.environ["PYTHONPATH"] = str(ROOT)
    folder = Path(__file__).parent / epcaw_sim.__version__
    (folder / "files").mkdir(parents=True)
    with chdir(folder / "files"):
        printed = write_inputs() | write_logs()
    for name, content in (("printed", printed), ("surface", surface())):
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_results(folder / "results.zip")


if __name__ == "__main__":
    main()
