"""Whatever is written can be read, and an older log is never lost to a new one that fails."""

import gzip
import resource
import subprocess
import sys

import pytest

import epcaw_sim
from epcaw_sim import Decision, InputError, load_replay


class Chatty:
    """Its log is far more alike than a real one."""

    control = "cells"

    def reset(self, briefing, seed):
        pass

    def decide(self, views):
        return Decision([0, 0], rules={0: ["again " * 20_000]})


def test_a_log_past_the_readers_limit_reads_and_a_bomb_of_that_size_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr("epcaw_sim.replay.records.MOST_BYTES", 1_000_000)
    epcaw_sim.run("tiny", Chatty(), overrides={"steps": 60}, log=(log := tmp_path / "a.gz"))
    text = gzip.decompress(log.read_bytes())
    assert len(text) > 7_000_000 and len(load_replay(log)) == 61
    log.write_bytes(gzip.compress(text))
    with pytest.raises(InputError, match="past the limit"):
        load_replay(log)


@pytest.mark.parametrize("command_words", ["run", "watch --save a.png"])
@pytest.mark.parametrize("room", [100, 30_000])
def test_a_full_disk_gives_one_line_and_leaves_the_older_log_whole(tmp_path, command_words, room):
    epcaw_sim.run("tiny", "solo", log=(log := tmp_path / "mine.jsonl.gz"))
    older = log.read_bytes()
    done = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "epcaw_sim",
            *command_words.split(),
            "--team",
            "solo",
            "--log",
            log,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and log.name in done.stderr
    assert log.read_bytes() == older and list(tmp_path.iterdir()) == [log]


def test_the_new_log_grows_beside_the_older_one_and_then_takes_its_place(tmp_path):
    epcaw_sim.run("tiny", "solo", log=(log := tmp_path / "a.gz"))
    env = epcaw_sim.record(epcaw_sim.parallel_env("tiny"), log)
    env.reset(seed=1)
    for _ in range(60):
        env.step(dict.fromkeys(env.agents, 0))
    assert load_replay(log).header.team == "solo"
    with pytest.warns(UserWarning, match="cut off"):
        assert len(load_replay(f"{log}.partial")) > 10
        env.close()
        assert len(load_replay(log)) == 61 and list(tmp_path.iterdir()) == [log]
