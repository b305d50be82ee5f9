"""Stored results stay useful: they are extended, reported again, and never misread."""

import sys

import pandas as pd
import pytest
from contestants import Counts, Solo, Wanderer
from folders import contents, edit, restore
from scipy import stats

from epcaw_sim import InputError, __version__

HARD = {"stock.drift": 8, "orders.deadline": 1.5}
FIRST_ROW = "WHERE rowid = 1;"


def test_more_episodes_extend_a_folder_and_the_run_says_how_many_it_reused(evaluate, capsys):
    assert evaluate([Counts], episodes=2, sequence=2).reused == 0
    Counts.seen.clear()
    extended = evaluate([Counts], episodes=6, sequence=2, progress=True)
    assert (extended.reused, len(Counts.seen)) == (2, 4)
    assert "2 episodes are already in" in capsys.readouterr().err
    whole = evaluate([Counts], "whole", episodes=6, sequence=2)
    assert extended.episodes() == whole.episodes()
    assert {row["version"] for row in extended.episodes()} == {__version__}


@pytest.mark.parametrize("base", [Solo, Wanderer])
@pytest.mark.parametrize("is_method", [False, True])
def test_a_team_with_a_new_fingerprint_is_not_given_old_rows(evaluate, base, is_method):
    weights = [b"old"]

    def read(self):
        return weights[0]

    class Learner(base):
        fingerprint = read if is_method else property(read)

    evaluate([Learner], episodes=1)
    assert evaluate([Learner], episodes=1).reused == 1
    weights[0] = b"new"
    with pytest.raises(InputError, match="fingerprint behind"):
        evaluate([Learner], episodes=1)


def test_rows_of_different_versions_are_never_pooled(evaluate, epcaw):
    folder = evaluate().folder
    edit(folder, f"UPDATE episodes SET summary = json_set(summary, '$.version', '9.9') {FIRST_ROW}")
    with pytest.raises(InputError, match=r"(?s)9\.9.*never pooled.*epcaw report"):
        evaluate(episodes=6)
    code, _, err = epcaw("report", folder)
    assert code == 2 and "never pooled" in err


def test_a_report_is_rewritten_with_no_team_or_scenario_at_hand(
    evaluate, epcaw, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "gone.py").write_text("from contestants import Raises")
    (tmp_path / "site.toml").write_text('extends = "tiny"')
    first = evaluate(
        {"mine": "gone:Raises", "seer": "oracle"},
        scenarios=tmp_path / "site.toml",
        sequence=2,
        overrides={"mine:team.on": 3},
        vary={"stock.products": [("a", "b"), 3]},
        metrics={"frames": len},
    )
    before = contents(first.folder)
    for path in (*before, tmp_path / "gone.py", tmp_path / "site.toml"):
        if path.suffix != ".sqlite":
            path.unlink()
    del sys.modules["gone"]
    code, out, _ = epcaw("report", first.folder)
    assert (code, out) == (0, f"{first}\n")
    assert contents(first.folder) == before
    assert "4 of 16 episodes are missing" in out and "| 2 to 3 " in out
    assert "out of ideas" in first.report.read_text("utf-8")


@pytest.mark.parametrize("text", [None, "", "A month of work. " * 20])
def test_a_folder_that_is_not_results_is_refused_and_nothing_is_made(epcaw, tmp_path, text):
    if text is not None:
        (tmp_path / "results.sqlite").write_text(text)
    before = contents(tmp_path)
    for folder in (".", "nowhere", "results.sqlite"):
        code, _, err = epcaw("report", folder)
        assert code == 2 and err.count("\n") == 1
    assert contents(tmp_path) == before and not (tmp_path / "nowhere").exists()


@pytest.mark.parametrize(("name", "version"), [("results-v1", "0.1.0"), ("results-v2", "0.2.0")])
def test_every_version_of_the_results_can_be_reported(epcaw, undrawn, tmp_path, name, version):
    restore(tmp_path, name)
    assert epcaw("report", ".")[0] == 0
    (row,) = pd.read_csv("episodes.csv").to_dict("records")
    assert (row["team"], row["seed"], row["version"]) == ("solo", 7, version)


def test_the_first_releases_folder_of_named_teams_is_read_as_it_labelled_it(
    epcaw, undrawn, tmp_path
):
    restore(tmp_path, "results-v1-python")
    page = "<p>A traceback</p><footer>epcaw-sim 0.1.0, simulator</footer>"
    (tmp_path / "report.html").write_text(page)
    assert "all on (reference)" in epcaw("report", ".")[1] == epcaw("report", ".")[1]
    assert pd.read_csv("episodes.csv", dtype=str).iloc[:, :5].fillna("").to_dict("list") == {
        "scenario": ["site on hill"] * 5,
        "team": ["ours (patience=9)"] * 2 + ["all on", "theirs", "made"],
        "stock.products": ['["nut on bolt","a, b"]'] * 5,
        "ours (patience=9):team.patience": ["0", "0.25", "", "", ""],
        "theirs:team.patience": ["", "", "", "0.5", ""],
    }
    assert (tmp_path / "report-0.1.0.html").read_text() == page


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("PRAGMA user_version = 3", "newer epcaw-sim"),
        ("PRAGMA application_id = 5", "not epcaw-sim's results"),
        ("", r"(?s)0\.1\.0.*epcaw report"),
    ],
)
def test_a_store_that_this_version_cannot_resume_is_refused(evaluate, tmp_path, script, complaint):
    restore(tmp_path, "results-v1", script)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=complaint):
        evaluate(out=".")
    assert contents(tmp_path) == before


def test_an_old_store_with_no_episodes_is_taken_over(evaluate, epcaw, tmp_path):
    restore(tmp_path, "results-v1", "DELETE FROM episodes")
    assert "0 of 1" in epcaw("report", ".")[1]
    printed = str(evaluate(out="."))
    assert epcaw("report", ".")[1] == f"{printed}\n"


def test_a_field_that_rows_lack_is_not_available_and_never_zero(evaluate, epcaw):
    evaluation = evaluate(["epcaw"], overrides=HARD, sequence=2)
    kept = ("scenario", "team", "belief_source", "seed", "orders", "success", "version")
    fields = ", ".join(f"'{name}', json_extract(summary, '$.{name}')" for name in kept)
    edit(
        evaluation.folder, f"UPDATE episodes SET details = '{{}}', summary = json_object({fields})"
    )
    code, out, _ = epcaw("report", "out")
    assert code == 0 and out.splitlines()[4].count("n/a") == 3
    assert pd.read_csv("out/summary.csv").dropna(subset="value").metric.tolist() == ["success"]


@pytest.mark.parametrize(
    "damage",
    [
        "summary = substr(summary, 1, 50)",
        "summary = '[]'",
        "summary = '{}'",
        "summary = CAST(x'ff00fe' AS TEXT)",
        "summary = json_set(summary, '$.success', 'much')",
        "summary = json_set(summary, '$.brier', json('[1]'))",
        "details = '{\"curve\": 3}'",
        "details = x'00ff'",
    ],
)
def test_a_damaged_row_is_reported_as_missing_and_is_played_again(evaluate, epcaw, damage):
    first = evaluate([Counts], sequence=2)
    rows = first.episodes()
    edit(first.folder, f"UPDATE episodes SET {damage} WHERE seed = 3")
    assert "| 2 to 3 " in epcaw("report", "out")[1]
    again = evaluate([Counts], sequence=2)
    assert (again.reused, again.episodes()) == (2, rows)


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE experiment SET manifest = '{'",
        "UPDATE experiment SET manifest = json_remove(manifest, '$.cells[0].team')",
        "UPDATE experiment SET manifest = json_set(manifest, '$.cells[0].seeds[2]', 0)",
        "DELETE FROM experiment",
        "DROP TABLE episodes",
        f"UPDATE episodes SET summary = json_set(summary, '$.brier', 'low') {FIRST_ROW}",
        f"UPDATE episodes SET details = json_remove(details, '$.curve.count[0]') {FIRST_ROW}",
    ],
)
def test_a_damaged_store_gives_one_message(evaluate, epcaw, script):
    edit(evaluate().folder, script)
    code, _, err = epcaw("report", "out")
    assert code == 2 and err.count("\n") == 1 and "results.sqlite" in err
    with pytest.raises(InputError, match=r"results\.sqlite"):
        evaluate()


def test_an_episode_with_no_order_due_is_left_out_of_success(evaluate, undrawn):
    keys = {"steps": 90, "orders.rate": 0.05, "orders.deadline": 1, "stock.record_error": 0.6}
    evaluation = evaluate(["random", "solo"], episodes=12, overrides=keys, logs="worst")
    rows = pd.DataFrame(evaluation.episodes())
    assert set(rows.query("orders == 0").success) == {0}
    random, solo = (group for _, group in rows.query("orders > 0").groupby("team"))
    assert solo.success.nunique() > 1
    found = next(r for r in evaluation.summary if (r["team"], r["metric"]) == ("solo", "success"))
    assert found["value"] == pytest.approx(solo.success.mean())
    low, _ = stats.ttest_rel(solo.success, random.success).confidence_interval()
    assert found["gain_low"] == pytest.approx(low)
    assert [*undrawn["success"].rows()][1]["value"] == pytest.approx(100 * solo.success.mean())
    (log,) = (evaluation.folder / "logs").glob("*solo*")
    assert f"-{solo.seed[solo.success.idxmin()]}." in log.name


def test_success_is_not_available_if_no_order_fell_due(evaluate, undrawn):
    evaluation = evaluate(["solo", "epcaw"], overrides={"steps": 5}, logs="worst")
    assert [cell.strip() for cell in str(evaluation).splitlines()[5].split("|")[4:6]] == ["n/a"] * 2
    assert "No order fell due in 8 of these episodes" in str(evaluation)
    assert not {"success", "gain", "bits"} & set(undrawn)
    assert not (evaluation.folder / "logs").exists()


def test_a_team_that_met_a_cap_is_marked_in_every_table(evaluate, epcaw, undrawn):
    evaluation = evaluate({"frugal": "epcaw", "free": "solo"})
    cap = "json_set(summary, '$.capped_calls', 2)"
    edit(evaluation.folder, f"UPDATE episodes SET summary = {cap} {FIRST_ROW}")
    out, page = epcaw("report", "out")[1], evaluation.report.read_text("utf-8")
    assert out.count("| frugal") == out.count("| frugal (capped)") > 2
    assert page.count('"text">frugal') == page.count('"text">frugal (capped)') > 2
    assert undrawn["success"].names == ["frugal (capped)", "free"]
    capped = pd.read_csv("out/summary.csv").groupby("team").capped_episodes.min()
    assert capped.to_dict() == {"frugal": 1, "free": 0}
