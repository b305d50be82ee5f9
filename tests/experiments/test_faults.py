import sys
from functools import partial

import numpy as np
import pytest
from contestants import Counts, Doubter, Wanderer
from folders import contents

from epcaw_sim import InputError
from epcaw_sim.experiments import experiment, report
from epcaw_sim.experiments.store import store_to_fill

SAVE_FIGURES = report._save_figures
COMMAND = ("eval", "tiny", "--set", "steps=60", "--episodes", 4, "--seed", 0, "--out", "out")


@pytest.mark.parametrize("team", ["contestants:Raises", "contestants:Exits"])
def test_a_team_that_raises_is_reported_with_its_seed_and_the_rest_go_on(evaluate, team):
    evaluation = evaluate(["solo", team], overrides={f"{team}:team.on": 2})
    assert [(failure.team, failure.seed) for failure in evaluation.failures] == [("troubled", 2)]
    assert [row["seed"] for row in evaluation.episodes()] == [0, 1, 2, 3, 0, 1, 3]
    gain = next(
        row for row in evaluation.summary if (row["team"], row["metric"]) == ("troubled", "brier")
    )
    assert (gain["episodes"], gain["gain"]) == (3, 0)
    assert "troubled on tiny, seed 2" in evaluation.report.read_text("utf-8")


def test_a_failure_exits_with_1_and_is_tried_again_by_the_next_run(epcaw, undrawn, tmp_path):
    (tmp_path / "once").touch()
    words = ("--teams", "contestants:Raises", "--set", "team.on=1", "--set", "team.marker=once")
    code, out, err = epcaw(*COMMAND, *words, "--jobs", 1)
    assert code == 1 and "troubled" in out
    assert "failed on seed 1: RuntimeError" in err and "contestants.py" in err
    assert "<b>" not in (tmp_path / "out/report.html").read_text("utf-8")
    code, _, err = epcaw(*COMMAND, *words, "--jobs", 1)
    assert code == 0 and "3 episodes are already in" in err and "1 of 1" in err


def test_a_failure_takes_its_whole_sequence_and_no_other(evaluate):
    evaluation = evaluate(["contestants:Raises"], sequence=2, overrides={"team.on": 1})
    assert [failure.seed for failure in evaluation.failures] == [1]
    assert [row["seed"] for row in evaluation.episodes()] == [2, 3]


def test_a_report_is_written_even_if_no_episode_finishes(evaluate):
    evaluation = evaluate(["contestants:Doubter"], overrides={"team.items": 9})
    assert len(evaluation.failures) == 4
    assert "must be shaped" in evaluation.report.read_text("utf-8")


def test_an_interrupted_run_says_how_to_resume(epcaw, undrawn):
    code, _, err = epcaw(
        *COMMAND, "--teams", "contestants:Interrupts", "--set", "team.on=2", "--jobs", 1
    )
    assert code == 1 and "again to resume" in err and "Traceback" not in err


def test_a_log_that_does_not_match_its_row_is_warned_of(evaluate, capsys):
    beliefs = iter(np.random.default_rng(0).dirichlet([1, 1, 1], (9, 4)))

    class Unseeded(Wanderer):
        def reset(self, seed):
            super().reset(seed)
            self.beliefs = partial(dict, stock=next(beliefs))

    evaluate([Unseeded], episodes=1, logs="worst", progress=True)
    assert "played seed 0 differently" in capsys.readouterr().err


def test_a_finished_run_plays_nothing_when_it_is_repeated(evaluate):
    first = evaluate([Counts]).episodes()
    Counts.seen.clear()
    assert evaluate([Counts]).episodes() == first
    assert Counts.seen == []


@pytest.mark.parametrize(
    "change",
    [
        {"teams": ["gossip"]},
        {"teams": ["solo", "gossip"]},
        {"scenarios": "red-item"},
        {"episodes": 2},
        {"seed": 1},
        {"metrics": {"mine": len}},
        {"sequence": 2},
        {"overrides": {"stock.drift": 2}},
        {"overrides": {"team.gossip": True}},
        {"vary": {"stock.drift": [1]}},
    ],
    ids=str,
)
def test_a_folder_with_another_experiment_is_refused_and_left_as_it_was(evaluate, change):
    folder = evaluate().folder
    before = contents(folder)
    with pytest.raises(InputError, match=r"(?s)another experiment.*epcaw eval tiny --teams solo"):
        evaluate(**change)
    assert contents(folder) == before


def test_an_edited_team_file_makes_another_experiment(evaluate, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text("gossip = false")
    evaluate([file])
    file.write_text("gossip = true")
    with pytest.raises(InputError, match="behind mine on tiny"):
        evaluate([file])


def test_edited_code_makes_another_experiment_unless_it_never_finished(
    evaluate, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run_with(action):
        text = f"class Mine:\n def reset(self, seed): pass\n def act(self, seen): return {action}"
        (tmp_path / "edited.py").write_text(text)
        sys.modules.pop("edited", None)
        return evaluate(["solo", "edited:Mine"])

    assert len(run_with("1 / 0").failures) == 4
    assert run_with("0").failures == []
    with pytest.raises(InputError, match="behind Mine on tiny"):
        run_with("1")


def test_objects_of_one_class_with_other_settings_are_other_teams(evaluate):
    evaluation = evaluate({"right": Doubter(4), "wrong": Doubter(9), "made": lambda: Doubter(9)})
    assert {failure.team for failure in evaluation.failures} == {"wrong", "made"}


def test_functions_that_make_different_teams_never_share_rows(evaluate):
    teams = {kind.__name__: lambda kind=kind: kind() for kind in (Wanderer, Doubter)}
    rows = evaluate(teams, episodes=1).episodes()
    assert [row["belief_source"] for row in rows] == ["built-in", "stated"]


def test_results_of_another_simulator_are_not_mixed_in(evaluate, monkeypatch):
    evaluate()
    monkeypatch.setattr(experiment, "simulator_fingerprint", lambda: "edited")
    with pytest.raises(InputError, match="another version of the simulator"):
        evaluate()


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("out/episodes.csv", "already holds episodes.csv"),
        ("out/report.html", "already holds report.html"),
        ("out/summary.csv", "already holds summary.csv"),
        ("out/results.sqlite", "can't be used"),
        ("out", "can't be used as a folder"),
    ],
)
def test_files_that_are_not_ours_are_never_overwritten(evaluate, tmp_path, name, complaint):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("A month of work. " * 20)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=complaint):
        evaluate()
    assert contents(tmp_path) == before


def test_two_runs_cannot_share_a_folder(evaluate, tmp_path):
    with store_to_fill(tmp_path / "out"), pytest.raises(InputError, match="in use by another run"):
        evaluate()


def test_an_outage_fails_its_episode_with_no_traceback_and_is_played_again(
    epcaw, undrawn, tmp_path
):
    (tmp_path / "once").touch()
    words = ("--teams", "contestants:LosesItsServer", "--set", "team.on=1", "--jobs", 1)
    words += ("--set", "team.marker=once")
    code, _, err = epcaw(*COMMAND, *words)
    assert code == 1 and "failed on seed 1: The server is overloaded." in err
    assert "Traceback" not in err
    assert epcaw(*COMMAND, *words)[0] == epcaw(*COMMAND, *words, "--out", "whole")[0] == 0
    resumed, whole = (tmp_path / out / "episodes.csv" for out in ("out", "whole"))
    assert resumed.read_bytes() == whole.read_bytes()


def test_an_outage_in_any_command_gives_one_line(epcaw):
    words = ("tiny", "--team", "contestants:LosesItsServer", "--set", "team.on=0")
    assert epcaw("run", *words) == (1, "", "epcaw: The server is overloaded.\n")


@pytest.mark.parametrize("name", ["episodes.csv", "summary.csv", "report.html"])
def test_an_output_never_replaces_an_input_that_lies_in_the_folder(evaluate, name):
    folder = evaluate(["contestants:Doubter"], overrides={"team.items": 9}).folder
    (folder / name).write_text("SKU,Location,Qty\nbolts,A,1\nnuts,B,2\n")
    before = contents(folder)
    with pytest.raises(InputError, match="this command reads this file"):
        evaluate(overrides={"inventory.file": folder / name})
    assert contents(folder) == before


def test_a_figures_points_never_replace_another_kind_of_file(evaluate, epcaw, monkeypatch):
    stock = evaluate().folder / "figures" / "success.csv"
    stock.parent.mkdir()
    stock.write_text("SKU,Location\n")
    monkeypatch.setattr(report, "_save_figures", SAVE_FIGURES)
    monkeypatch.setattr(report, "_draw", lambda chart, usual: (b"", b""))
    code, _, err = epcaw("report", "out")
    assert code == 2 and "success.csv: this file is not" in err
    assert stock.read_text() == "SKU,Location\n"
