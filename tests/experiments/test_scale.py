"""The rows don't depend on who plays them, or on who dies on the way."""

import gc
import os
import socket
import time
import tracemalloc
from concurrent.futures import BrokenExecutor

import pytest
from contestants import Wanderer

from epcaw_sim import InputError
from epcaw_sim.experiments.design import Design, cells_of
from epcaw_sim.experiments.work import Done, Work, perform
from epcaw_sim.experiments.workers import Died, start_workers

DIES = "contestants:Dies"


@pytest.fixture
def marker(tmp_path):
    """While this file exists, the team that dies does so on seed 2, and removes it."""
    return tmp_path / "die once"


@pytest.fixture
def files(evaluate, marker):
    """The files of an experiment with a learner, a policy, and a team that may die."""

    def run(out, **where):
        overrides = {f"{DIES}:team.on": 2, f"{DIES}:team.marker": str(marker)}
        vary = {"epcaw:team.remember": [False, True]}
        teams = ["epcaw", Wanderer, DIES]
        done = evaluate(
            teams,
            out,
            episodes=6,
            sequence=2,
            overrides=overrides,
            vary=vary,
            logs="worst",
            **where,
        )
        assert done.failures == []
        paths = [*done.folder.glob("*.csv"), *done.folder.glob("*/*")]
        return {path.relative_to(done.folder): path.read_bytes() for path in paths}

    return run


def test_two_jobs_give_the_files_of_one_even_if_a_worker_is_killed(files, marker):
    expected = files("one", jobs=1)
    marker.touch()
    assert files("two", jobs=2) == expected
    assert not marker.exists()


def test_a_cluster_gives_the_files_of_one_job_even_if_a_worker_is_killed(files, marker, cluster):
    expected = files("one", jobs=1)
    assert files("cluster", cluster=cluster) == expected
    marker.touch()
    assert files("killed", cluster=cluster) == expected
    assert not marker.exists()


def test_a_run_that_was_killed_resumes_and_gives_the_same_rows(python, epcaw, undrawn, marker):
    def command(out):
        keys = ("--set", "steps=60", "--set", "team.on=2", "--set", f"team.marker={marker}")
        return (
            "eval",
            "tiny",
            "--teams",
            DIES,
            "--episodes",
            5,
            "--seed",
            0,
            *keys,
            "--jobs",
            1,
            "--out",
            out,
        )

    marker.touch()
    assert python("-m", "epcaw_sim", *command("killed")).returncode == 9
    code, _, err = epcaw(*command("killed"))
    assert code == 0 and "2 episodes are already in" in err and "3 of 3" in err
    epcaw(*command("whole"))
    killed, whole = (marker.with_name(out) / "episodes.csv" for out in ("killed", "whole"))
    assert killed.read_bytes() == whole.read_bytes()


def test_a_team_that_always_kills_its_worker_is_reported_with_its_seed(evaluate):
    evaluation = evaluate([DIES], episodes=2, overrides={"team.on": 1}, jobs=2)
    assert [(failure.seed, "died" in failure.message) for failure in evaluation.failures] == [
        (1, True)
    ]
    assert [row["seed"] for row in evaluation.episodes()] == [0]


@pytest.mark.parametrize("where", ["one job", "two jobs", "a cluster"])
def test_an_episode_past_its_time_limit_fails_and_is_played_again(evaluate, marker, request, where):
    marker.touch()
    asked = {"episodes": 2, "overrides": {"team.on": 1, "team.marker": str(marker)}}
    on = {"jobs": 2} if where == "two jobs" else {}
    on |= {"cluster": request.getfixturevalue("cluster")} if where == "a cluster" else {}
    (failure,) = evaluate(["contestants:Hangs"], time_limit=2, **asked, **on).failures
    assert failure.seed == 1 and "time limit of 2 s" in failure.message
    assert "contestants.py" in failure.traceback
    resumed = evaluate(["contestants:Hangs"], **asked)
    assert resumed.reused == 1
    assert resumed.episodes() == evaluate(["contestants:Hangs"], "whole", **asked).episodes()


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "3"])
def test_a_time_limit_is_a_number_above_zero(evaluate, seconds):
    with pytest.raises(InputError, match="time limit"):
        evaluate(time_limit=seconds)


def test_the_tasks_after_one_that_is_blamed_for_a_death_still_run():
    def double(task):
        if task == 1:
            raise BrokenExecutor
        return 2 * task

    with start_workers(1, None) as workers:
        results = dict(workers.run(double, range(4)))
    assert isinstance(results.pop(1), Died)
    assert results == {0: 0, 2: 4, 3: 6}


def test_tasks_that_an_error_cuts_short_are_dropped_without_a_warning(recwarn):
    with start_workers(2, None) as workers:
        results = workers.run(time.sleep, [0, 600, 600])
        next(results)
        results.close()
    assert not recwarn.list


def test_a_worker_that_is_replaced_for_its_size_goes_unnoticed(recwarn, optional_module):
    """joblib does that where psutil is installed, as it is beside Dask."""

    def hoard(task):
        time.sleep(0.4)
        vars(os).setdefault("hoard", []).append(b"x" * 120_000_000)
        return os.getpid()

    optional_module("psutil")
    with start_workers(2, None) as workers:
        results = dict(workers.run(hoard, range(16)))
    assert len(results) == 16 and len(set(results.values())) > 2
    assert not recwarn.list


def test_a_cluster_runs_even_a_single_task_away_from_this_process(cluster):
    with start_workers(None, cluster) as workers:
        ((_, process),) = workers.run(lambda task: os.getpid(), [None])
    assert isinstance(process, int) and process != os.getpid()


def test_a_cluster_with_another_simulator_is_refused(evaluate, cluster, monkeypatch, tmp_path):
    monkeypatch.setattr("epcaw_sim.experiments.cluster.simulator_fingerprint", lambda: "edited")
    with pytest.raises(InputError, match="another version"):
        evaluate(cluster=cluster)
    assert not (tmp_path / "out").exists()


def test_a_scheduler_that_does_not_answer_is_bad_input(evaluate, optional_module, monkeypatch):
    optional_module("distributed")
    monkeypatch.setattr("epcaw_sim.experiments.cluster._PATIENCE", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            evaluate(cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


_WARMED = """
from epcaw_sim.experiments.design import Design, cells_of
from epcaw_sim.experiments.work import Done, Work, compile_kernels, perform
from epcaw_sim.jit import kernels

for team in ["contestants:Doubter", "gossip", "ppo", "epcaw-plus", "careful"]:  # each needs more
    (cell,) = cells_of([Design(["tiny"], [team], 1, seed=0, overrides={"stock.drift": 8})])
    compile_kernels([cell.recipe])
    ahead = set(kernels._expected)
    assert isinstance(perform(Work("", cell.world, cell.recipe, cell.seeds, {}, None, None)), Done)
    assert {each.purpose for each in kernels.KERNELS if each.overloads} <= ahead, team
"""


def test_workers_are_left_nothing_to_compile(python):
    finished = python("-c", _WARMED)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize("team", ["epcaw", "epcaw-plus", "ppo"])
def test_an_episodes_memory_is_freed_without_waiting_for_the_collector(team):
    (cell,) = cells_of([Design(["logistics"], [team], 1, seed=0, overrides={"steps": 70})])
    work = Work("", cell.world, cell.recipe, cell.seeds, {}, None, None)
    perform(work)  # loads the compiled code
    gc.disable()
    tracemalloc.start()
    try:
        assert isinstance(perform(work), Done)
        left, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left < peak / 10
