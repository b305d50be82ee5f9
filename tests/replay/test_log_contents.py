import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import epcaw_sim
from epcaw_sim.cli.options import start_episode
from epcaw_sim.core.events import EVENT_TYPES, ItemHandled, OrderDealt
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.replay.live import go_live
from epcaw_sim.replay.packing import pack, unpack
from epcaw_sim.replay.reader import samples
from epcaw_sim.teams.episode import play

ROOT = Path(__file__).resolve().parents[2]
SHORT = ("logistics", "epcaw", "steps=170")


def again(scenario, team, *assignments):
    """The simulation at each step of the episode that `logged` wrote, and the last decision."""
    simulation, players = start_episode(scenario, team, 0, list(assignments))
    yield simulation, None
    for decision in play(simulation, players):
        yield simulation, decision


@given(arrays(st.sampled_from(["u1", "<i4", "<f4", "<i8"]), array_shapes(max_side=9)))
def test_packing_is_exact(array):
    assert unpack(pack(array), array.dtype, array.shape).tobytes() == array.tobytes()


@pytest.mark.parametrize("episode", [SHORT, ("red-item", "central"), ("tiny", "random")])
def test_a_replayed_frame_equals_the_live_frame(logged, episode):
    replay = epcaw_sim.load_replay(logged(*episode))
    frame_store, frames = go_live(*start_episode(*episode[:2], 0, list(episode[2:])), log=None)
    live = [frame_store.frame(0), *frames]
    for frame in live[1:]:
        frame_store.add_frame(frame)
    assert replay.header == frame_store.header
    assert list(replay) == live
    assert replay[-1] != live[-2]
    for step in np.random.default_rng(0).permutation(len(live))[:20]:
        assert replay[step] == frame_store.frame(step) == live[step]


def test_a_frame_holds_the_truth_the_ledger_and_beliefs_to_a_percent(logged):
    replay = epcaw_sim.load_replay(logged(*SHORT))
    for frame, (simulation, _) in zip(replay, again(*SHORT), strict=True):
        world = simulation.state.world
        assert (frame.facts["truth"] == world.truth[0]).all()
        assert (frame.facts["record"] == world.ledger[0]["value"]).all()
        assert (frame.robots["cell"] == world.robots[0]["cell"]).all()
        item = frame.step % len(replay.header.items)
        entries = replay.header.facts[item].entries
        for kept, exact in (
            (frame.beliefs[:, entries], 100 * simulation.beliefs("stock")[:, item]),
            (frame.posterior[entries], 100 * simulation.posterior("stock")[item]),
        ):
            assert (abs(kept - exact) <= np.where(exact < 4.51, 4.51, 0.501)).all()


def test_a_frame_shows_stated_beliefs_where_there_are_any(logged):
    frame = (replay := epcaw_sim.load_replay(logged("red-item", "oracle")))[1]
    red = frame.beliefs[:, replay.header.facts[0].entries]
    assert (red[:, frame.facts["truth"][0]] == 100).all()
    assert frame.tally["stated"]


def test_the_tracker_table_has_the_live_values_for_every_step_robot_and_kind(logged):
    table = pd.DataFrame(epcaw_sim.load_replay(logged(*SHORT)).table("tracker"))
    figures = ["brier", "log_loss", "confidence", "accuracy", "gap"]
    assert list(table) == ["step", "robot", "kind", *figures]
    live = {
        (simulation.step_count, robot, kind): score.item()[:5]
        for simulation, _ in again(*SHORT)
        for robot, row in enumerate(simulation.scores())
        for kind, score in zip(KIND_NAMES, row, strict=True)
    }
    table = table.set_index(["step", "robot", "kind"])
    assert list(table.index) == list(live)
    assert (table.to_numpy() == np.array(list(live.values()), np.float32)).all()


def test_the_plans_and_votes_tables_have_what_the_episode_had(logged):
    replay, verdicts, votes = epcaw_sim.load_replay(logged(*SHORT)), [], []
    for simulation, decision in again(*SHORT):
        verdicts += simulation.verdicts()
        votes += decision.votes if decision else []
    assert verdicts and votes
    assert pd.DataFrame(replay.table("plans")).equals(pd.DataFrame(map(asdict, verdicts)))
    for vote, (_, rows) in zip(
        votes, pd.DataFrame(replay.table("votes")).groupby("vote"), strict=True
    ):
        assert list(rows.score) == list(np.ravel(vote.scores))
        assert set(rows.zone[rows.winner]) == {vote.plans[vote.winner].zone}
        assert set(rows.member[rows.witness]) == {robot for robot, _ in vote.witnesses}
    with pytest.raises(epcaw_sim.InputError, match="tracker, items, plans"):
        replay.table("orders")


def test_each_order_and_delivery_is_one_event(logged):
    replay = epcaw_sim.load_replay(logged(*SHORT))
    events = [event for frame in replay for event in frame.events]
    held = {order for frame in replay for order in frame.robots["order"].tolist()} - {-1}
    assert sorted(e.order for e in events if isinstance(e, OrderDealt)) == sorted(held)
    outcomes = Counter(e.outcome for e in events if isinstance(e, ItemHandled))
    assert outcomes["delivered"] + outcomes["delivered_late"] == replay.summary["deliveries"] > 0


@pytest.mark.parametrize("team", ["epcaw", "central"])
def test_replay_json_equals_run_json(command, tmp_path, team):
    words = ("run", "logistics", "--team", team, "--seed", 3, "--set", "steps=80", "--json")
    plain, written = command(*words), command(*words, "--log", tmp_path / "a.gz")
    assert plain.out == written.out == command("replay", tmp_path / "a.gz", "--json").out
    assert json.loads(plain.out)["steps"] == 80


def test_a_logistics_log_is_under_a_megabyte(logged):
    assert logged("logistics", "epcaw").stat().st_size < 1_000_000


def test_pandas_reads_a_log_in_one_line(logged):
    lines = pd.read_json(logged(*SHORT), lines=True)
    assert list(lines.step[lines.type == "decision"]) == list(range(1, 171))


def test_a_log_is_drawn_without_the_simulator(logged, tmp_path):
    script = (
        "import atexit, sys; from epcaw_sim.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    words = ["replay", logged(*SHORT), "--save", tmp_path / "a.png"]
    done = subprocess.run([sys.executable, "-c", script, *words], cwd=ROOT, capture_output=True)
    assert (tmp_path / "a.png").exists()
    assert b"pygame" in done.stdout
    assert not re.search(rb"numba|epcaw_sim\.(engine|world)", done.stdout)


def test_a_log_of_version_1_still_plays(command, tmp_path):
    logs = [ROOT / "tests/formats" / name for name in ("log-v1.jsonl", "log-v1-failure.jsonl.gz")]
    won, lost = map(epcaw_sim.load_replay, logs)
    assert (won.summary["on_time"], lost.summary["on_time"], len(won)) == (1, 0, 41)
    assert [won.header.zones[won[0].facts[key][0]] for key in ("record", "truth")] == [
        "East",
        "West",
    ]
    assert won[4].beliefs[0, won.header.facts[0].entries][won.header.zones.index("West")] == 100
    assert lost.table("plans")["explanation"][0] == "missing_information"
    assert command("replay", *logs, "--save", tmp_path / "a.png").code == 0


def test_what_a_later_writer_adds_is_skipped(logged, edited):
    def add(records):
        for record in records:
            record["colour"] = "mauve"
            record.get("arrays", {})["weather"] = "?"
        records.insert(3, {"type": "weather", "step": 1, "text": "Where?"})

    log = logged("red-item", "epcaw")
    assert list(epcaw_sim.load_replay(edited(log, add))) == list(epcaw_sim.load_replay(log))


@pytest.mark.parametrize("name", samples())
def test_each_sample_is_small_listed_and_loads_by_name(command, name):
    assert samples()[name].stat().st_size < 400_000
    assert name in command("list").out
    replay = epcaw_sim.load_replay(name)
    assert name == f"{replay.header.scenario}-{replay.header.team}"


def test_the_page_on_logs_names_every_type_of_line_and_its_examples_run(tmp_path, monkeypatch):
    page = (ROOT / "docs/logs.md").read_text()
    assert all(f"| `{name}` |" in page for name in EVENT_TYPES)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert len(names["tracker"]) > 0
