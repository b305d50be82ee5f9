"""Several teams as the training runs of one method."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from epcaw_sim import InputError
from epcaw_sim.experiments.statistics import Sample, over_runs
from tests.experiments.folders import contents

OPEN = (-np.inf, np.inf)
RUNS = ["solo", "no-repair", "random", "oracle"]


def replicates(scores):
    """Of the mean of each run, from (runs, episodes)."""
    units = np.arange(np.shape(scores)[1])
    return np.array([Sample(units, {"x": run[:, None]}).mean("x") for run in np.array(scores)])


def steady(values):
    """Runs that score the same in every episode."""
    return replicates(np.repeat(np.array(values)[:, None], 5, axis=1))


@pytest.mark.parametrize("runs", [2, 3, 4, 7, 12])
def test_with_steady_episodes_a_gain_is_that_of_yuens_test(runs):
    chance = np.random.default_rng(runs)
    ours, theirs = chance.standard_t(2, runs), chance.normal(size=runs + 1)
    assert over_runs(steady(ours), None, OPEN).value == pytest.approx(stats.trim_mean(ours, 0.25))
    expected = stats.ttest_ind(ours, theirs, equal_var=False, trim=0.25).confidence_interval()
    assert over_runs(steady(ours), steady(theirs), OPEN)[1:] == pytest.approx(expected)


def test_with_one_run_each_a_gain_has_the_paired_t_interval():
    ours, theirs = np.random.default_rng(0).random((2, 1, 9))
    expected = stats.ttest_rel(ours[0], theirs[0]).confidence_interval()
    assert over_runs(replicates(ours), replicates(theirs), OPEN)[1:] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("runs", "between", "shared"), [(3, 1, 1), (4, 1, 0), (8, 1, 0), (5, 0, 3)]
)
def test_the_interval_covers_the_truth_whether_runs_or_seeds_vary(runs, between, shared):
    chance, covered = np.random.default_rng(0), []
    for _ in range(600):
        scores = between * chance.normal(size=(runs, 1)) + shared * chance.normal(size=20)
        found = over_runs(replicates(scores + chance.normal(size=(runs, 20))), None, OPEN)
        covered.append(found.low < 0 < found.high)
    assert 0.91 < np.mean(covered) < 0.99


def successes(evaluation, team, **where):
    rows = [row for row in evaluation.episodes() if (where | {"team": team}).items() <= row.items()]
    return np.mean([row["success"] for row in rows])


def test_a_methods_figure_is_the_interquartile_mean_of_its_runs(evaluate, undrawn):
    teams, drifts = {"first": "gossip", "mine": RUNS}, [0, 30]
    done = evaluate(teams, overrides={"steps": 120}, vary={"stock.drift": drifts}, episodes=5)
    names = ["first", *(f"mine/{number}" for number in range(1, 5))]
    each = np.array([[successes(done, n, **{"stock.drift": d}) for n in names] for d in drifts])
    rows = [row for row in done.runs if (row["method"], row["metric"]) == ("mine", "success")]
    assert rows[-1]["setting"] == "mean over settings"
    for row, (first, *runs) in zip(rows, [*each, each.mean(axis=0)], strict=True):
        middle = stats.trim_mean(runs, 0.25)
        assert abs(middle - np.mean(runs)) > 0.01
        found = [row[key] for key in ("runs", "value", "gain", "lowest", "highest")]
        assert found == pytest.approx([4, middle, middle - first, min(runs), max(runs)])
        assert f"{100 * middle:.1f} [{100 * row['low']:.1f}, " in str(done)
    assert [point["value"] for point in undrawn["runs"].rows()][1::2] == pytest.approx(
        [100 * row["value"] for row in rows]
    )
    assert "mine (reference)" in str(done)  # one of its runs sees the truth


def test_the_command_takes_runs_and_report_makes_their_tables_again(epcaw, undrawn):
    words = ["eval", "tiny", "--set", "steps=80", "--episodes", 3, "--jobs", 1, "--out", "out"]
    words += ["--teams", "mine=solo+gossip,other=solo", "--vary", "mine:team.repair=true,false"]
    code, out, _ = epcaw(*words)
    assert code == 0 and "Over training runs" in out and "mine/2 (repair=false)" in out
    with Path("out/runs.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["metric"] == "success"]
    expected = [("mine (repair=true)", "2"), ("mine (repair=false)", "2"), ("other", "1")]
    assert [(row["method"], row["runs"]) for row in rows] == expected
    before = contents(Path("out"))
    assert b"Over training runs" in before[Path("out/report.html")]
    Path("out/runs.csv").unlink()
    assert epcaw("report", "out")[:2] == (0, out)
    assert contents(Path("out")) == before


def test_without_runs_there_is_no_table_of_them(evaluate):
    done = evaluate(["one=solo"])
    assert not done.runs and "runs" not in str(done) and not (done.folder / "runs.csv").exists()
    assert done.summary[0]["team"] == "one"


def test_a_file_whose_name_looks_like_runs_is_that_file(evaluate, tmp_path):
    (path := tmp_path / "lr=1+2.toml").write_text('extends = "solo"')
    assert evaluate([str(path)]).summary[0]["team"] == "lr=1+2"


@pytest.mark.parametrize(
    ("teams", "complaint"),
    [
        (["mine=solo+"], "should be NAME=A\\+B"),
        (["=solo+gossip"], "should be NAME=A\\+B"),
        (["mine=solo+solo"], "given twice"),
        (["solo", "solo=gossip+random"], "of a team and of a method"),
        ([["solo", "gossip"]], "a name and its runs"),
        ({"mine": []}, "a name and its runs"),
    ],
)
def test_bad_runs_are_refused(evaluate, teams, complaint):
    with pytest.raises(InputError, match=complaint):
        evaluate(teams)
