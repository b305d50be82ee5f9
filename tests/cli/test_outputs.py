"""What an output may replace, and what a full disk leaves."""

import gzip
import os
import shutil
import stat
import sys
from pathlib import Path
from threading import Event

import pytest
from PIL import Image

import epcaw_sim
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import WriteError
from epcaw_sim.files import formats
from epcaw_sim.render.feed import Feed
from tests.support import ROOM, finish, started

TESTS = Path(__file__).parents[1]
STORED = {
    "policy.npz": "policy-v1.npz",
    "memory.json": "memory-v1.json",
    "calibrator.json": "calibrator-v1.json",
    "log.jsonl": "log-v1.jsonl",
    "log.gz": "log-v1-calls.jsonl.gz",
}
WRITTEN = {
    "my.toml": '[map]\nfile = "my.map"\n[inventory]\nfile = "stock.csv"\n[robots]\ncount = 2\n',
    "my.map": ROOM,
    "stock.csv": "product,location,quantity\nbolt,West,1\nnut,East,1\n",
    "team.toml": 'extends = "solo"\n',
    "empty.toml": "",
    "mine.py": "import epcaw_sim\nteam = lambda: epcaw_sim.make_team('solo')\n",
    "notes.png": "notes",
    "notes.gif": "GIF89 is a format",
    "episode.gif": "notes",
}
CALIBRATE = "calibrate tiny --team solo --episodes 1"
CALIBRATED = "--set team.remedies.confidence=calibrator --set team.remedies.calibrator"


def listing():
    return {p.name: (p.is_symlink(), p.read_bytes()) for p in Path().iterdir() if p.is_file()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A user's folder, with an input of every kind, and no display."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    monkeypatch.setattr("epcaw_sim.render.window.has_display", lambda: False)
    for name, source in STORED.items():
        shutil.copy(TESTS / "formats" / source, name)
    for name, text in WRITTEN.items():
        Path(name).write_text(text)


@pytest.fixture
def refused(command, monkeypatch):
    """`refused(line)` is the message, once it is sure that nothing was run, drawn or changed."""
    monkeypatch.delattr(Simulation, "reset")
    monkeypatch.delattr("epcaw_sim.render.export.picture")

    def run(line):
        before, done = listing(), command(*line.split())
        assert (done.code, done.out, done.err.count("\n"), listing()) == (2, "", 1, before)
        return done.err

    return run


@pytest.mark.parametrize(
    "line",
    [
        "run my.toml --log my.toml",
        "run my.toml --log my.map",
        "run my.toml --log stock.csv",
        "run my.map --log my.map",
        "run empty.toml --log empty.toml",
        "run tiny --team team.toml --log team.toml",
        "run tiny --team empty.toml --log empty.toml",
        "watch empty.toml --save a.png --log empty.toml",
        "calibrate empty.toml --out empty.toml",
        "calibrate my.toml --out stock.csv",
        f"{CALIBRATE} {CALIBRATED}=calibrator.json --out calibrator.json",
    ],
)
def test_an_output_never_replaces_an_input(refused, line):
    assert f"{line.split()[-1]}: this command reads this file" in refused(line)


@pytest.mark.parametrize(
    "line",
    [
        "run --log my.toml",
        "run --log policy.npz",
        "run --log memory.json",
        "run --log calibrator.json",
        "watch tiny --save a.png --log my.toml",
        "watch tiny --save notes.png",
        "replay red-item-solo --save notes.gif",
        "tour --save notes.png",
        f"{CALIBRATE} --out memory.json",
        f"{CALIBRATE} --out log.gz",
    ],
)
def test_an_output_never_replaces_a_file_of_another_kind(refused, line):
    assert f"{line.split()[-1]}: this file is not a" in refused(line)


def test_a_tour_with_no_display_keeps_another_file_named_as_its_gif(refused):
    assert "episode.gif: this file is not a GIF" in refused("tour")


def test_a_teams_policy_and_memory_are_inputs(command):
    finish(started("tiny", steps=5), team := epcaw_sim.make_team("epcaw"))
    team.save_memory("memory.json")
    shutil.copy(TESTS.parent / "agents/ppo.npz", "policy.npz")
    before = listing()
    for line in (
        "run tiny --team policy.npz --log policy.npz",
        "run tiny --set team.memory=memory.json --log memory.json",
    ):
        done = command(*line.split())
        assert (done.code, listing()) == (2, before) and "reads this file" in done.err


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("empty.toml", "run empty.toml --log link.png"),
        ("empty.toml", "watch empty.toml --save link.png"),
        ("log.gz", "replay log.gz --save link.png"),
        ("calibrator.json", f"{CALIBRATE} {CALIBRATED}=calibrator.json --out link.png"),
    ],
)
def test_a_link_to_an_input_is_that_input(refused, link, source, line):
    link(source, "link.png")
    assert "link.png: this command reads this file" in refused(line)


@pytest.mark.parametrize("log", ["a.png", "link", "here/a.png"])
def test_two_outputs_need_a_file_each(refused, log):
    Path("link").symlink_to("a.png")
    Path("here").symlink_to(".")
    assert "two outputs" in refused(f"watch tiny --save a.png --log {log}")


@pytest.mark.parametrize("name", ["loop", "astray", "pipe", "my.toml/a", "a" * 300])
def test_a_name_that_cannot_be_a_file_is_refused(refused, name):
    Path("loop").symlink_to("loop")
    Path("astray").symlink_to("nowhere/a")
    os.mkfifo("pipe")
    assert f"{name}: can't be written" in refused(f"run tiny --log {name}")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("run tiny --set steps=5 --log", "a" * 255),
        ("watch tiny --set steps=5 --save", "a.png"),
        ("watch tiny --set steps=1 --save", "a.gif"),
        (f"{CALIBRATE} --out", "a.json"),
    ],
    ids=["log", "png", "gif", "calibrator"],
)
def test_an_empty_file_and_one_of_the_same_kind_are_replaced_through_a_link_and_keep_their_mode(
    command, line, name
):
    Path("kept").mkdir()
    (target := Path("kept/file")).touch()
    Path(name).symlink_to(target)
    contents = {b""}
    for seed, mode in enumerate([0o600, 0o464]):
        target.chmod(mode)
        assert command(*line.split(), name, "--seed", seed).code == 0
        assert Path(name).is_symlink() and stat.S_IMODE(target.stat().st_mode) == mode
        contents.add(target.read_bytes())
    assert len(contents) == 3 and list(Path("kept").iterdir()) == [target]


def test_each_stored_file_is_of_its_own_kind_and_no_other():
    Image.new("RGB", (1, 1)).save("a.png"), Image.new("RGB", (1, 1)).save("a.gif")
    Path("notes.gz").write_bytes(gzip.compress(b"notes"))
    Path("cut.npz").write_bytes(Path("policy.npz").read_bytes()[:100])
    Path("other.json").write_text('{"logs": [{"format": "epcaw-log"}]}')
    expected = {
        formats.LOG: {"log.jsonl", "log.gz"},
        formats.MEMORY: {"memory.json"},
        formats.CALIBRATOR: {"calibrator.json"},
        formats.POLICY: {"policy.npz"},
        formats.MAP: {"my.map"},
        formats.PNG: {"a.png"},
        formats.GIF: {"a.gif"},
        formats.MP4: set(),
    }
    assert {kind: {n for n in listing() if kind.holds(Path(n))} for kind in expected} == expected


def test_recording_replaces_only_a_log():
    before, env = listing(), epcaw_sim.parallel_env("tiny")
    with pytest.raises(epcaw_sim.InputError, match=r"my\.toml: this file is not a log"):
        epcaw_sim.record(env, "my.toml")
    assert listing() == before
    Path("7.gz").write_text("notes")
    with pytest.raises(epcaw_sim.InputError, match=r"7\.gz: this file is not a log"):
        epcaw_sim.record(env, "{seed}.gz").reset(seed=7)
    assert Path("7.gz").read_text() == "notes"


def test_a_memory_replaces_only_a_memory_and_may_be_the_one_that_the_team_started_from():
    finish(started("tiny"), first := epcaw_sim.make_team("epcaw"))
    first.save_memory("memory.json")
    before = listing()
    finish(started("tiny", 1), team := epcaw_sim.make_team("epcaw", {"memory": "memory.json"}))
    for name in ("my.toml", "calibrator.json", "log.gz"):
        with pytest.raises(epcaw_sim.InputError, match="not a team's memory"):
            team.save_memory(name)
    assert listing() == before
    team.save_memory("memory.json")
    assert [name for name in before if listing()[name] != before[name]] == ["memory.json"]


@pytest.mark.parametrize(
    ("line", "room"),
    [
        ("replay red-item-solo --step 1 --save a.png", 4096),
        ("replay red-item-solo --step 1 --save a.gif", 4096),
        ("replay red-item-solo --step 1 --save a.mp4", 0),
        ("replay red-item-solo --step 1 --save a.mp4", 4096),
        ("replay red-item-solo --step 1 --save a.mp4", -200),  # all but the index at its end
        ("watch tiny --set steps=1 --save a.png", 0),
        (f"{CALIBRATE} --out a.json", 100),
    ],
)
def test_a_full_disk_gives_one_line_and_leaves_the_older_file_whole(
    command, full_disk, optional_module, line, room
):
    *_, name = words = line.split()
    if name.endswith(".mp4"):
        optional_module("imageio_ffmpeg")
    assert command(*words).code == 0
    before = listing()
    with full_disk(room % Path(name).stat().st_size):
        done = command(*words)
    assert (done.code, done.out, done.err.count("\n"), listing()) == (1, "", 1, before)
    assert done.err.startswith(f"epcaw: {name}: can't be written") and "too large" in done.err


def test_a_log_that_fails_as_the_window_closes_is_reported():
    begun = Event()

    def frames():
        try:
            while True:
                begun.set()
                yield None
        finally:
            raise WriteError("a.gz: can't be written")

    feed = Feed(None, frames())
    begun.wait()
    with pytest.raises(WriteError, match=r"a\.gz"):
        feed.close()
