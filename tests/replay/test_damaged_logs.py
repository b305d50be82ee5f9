import base64
import gzip
import signal
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import epcaw_sim
from epcaw_sim.render.export import picture
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.packing import pack
from epcaw_sim.replay.reader import MOST_BYTES, read_log

ROOT = Path(__file__).resolve().parents[2]

DYING_TEAM = """
import os, signal
from epcaw_sim import Decision

class Team:
    control = "cells"
    def reset(self, briefing, seed): pass
    def decide(self, views):
        if views.step == 349:
            os.kill(os.getpid(), signal.SIGKILL)
        return Decision([0] * len(views.robots))
"""


def first(records, kind):
    return next(record for record in records if record["type"] == kind)


def test_a_killed_run_loses_at_most_a_hundred_steps(tmp_path, command, monkeypatch):
    (tmp_path / "dying.py").write_text(DYING_TEAM)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    log = tmp_path / "killed.gz"
    words = ["run", "tiny", "--team", "dying:Team", "--set", "steps=1000", "--log", log]
    done = subprocess.run([sys.executable, "-m", "epcaw_sim", *words], cwd=ROOT)
    assert done.returncode == -signal.SIGKILL
    with pytest.warns(UserWarning, match="cut off"):
        replay = epcaw_sim.load_replay(log)
    assert 349 - 100 <= replay.summary["steps"] == replay[-1].step <= 349
    shown = command("replay", log, "--save", tmp_path / "last.png", "--verify")
    assert shown.code == 0
    assert f"ends at step {replay[-1].step} of 1000" in shown.err


@pytest.mark.parametrize("zipped", [True, False])
def test_a_log_cut_anywhere_plays_its_whole_steps_or_says_that_it_has_none(
    logged, tmp_path, zipped
):
    log, cut, lengths = logged("tiny", "epcaw"), tmp_path / "cut", []
    whole, data = epcaw_sim.load_replay(log), log.read_bytes()
    member = data.index(b"\x1f\x8b\x08", 10)
    data = data if zipped else gzip.decompress(data)
    for size in sorted({*range(150, len(data) - 30, len(data) // 30), *range(member, member + 12)}):
        cut.write_bytes(data[:size])
        try:
            with warnings.catch_warnings(record=True, action="always") as warned:
                replay = epcaw_sim.load_replay(cut)
        except epcaw_sim.InputError as error:
            assert not lengths and "cut off before its first step" in str(error)
            continue
        assert "cut off" in str(warned[0].message)
        lengths.append(len(replay))
        assert replay[-1] == whole[len(replay) - 1]
        assert replay.summary["steps"] == len(replay) - 1
    assert lengths == sorted(lengths) and len(set(lengths)) > 3


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: data.rstrip(),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\r\n",
        lambda data: data.replace(b"\n", b"\r"),
    ],
)
def test_an_unzipped_log_opens_however_an_editor_saved_it(logged, tmp_path, saved):
    log, plain = logged("red-item", "epcaw"), tmp_path / "plain.jsonl"
    plain.write_bytes(saved(gzip.decompress(log.read_bytes())))
    with warnings.catch_warnings(action="error"):
        assert list(epcaw_sim.load_replay(plain)) == list(epcaw_sim.load_replay(log))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (gzip.compress(b""), "the file is empty"),
        (b"step,robot\n1,2\n", "not an epcaw-sim log"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not an epcaw-sim log"),
        (gzip.compress(b'{"type": "header"}\n'), "not an epcaw-sim log"),
        (b"[" * 100_000, "not an epcaw-sim log"),
        (b'{"type":"header","format":"epcaw-log","version":2}\n', "version 2 of the format"),
        (b'{"type":"header","format":"epcaw-log","version":1}\n', "line 1: the log is damaged"),
        (gzip.compress(b"x" * 99)[:-8] + bytes(8), "the log is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_a_log_gets_one_clear_line(command, tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    refused = command("replay", tmp_path / "file", "--json")
    assert (refused.code, refused.out, refused.err.count("\n")) == (2, "", 1)
    assert message in refused.err


def test_a_missing_file_a_folder_and_a_misspelt_sample_are_named(command, tmp_path):
    assert "no such file" in command("replay", tmp_path / "none", "--json").err
    assert "can't be read" in command("replay", tmp_path, "--json").err
    assert "Did you mean 'red-item-solo'?" in command("replay", "red-item-sol", "--json").err


def test_a_log_that_unpacks_past_the_limit_is_refused(command, logged, tmp_path):
    filler = gzip.compress(b" " * (MOST_BYTES // 100))
    (tmp_path / "bomb").write_bytes(logged("red-item", "solo").read_bytes() + filler * 1000)
    refused = command("replay", tmp_path / "bomb", "--json")
    assert refused.code == 2
    assert "past the limit of 500 MB" in refused.err


def set_array(name, text):
    return lambda records: first(records, "frames")["arrays"].update({name: text})


@pytest.mark.parametrize(
    "change",
    [
        lambda records: records.insert(5, "text"),
        lambda records: records.remove(first(records, "frames")),
        lambda records: first(records, "frames").update(count=10**9),
        lambda records: first(records, "plan")["plan"].update(zone=99),
        lambda records: first(records, "vote")["vote"].update(winner=-1),
        lambda records: first(records, "order").update(step=39),
        lambda records: records[0].update(width=10**6),
        set_array("scores", "not base64"),
        set_array("beliefs", base64.b64encode(zlib.compress(bytes(10**7))).decode()),
        set_array("robots", pack(np.full((2, 3, 12), 10**6, "<i4"))),
    ],
)
def test_damage_within_a_log_is_called_damage(command, logged, edited, tmp_path, change):
    log = edited(logged("red-item", "epcaw"), change)
    refused = command("replay", log, "--step", 0, "--save", tmp_path / "a.png")
    assert refused.code == 2
    assert "damaged" in refused.err
    assert not (tmp_path / "a.png").exists()


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_one_changed_value_crashes_the_viewer(logged, edited, data):
    def change(records):
        kind = data.draw(st.sampled_from(["header", "vote", "plan", "verdict", "order", "handled"]))
        holder = [record for record in records if record["type"] == kind][:1] or records
        key = 0
        while isinstance(holder[key], dict | list) and holder[key]:
            holder = holder[key]
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            key = data.draw(st.sampled_from([key for key in keys if key != "resolved"]))
        odd = [None, -1, 0, 2, 10**6, 10**400, float("nan"), "", "\0{x}\ud800", []]
        holder[key] = data.draw(st.sampled_from(odd))

    log = edited(logged("red-item", data.draw(st.sampled_from(["epcaw", "solo"]))), change)
    try:
        viewer = Viewer([read_log(log).frames])
        picture(viewer, data.draw(st.sampled_from([4, 16, 40])))
    except epcaw_sim.InputError as error:
        assert "edited.jsonl" in str(error)
