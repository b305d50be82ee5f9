import csv
import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from contestants import Counts, Wanderer
from scipy import stats

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.experiments import running
from epcaw_sim.experiments.cells import value_text
from epcaw_sim.files.settings import parse_assignments
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.episode import play

SHORT = ("tiny", "--set", "steps=60")
HARD = {"stock.drift": 8, "orders.deadline": 1.5}


def played(team, seed, **overrides):
    simulation = Simulation(load_scenario("tiny", {"steps": 60} | overrides))
    simulation.reset(seed)
    list(play(simulation, team))
    return simulation.summary(team.name)


def replayed(epcaw, log):
    return json.loads(epcaw("replay", log, "--verify", "--json")[1])


@pytest.fixture
def seeds_played(monkeypatch):
    seeds, perform = [], running.perform
    monkeypatch.setattr(running, "perform", lambda work: seeds.extend(work.seeds) or perform(work))
    return seeds


def test_each_row_is_what_run_prints_for_that_seed(epcaw, undrawn):
    code, out, err = epcaw(
        "eval",
        *SHORT,
        "--teams",
        "solo,epcaw",
        "--episodes",
        2,
        "--seed",
        5,
        "--out",
        "o",
        "--jobs",
        1,
    )
    assert code == 0
    assert "baseline" in out and "4 of 4" in err and "4 of 4" not in out
    rows = pd.read_csv("o/episodes.csv").to_dict("records")
    assert [(row["team"], row["seed"]) for row in rows] == [
        ("solo", 5),
        ("solo", 6),
        ("epcaw", 5),
        ("epcaw", 6),
    ]
    for row in rows:
        printed = epcaw("run", *SHORT, "--team", row["team"], "--seed", row["seed"], "--json")[1]
        assert {
            key: None if pd.isna(value) else value for key, value in row.items()
        } == pytest.approx(json.loads(printed))


def test_seeds_start_at_1000_unless_told(epcaw, undrawn):
    epcaw(
        "eval",
        "tiny",
        "--set",
        "steps=1",
        "--teams",
        "random",
        "--episodes",
        1,
        "--out",
        "o",
        "--jobs",
        1,
    )
    assert pd.read_csv("o/episodes.csv").seed.tolist() == [1000]


def test_the_summary_can_be_worked_out_from_the_rows(evaluate):
    evaluation = evaluate(["random", "solo"], episodes=8, overrides=HARD)
    rows = pd.read_csv(evaluation.folder / "episodes.csv").groupby("team")
    solo, random = rows.get_group("solo"), rows.get_group("random")
    summary = pd.read_csv(evaluation.folder / "summary.csv").set_index(["team", "metric"])
    success = summary.loc["solo", "success"]
    interval = stats.ttest_rel(solo.success, random.success).confidence_interval()
    assert (success.value, success.baseline) == (pytest.approx(solo.success.mean()), "random")
    assert (success.gain_low, success.gain_high) == pytest.approx(interval)
    assert f"[{100 * interval.low:.1f}, {100 * interval.high:.1f}]" in str(evaluation)
    failures = solo.filter(regex="^failed_").sum().sum() / solo.orders.sum()
    assert summary.loc["solo", "failures_per_order"].value == pytest.approx(failures)


def test_varied_keys_reach_the_scenario_and_the_team_and_become_columns(evaluate):
    vary = {"stock.drift": [0, 8], "team.council.size": [1, 2]}
    rows = evaluate(["epcaw"], episodes=1, vary=vary).episodes()
    assert [(row["stock.drift"], row["team.council.size"]) for row in rows] == [
        (0, 1),
        (0, 2),
        (8, 1),
        (8, 2),
    ]
    for row in rows:
        team = epcaw_sim.make_team("epcaw", {"council.size": row.pop("team.council.size")})
        assert row == played(team, 0, **{"stock.drift": row.pop("stock.drift")})


def test_a_key_with_a_teams_name_goes_to_that_team_alone(evaluate):
    overrides = {"solo:team.gossip": False, "team.gossip": True}
    vary = {"epcaw:team.refine.witness": [True, False]}
    rows = evaluate(
        ["solo", "epcaw", "central"], episodes=1, overrides=overrides, vary=vary
    ).episodes()
    found = [(row["team"], row["epcaw:team.refine.witness"], row["bits"] > 0) for row in rows]
    assert found == [
        ("solo", None, False),
        ("epcaw", True, True),
        ("epcaw", False, True),
        ("central", None, True),
    ]


def test_cells_that_are_the_same_under_two_names_are_played_once(evaluate, seeds_played, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "solo"\ndescription = "The same."')
    rows = evaluate(["solo", tmp_path / "mine.toml"], episodes=3).episodes()
    assert seeds_played == [0, 1, 2]
    assert [row["team"] for row in rows] == ["solo"] * 3 + ["mine"] * 3


def test_two_teams_of_one_name_are_told_apart(evaluate, tmp_path):
    (tmp_path / "solo.toml").write_text("gossip = true")
    rows = evaluate(["solo", tmp_path / "solo.toml"], episodes=1).episodes()
    assert [(row["team"], row["bits"] > 0) for row in rows] == [
        ("solo", False),
        (str(tmp_path / "solo.toml"), True),
    ]


@pytest.mark.parametrize(
    "team", ["contestants:Counts", "contestants:already_made", Counts, Counts()]
)
def test_every_episode_has_a_fresh_team(evaluate, team):
    Counts.seen.clear()
    evaluate([team])
    assert Counts.seen == [1, 1, 1, 1]


def test_a_sequence_is_played_by_one_team(evaluate):
    Counts.seen.clear()
    rows = evaluate([Counts], episodes=6, sequence=3).episodes()
    assert Counts.seen == [row["position"] for row in rows] == [1, 2, 3, 1, 2, 3]
    assert [row["sequence"] for row in rows] == [1, 1, 1, 2, 2, 2]


def test_kept_memory_carries_over_and_is_saved_and_wiped_memory_does_not(evaluate):
    world = {"steps": 200, "stock.drift": 8}
    evaluation = evaluate(
        ["epcaw"], episodes=2, sequence=2, overrides=world, vary={"team.remember": [False, True]}
    )
    wiped, kept = (row["brier"] for row in evaluation.episodes() if row["seed"] == 1)
    veteran = epcaw_sim.make_team("epcaw", {"remember": True})
    played(veteran, 0, **world)
    assert kept == played(veteran, 1, **world)["brier"]
    assert kept != wiped == played(epcaw_sim.make_team("epcaw"), 1, **world)["brier"]
    (memory,) = (evaluation.folder / "memory").iterdir()
    heir = evaluate(
        ["epcaw"], "next", episodes=1, seed=2, overrides=world | {"team.memory": memory}
    )
    assert heir.episodes()[0]["brier"] == played(veteran, 2, **world)["brier"]
    with pytest.raises(InputError, match="another map"):
        evaluate(["epcaw"], "other", "red-item", overrides={"team.memory": memory})


def test_every_team_is_told_of_with_what_it_had(evaluate):
    text = str(evaluate(["gossip", "oracle", "contestants:Doubter", Counts], episodes=1))
    rows = [re.split(r" *\| *", line)[1:-1] for line in text.splitlines()]
    assert ["gossip", "built-in", "used", "its robots' own beliefs", "built-in"] in rows
    assert ["oracle (reference)", "built-in", "unused", "the truth", "stated"] in rows
    assert ["Doubter", "none", "unused", "each robot's observation", "stated"] in rows
    assert ["counts", "its own, if any", "unused", "its robots' views", "not stated"] in rows


def test_logs_are_kept_only_on_request_and_can_be_added_later(evaluate, epcaw):
    folder = evaluate().folder
    assert not (folder / "logs").exists()
    rows = evaluate(logs="all").episodes()
    assert [replayed(epcaw, log) for log in sorted((folder / "logs").iterdir())] == rows


@pytest.mark.parametrize("remember", [False, True])
def test_the_worst_log_is_of_the_episode_with_least_success(evaluate, epcaw, remember):
    overrides = HARD | {"team.remember": remember}
    evaluation = evaluate(["epcaw"], episodes=6, sequence=6, logs="worst", overrides=overrides)
    (log,) = (evaluation.folder / "logs").iterdir()
    rows = evaluation.episodes()
    worst = min(rows, key=lambda row: row["success"])
    assert worst["success"] < max(row["success"] for row in rows)
    assert replayed(epcaw, log).items() <= worst.items()


@pytest.mark.parametrize("logs", ["worst", "none"])
def test_only_the_pages_that_the_report_links_to_stay_when_it_is_extended(evaluate, logs):
    given = {"scenarios": "logistics", "seed": 1, "overrides": {"steps": 150}}
    first = evaluate({"mine": "solo"}, **given, episodes=1, logs="worst")
    assert "logs='worst'" in html.unescape(first.report.read_text("utf-8"))
    (outdated,) = (first.folder / "replays").iterdir()
    (own := outdated.with_name("favourite.html")).write_bytes(outdated.read_bytes())
    report = evaluate({"mine": "solo"}, **given, episodes=8, logs=logs).report.read_text("utf-8")
    linked = {first.folder / name for name in re.findall(r'href="(replays/[^#"]+)', report)}
    assert outdated not in linked
    assert set(own.parent.iterdir()) == {own, *linked}


def test_the_command_in_the_report_repeats_the_evaluation(evaluate, epcaw):
    vary = {"stock.products": [["a,b", "c"], 3], "team.council.selection": ["mean", "own"]}
    folder = evaluate(["epcaw"], "two words", episodes=2, sequence=2, vary=vary).folder
    rows = (folder / "episodes.csv").read_bytes()
    command = re.search("<pre>(.*?)</pre>", (folder / "report.html").read_text("utf-8"))[1]
    folder.rename(folder.with_name("first"))
    words = shlex.split(command.replace("&#39;", "'").replace("&#34;", '"'))
    assert epcaw(*words[1:], "--jobs", 1)[0] == 0
    assert (folder / "episodes.csv").read_bytes() == rows


@pytest.mark.parametrize("value", [True, 0.5, "mean", [1, "é"], {"North East": 2.5}])
def test_a_value_is_written_as_set_reads_it(value):
    assert parse_assignments([f"key={value_text(value)}"]) == {"key": value}


def test_arrays_and_ranges_can_be_varied(evaluate):
    vary = {"stock.drift": np.linspace(0, 1, 2), "robots.count": range(1, 3)}
    evaluation = evaluate(episodes=np.int64(2), sequence=np.int64(2), vary=vary)
    assert "--vary stock.drift=0.0,1.0 --vary robots.count=1,2" in evaluation.report.read_text(
        "utf-8"
    )


def test_bare_words_can_be_varied(epcaw, undrawn):
    epcaw(
        "eval",
        *SHORT,
        "--teams",
        "epcaw",
        "--episodes",
        1,
        "--seed",
        0,
        "--out",
        "o",
        "--jobs",
        1,
        "--vary",
        "team.council.selection=mean, own",
    )
    assert pd.read_csv("o/episodes.csv")["team.council.selection"].tolist() == ["mean", "own"]


def test_text_that_a_spreadsheet_would_run_stays_text(evaluate):
    names = ["=1+1", "+a", "-b", "@c", " =d", "\te"]
    folder = evaluate(dict.fromkeys(names, Wanderer) | {"plain": "solo"}, episodes=2).folder
    for name in ("episodes.csv", "summary.csv"):
        with (folder / name).open(newline="") as file:
            rows = list(csv.DictReader(file))
        assert {row["team"] for row in rows} == {"plain", *(f"'{name}" for name in names)}
    assert any(row["gain_low"].startswith("-") for row in rows)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--teams sollo", "Did you mean 'solo'"),
        ("--teams solo,", "neither a file nor"),
        ("--teams solo,solo", "twice"),
        ("--teams nowhere:Team", "No module named"),
        ("--teams contestants:Steers --set control=cells", "needs control"),
        ("--episodes 0", "number of episodes"),
        ("--seed -1", "first seed"),
        ("--jobs 0", "number of jobs"),
        ("--jobs 2 --cluster tcp://127.0.0.1:1", "not both"),
        ("--sequence 3", "multiple of 3"),
        ("--set team.remember=true", "--sequence N"),
        ("--set epcaw:team.gossip=true", "no team is given as 'epcaw'"),
        ("--vary stock.drift", "KEY=V1,V2"),
        ("--vary stock.drfit=1,2", "Did you mean 'stock.drift'"),
        ("--vary stock.drift=1,-2", "stock.drift"),
        ("--vary stock.drift=1,1", "twice"),
        ("--vary stock.drift=1 --vary stock.drift=2", "varied twice"),
        ("--vary steps=5,6", "both set and varied"),
        ("--vary team.council.size=1,0", "council.size"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(epcaw, tmp_path, words, complaint):
    usual = ("--teams", "solo", "--episodes", 2, "--out", "o")
    code, out, err = epcaw("eval", *SHORT, *usual, *words.split())
    assert (code, out) == (2, "")
    assert complaint in err
    assert not list(tmp_path.iterdir())
