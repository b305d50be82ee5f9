import re
import shlex

import numpy as np
import pytest
from scipy import stats

from tests.bench.conftest import MINI, rows_of, scores_in

MINE, GUESSER = "tests.bench.players:Wrapped", "tests.bench.players:Guesser"
TASKS = [task.name for task in MINI.tasks]


def columns(folder, team, name):
    """(tasks, seeds)"""
    rows = [row for row in rows_of(folder / "episodes.csv") if row["team"] == team]
    return np.array([[float(r[name] or 0) for r in rows if r["scenario"] == t] for t in TASKS])


def jackknifed(figure):
    seeds = np.arange(MINI.episodes)
    left_out = [figure(np.delete(seeds, seed)) for seed in seeds]
    margin = stats.t.ppf(0.975, len(seeds) - 1) * np.sqrt((len(seeds) - 1) * np.var(left_out))
    return figure(seeds), figure(seeds) - margin, min(100, figure(seeds) + margin)


def test_the_scores_follow_from_the_episodes_as_the_manual_says(bench):
    done = bench("solo,gossip")
    assert done.code == 0
    solo, ours = (columns(done.folder, team, "success") for team in ("solo", "gossip"))

    def task_scores(seeds):
        floor = solo[:, seeds].mean(axis=1)
        return 100 * (ours[:, seeds].mean(axis=1) - floor) / (1 - floor)

    def own_gaps(team, seeds):
        counts = columns(done.folder, team, "fixed_questions")[:, seeds]
        gaps = columns(done.folder, team, "fixed_own_gap")[:, seeds]
        return (counts * gaps).sum(axis=1) / counts.sum(axis=1)

    expected = {
        "plain": jackknifed(lambda seeds: task_scores(seeds)[0]),
        "overall": jackknifed(lambda seeds: task_scores(seeds).mean()),
        "calibration": jackknifed(
            lambda seeds: 100 * np.mean(1 - own_gaps("gossip", seeds) / own_gaps("solo", seeds))
        ),
    }
    for task, figures in expected.items():
        assert done.scores["gossip", task][:3] == pytest.approx(figures)
    assert done.scores["gossip", "bits"][0] == pytest.approx(
        columns(done.folder, "gossip", "bits").mean()
    )
    assert done.scores["solo", "overall"] == (0, 0, 0, "")


def test_a_strangers_team_stands_beside_the_shipped_ones_on_equal_terms(bench):
    done = bench(MINE)
    assert {team for team, _ in done.scores} == {"mine", *MINI.teams}
    assert {row["team"] for row in rows_of(done.folder / "episodes.csv")} == {"mine"}
    for task in (*TASKS, "overall", "bits"):
        assert done.scores["mine", task] == done.scores["epcaw", task]
    assert done.scores["mine", "calibration"][3] == "not stated"
    assert re.search(r"\| → mine +\| its robots' views +\| its own, if any", done.out)
    assert "can pool their evidence without sending a bit" in done.out
    assert "any others of a full run of mini-v1" in (done.folder / "report.html").read_text()


def test_the_report_has_a_played_teams_paired_lead_over_every_other(bench):
    done = bench("solo,random")
    solo, ours = (columns(done.folder, team, "success") for team in ("solo", "random"))

    def lead(seeds):
        floor = solo[:, seeds].mean(axis=1)
        return 100 * np.mean((ours[:, seeds].mean(axis=1) - floor) / (1 - floor))

    page = (done.folder / "report.html").read_text(encoding="utf-8")
    table = re.sub("<.*?>", "", page.partition("Leads in overall")[2].partition("</table>")[0])
    value, low, high = jackknifed(lead)
    assert f"{value:+.1f} [{low:.1f}, {high:.1f}]" in table and "epcaw" in table
    assert high < 0 and not re.search(r"solo.*inconclusive", table)


def test_a_team_that_takes_a_shipped_name_replaces_neither_its_row_nor_the_floor(bench):
    scores = bench(MINE, "--set", "team.name=solo", "--set", "team.team=random").scores
    assert scores["solo (shipped)", "overall"][0] == 0
    assert scores["solo", "overall"][0] < 0


def test_a_team_that_sees_the_truth_is_marked_and_ranked_apart(bench):
    done = bench("tests.bench.players:Peeks")
    assert list(done.scores)[-1][0] == "mine"
    assert done.scores["mine", "overall"][3] == "reference"
    assert re.search(r"mine \(reference\) +\| the truth", done.out)


def test_one_failed_episode_leaves_a_team_with_no_score_until_it_is_played(bench, tmp_path):
    (marker := tmp_path / "marker").touch()
    words = ("tests.experiments.contestants:Raises", "--set", "team.on=1003")
    words += ("--set", f"team.marker={marker}")
    done = bench(*words)
    assert done.code == 1
    assert np.isnan(done.scores["troubled", "overall"][0])
    assert [done.scores["troubled", task][3] for task in TASKS] == ["unfinished", ""]
    assert bench(*words).scores["troubled", "overall"] == (0, 0, 0, "")


def test_calibration_is_never_above_0_with_a_brier_score_no_better_than_the_floors(bench):
    done = bench(f"solo,{GUESSER}", "--set", f"{GUESSER}:team.sharpness=20")
    briers = [columns(done.folder, team, "fixed_brier").mean() for team in ("solo", "Guesser")]
    assert briers[1] > briers[0]
    assert done.scores["Guesser", "calibration"][2] <= 0


def test_a_method_is_scored_over_its_runs(bench):
    scores = bench("both=epcaw+random").scores
    runs = [scores[team, "overall"] for team in ("epcaw", "random")]
    value, low, high, _ = scores["both", "overall"]
    assert value == pytest.approx(np.mean([run[0] for run in runs]))
    assert value - low > max(run[0] - run[1] for run in runs) and high <= 100


def test_a_quick_run_is_marked_and_scores_the_shipped_teams_on_its_own_seeds(bench):
    done = bench(MINE, "--quick")
    assert len(rows_of(done.folder / "episodes.csv")) == 5 * len(TASKS)
    assert done.scores["mine", "overall"] == done.scores["epcaw", "overall"]
    assert done.scores["mine", "overall"][3] == "quick run" and "don't publish it" in done.out


def test_the_folder_is_named_by_default_and_its_command_and_report_repeat_it(
    bench, command, tmp_path
):
    keys = ("--set", "observation.radius=2")
    first = command("bench", "mini-v1", "--teams", "solo", "--quick", "--jobs", 1, *keys)
    folder = tmp_path / "mini-v1-solo-quick"
    assert "played here set observation.radius=2" in first.out
    scores, page = (folder / "scores.csv").read_text(), (folder / "report.html").read_text()
    (folder / "scores.csv").unlink()
    assert command("report", folder).out == first.out
    assert (folder / "scores.csv").read_text() == scores
    again = command(*shlex.split(re.search("<pre>epcaw (.*)</pre>", page)[1]), "--jobs", 1)
    assert again.out == first.out and "10 episodes are already" in again.err


def test_one_job_two_and_a_cluster_give_the_same_files(bench, cluster):
    ways = {"one": ("--jobs", 1), "two": ("--jobs", 2), "many": ("--cluster", cluster)}
    folders = [bench("epcaw", *words, out=name).folder for name, words in ways.items()]
    for name in ("scores.csv", "episodes.csv", "logs/lossy-epcaw-1005.jsonl.gz"):
        assert len({(folder / name).read_bytes() for folder in folders}) == 1
    assert ("epcaw (shipped)", "overall") not in scores_in(folders[0])


def test_with_no_team_the_shipped_scores_are_shown_and_nothing_is_written(bench, command, tmp_path):
    done = command("bench", "mini-v1")
    assert done.code == 0 and re.search(r"\| solo +\| +0\.0 \[0\.0, 0\.0\]", done.out)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "Name a suite"),
        ("team-v1 --teams solo", "teams-v1"),
        ("teams-v1 --out x", "--teams"),
        ("teams-v1 --teams solo --set orders.deadline=9", "worlds are fixed"),
        ("teams-v1 --teams solo --set radio.budget=999", "worlds are fixed"),
        ("teams-v1 --teams solo --set observation={radius=2}", "worlds are fixed"),
        ("teams-v1 --teams epcaw --set team.remember=true", "Only `epcaw eval`"),
        ("teams-v1 --teams sollo", "solo"),
        ("teams-v1 --verify x", "--verify takes"),
        ("--verify nowhere", "not a folder of results"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    command, tmp_path, monkeypatch, words, complaint
):
    monkeypatch.chdir(tmp_path)
    done = command("bench", *words.split())
    assert done.code == 2 and complaint in done.err
    assert not list(tmp_path.iterdir())


def test_a_users_file_cannot_stand_in_for_a_tasks_scenario(bench, tmp_path):
    for name in ("tiny", "tiny.toml"):
        (tmp_path / name).write_text("[stock]\nrecord_error = 0\n")
    assert bench("solo").scores["solo", "overall"] == (0, 0, 0, "")
