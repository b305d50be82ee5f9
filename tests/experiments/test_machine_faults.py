"""Full disks, closed pipes and signals."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from folders import contents

resource = pytest.importorskip("resource")

EVAL = ("eval", "tiny", "--set", "steps=60", "--seed", 0, "--out", "out", "--jobs", 1)


@pytest.mark.parametrize(
    ("words", "size", "name"),
    [
        ((*EVAL, "--teams", "solo", "--episodes", 20), 40_000, "results.sqlite"),
        ((*EVAL, "--teams", "solo", "--episodes", 2), 100, "results.sqlite"),
        (("study", "peers", "--quick", "--jobs", 1, "--out", "new"), 100, "results.sqlite"),
        (("report", "out"), 100, "episodes.csv"),
        (("report", "out"), 5_000, "report.html"),
    ],
)
def test_a_full_disk_gives_one_line_and_leaves_the_older_files_whole(
    epcaw, undrawn, full_disk, tmp_path, words, size, name
):
    epcaw(*EVAL, "--teams", "solo", "--episodes", 2)
    before = contents(tmp_path / "out")
    with full_disk(size):
        code, _, err = epcaw(*words)
    *progress, line = err.splitlines()
    assert code == 1 and f"{name}: can't be written" in line
    assert all(each.startswith(("Resuming", "Episodes")) for each in progress)
    after = contents(tmp_path / "out")
    assert all(after[path] == before[path] for path in before if path.suffix != ".sqlite")
    assert epcaw(*EVAL, "--teams", "solo", "--episodes", 20)[0] == 0


def test_a_log_that_fills_the_disk_is_named_and_is_not_the_teams_failure(epcaw, undrawn, full_disk):
    words = ("--teams", "epcaw", "--episodes", 1, "--set", "steps=2000", "--logs", "all")
    with full_disk(60_000):
        code, _, err = epcaw(*EVAL, *words)
    assert code == 1 and err.count("\n") == 1 and "tiny-epcaw-0.jsonl.gz: can't be" in err


def test_a_team_that_meets_a_full_disk_has_not_failed(epcaw, undrawn, tmp_path):
    words = ("--teams", "contestants:FillsTheDisk", "--set", "team.on=0", "--episodes", 1)
    code, _, err = epcaw(*EVAL, *words)
    assert code == 1 and err.startswith("epcaw: notes.txt: can't be written")
    assert epcaw("report", "out")[0] == 0
    assert "failed" not in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("how", "words"), [("full", "list"), ("broken", "--help"), ("closed", "check tiny --json")]
)
def test_standard_output_that_cannot_be_written_gives_one_line(elsewhere, tmp_path, how, words):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, (tmp_path / "printed").open("w") as file:
        done = subprocess.run(
            [sys.executable, "-m", "epcaw_sim", *words.split()],
            stdout=pipe if how == "broken" else file,
            stderr=subprocess.PIPE,
            preexec_fn={
                "full": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
                "closed": lambda: os.close(1),
            }.get(how),
            **elsewhere,
        )
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("epcaw: standard output: can't be written")


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_a_run_that_is_ended_while_a_team_hangs(elsewhere, tmp_path, sent):
    words = (*EVAL, "--teams", "contestants:Sleeps", "--set", "team.on=0", "--episodes", 1)
    command = [sys.executable, "-m", "epcaw_sim", *map(str, words), "--jobs", "2"]
    run = subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True, **elsewhere)
    try:
        while not list(tmp_path.glob("hung-*")):
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(sent)
        _, err = run.communicate(timeout=60)  # the pipe stays open while any worker lives
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode == (1 if sent == signal.SIGTERM else -sent)
    assert "Traceback" not in err
