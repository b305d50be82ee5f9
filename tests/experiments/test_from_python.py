"""`evaluate` with no folder, and with a user's own metrics."""

import tempfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import epcaw_sim
from epcaw_sim import InputError

SCALE = 1


def test_with_no_folder_nothing_is_written_or_drawn_and_the_results_are_the_same(
    evaluate, undrawn, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    asked = {"teams": ["epcaw"], "episodes": 4, "seed": 0, "sequence": 2}
    asked |= {"overrides": {"steps": 60, "team.remember": True}, "metrics": {"frames": len}}
    bare = epcaw_sim.evaluate("tiny", **asked)
    assert not list(tmp_path.iterdir()) and not undrawn
    assert bare.folder is None and bare.report is None
    kept = evaluate(**asked)
    assert (bare.episodes(), str(bare)) == (kept.episodes(), str(kept))
    assert pd.DataFrame(bare.summary).equals(pd.DataFrame(kept.summary))
    with pytest.raises(InputError, match="give one as `out`"):
        epcaw_sim.evaluate("tiny", logs="all", **asked)


def test_a_users_metric_gets_a_column_and_paired_intervals_with_any_number_of_jobs(evaluate):
    metrics = {
        "frames": len,
        "<odd> loss": lambda r: -np.float32(r.summary["brier"]) if r.summary["seed"] % 2 else None,
    }
    evaluation = evaluate(["solo", "gossip"], episodes=8, metrics=metrics, jobs=2)
    rows = pd.read_csv(evaluation.folder / "episodes.csv")
    assert set(rows.frames) == {61}
    assert rows["<odd> loss"].notna().tolist() == [False, True] * 8
    gossip, solo = (-group.brier for _, group in rows[1::2].groupby("team"))
    found = evaluation.summary[-1]
    assert (found["metric"], found["value"]) == ("<odd> loss", pytest.approx(gossip.mean()))
    interval = stats.ttest_rel(gossip, solo).confidence_interval()
    assert (found["gain_low"], found["gain_high"]) == pytest.approx(interval, abs=1e-6)
    assert "<odd> loss |" in str(evaluation) and f"{gossip.mean():.3f} |" in str(evaluation)
    assert "&lt;odd&gt; loss</th>" in evaluation.report.read_text("utf-8")


def test_a_changed_metric_is_not_given_old_rows(evaluate, monkeypatch):
    evaluate(metrics={"mine": lambda replay: SCALE * len(replay)})
    assert evaluate(metrics={"mine": lambda replay: SCALE * len(replay)}).reused == 4
    with pytest.raises(InputError, match="metrics"):
        evaluate(metrics={"mine": lambda replay: SCALE + len(replay)})
    monkeypatch.setitem(globals(), "SCALE", 2)
    with pytest.raises(InputError, match="metrics"):
        evaluate(metrics={"mine": lambda replay: SCALE * len(replay)})


@pytest.mark.parametrize(
    ("metrics", "complaint"),
    [
        *[({name: len}, "already have") for name in ("brier", "part", "plan_skill", "regret")],
        ({"stock.drift": len}, "no dot"),
        ({3: len}, "must be text"),
        ({"mine": 3}, "must be a function"),
        ([len], "dict of functions"),
    ],
)
def test_a_bad_metric_is_refused_before_anything_is_written(evaluate, tmp_path, metrics, complaint):
    with pytest.raises(InputError, match=complaint):
        evaluate(metrics=metrics)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda replay: "3", "gave '3'"),
        (lambda replay: np.ones(2), "gave array"),
        (lambda replay: np.inf, "gave inf"),
        (lambda replay: replay.summary["nothing"], "raised KeyError"),
    ],
)
def test_a_metric_that_gives_no_number_ends_the_run_and_blames_no_team(
    evaluate, function, complaint
):
    with pytest.raises(InputError, match=f"On seed 0, the metric 'mine' {complaint}"):
        evaluate(metrics={"mine": function})
