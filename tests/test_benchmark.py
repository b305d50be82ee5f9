"""The speed benchmark's arithmetic, and that its subjects still run. Nothing here is timed."""

import importlib
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module


def test_a_ratio_is_that_of_the_two_times_which_are_printed_beside_it(benchmark_module):
    rounds = benchmark_module("rounds")
    slow = rounds.Timing(np.array([8.0, 12.0, 100.0]), np.array([2, 2, 2]))
    quick = rounds.Timing(np.array([4.0, 2.0, 2.0]), np.array([4, 2, 2]))
    assert (slow.mean, quick.mean) == (20, 1)
    assert slow.over(quick) == "20.0× (4.40 to 41.2)"  # the rounds' own are 4, 6 and 50


def test_every_subject_has_every_round(benchmark_module, tmp_path):
    rounds = benchmark_module("rounds")
    subjects = {
        "batch": rounds.Subject("epcaw_vector", {"robots": 2, "worlds": 3, "items": 8}),
        "team": rounds.Subject("epcaw_episodes", {"robots": 2, "steps": 7}),
    }
    batch, team = rounds.measure(subjects, 4, 0, tmp_path).values()
    assert (batch.steps.tolist(), team.steps.tolist()) == ([3] * 4, [7] * 4)


@pytest.mark.parametrize(
    ("name", "arguments", "steps"),
    [("epcaw_parallel", (2,), 1), ("epcaw_reset", (2,), 1), ("epcaw_plans", (2, 3), 3 * 256)],
)
def test_a_subject_counts_the_steps_of_one_world(benchmark_module, name, arguments, steps):
    assert getattr(benchmark_module("subjects"), name)(*arguments)() == steps
