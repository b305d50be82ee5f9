"""The benchmarks' arithmetic and rows, and that their subjects still run. Nothing here is timed."""

import json

import numpy as np
import pytest

from benchmarks import rounds, subjects
from benchmarks.rows import mean_of, report
from docs.figures.sources.speed import speed_targets, times
from epcaw_sim.experiments.statistics import Estimate


def test_a_ratio_is_that_of_the_two_times_which_are_printed_beside_it():
    slow = rounds.Timing(np.array([8.0, 12.0, 100.0]), np.array([2, 2, 2]))
    quick = rounds.Timing(np.array([4.0, 2.0, 2.0]), np.array([4, 2, 2]))
    assert (slow.mean, quick.mean) == (20, 1)
    assert times(slow.over(quick)) == "20.0× (4.40 to 41.2)"  # the rounds' own are 4, 6 and 50


def test_the_interval_of_a_mean_is_students():
    margin = 4.303 / np.sqrt(3)  # from a table of t, for two degrees of freedom
    assert mean_of([1, 2, 3]) == pytest.approx((2, 2 - margin, 2 + margin), abs=1e-3)


def test_a_table_is_printed_rounded_and_saved_exactly(capsys, tmp_path):
    rows = {"a": {"calls": 7}, "b": {"calls": 1200, "ratio": Estimate(1.23456, 1.0, 2.0)}}
    report([("mine", rows)], tmp_path / "tables.json")
    assert capsys.readouterr().out.splitlines() == [
        "| mine | calls | ratio |",
        "| --- | --- | --- |",
        "| a | 7 |  |",
        "| b | 1,200 | 1.23 (1.00 to 2.00) |",
        "",
    ]
    saved = json.loads((tmp_path / "tables.json").read_text())
    assert saved["mine"]["b"] == {"calls": 1200, "ratio": {"value": 1.23456, "low": 1, "high": 2}}


def test_a_target_is_met_by_more_speed_or_less_time_and_a_close_result_says_so():
    def near(ratio):
        return Estimate(ratio, 0.9 * ratio, 1.1 * ratio)

    ours = {"rware": near(31), "pogema": near(4), "jumanji": near(4.9)}
    worlds = {"PettingZoo": ours, "`vector_env`": ours}
    teams = {
        "`plans` control in `vector_env`, 16 robots": {"over_released": near(0.49)},
        "`epcaw`, 16 robots": {"over_released": near(0.7)},
        "`epcaw`, 80 robots": {"over_released": near(0.4)},
    }
    cold = {"`epcaw run`": {"over_released": near(0.3)}}
    table = speed_targets({"robots_16": worlds, "robots_64": worlds}, teams, cold)
    assert [row[-1] for row in table.rows] == [
        *("Met, but within the noise", "Met", "Not met", "Not met, but within the noise", "Met"),
        *("Met, but within the noise", "Not met", "Not met", "Met"),
    ]


def test_every_subject_has_every_round(tmp_path):
    timed = {
        "batch": rounds.Subject("epcaw_vector", {"robots": 2, "worlds": 3, "items": 8}),
        "team": rounds.Subject("epcaw_episodes", {"robots": 2, "steps": 7}),
    }
    batch, team = rounds.measure(timed, 4, 0, tmp_path).values()
    assert (batch.steps.tolist(), team.steps.tolist()) == ([3] * 4, [7] * 4)


@pytest.mark.parametrize(
    ("name", "arguments", "steps"),
    [("epcaw_parallel", (2,), 1), ("epcaw_reset", (2,), 1), ("epcaw_plans", (2, 3), 3 * 256)],
)
def test_a_subject_counts_the_steps_of_one_world(name, arguments, steps):
    assert getattr(subjects, name)(*arguments)() == steps
