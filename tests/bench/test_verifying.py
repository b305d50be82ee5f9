import gzip
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest

import epcaw_sim
from epcaw_sim.bench import suites
from epcaw_sim.bench.running import suite_experiment
from epcaw_sim.experiments.experiment import conduct
from tests.bench.conftest import MINI, SHORT

TEAMS = ["epcaw", "tests.bench.players:Guesser"]
LOG = "logs/plain-Guesser-1000.jsonl.gz"


@pytest.fixture(scope="module")
def original(miniatures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    conduct(suite_experiment(MINI, TEAMS, True, {}, folder), folder, 1, None, "all", False)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "sent")


def edit(file, pattern, replacement):
    text = file.read_text(encoding="utf-8")
    changed = re.sub(pattern, replacement, text, count=1)
    assert changed != text
    file.write_text(changed, encoding="utf-8")


def edit_store(folder, table, column, change, where="1"):
    with closing(sqlite3.connect(folder / "results.sqlite")) as store, store:
        query = f"SELECT rowid, {column} FROM {table} WHERE {where}"
        row, text = store.execute(query).fetchone()
        change(content := json.loads(text))
        store.execute(
            f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (json.dumps(content), row)
        )


def edit_log(file, change):
    records = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
    change(records)
    file.write_bytes(gzip.compress("".join(json.dumps(r) + "\n" for r in records).encode()))


def test_a_result_verifies_without_its_teams_code_and_is_left_as_it_was(folder, check, monkeypatch):
    monkeypatch.setitem(sys.modules, "tests.bench.players", None)
    for file in (*folder.glob("*.csv"), folder / "report.html"):  # as Windows would save them
        file.write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    done = check(folder)
    assert (done.code, done.err) == (0, "")
    assert "epcaw, Guesser on mini-v1 (a quick run). All 20 episodes" in done.out
    assert before == {file: file.read_bytes() for file in folder.rglob("*.*")}


def test_a_table_saved_with_semicolons_is_refused_with_a_remedy_that_works(folder, check, command):
    scores = folder / "scores.csv"
    scores.write_text(scores.read_text(encoding="utf-8").replace(",", ";"), encoding="utf-8")
    done = check(folder)
    assert done.code == 1
    assert re.search(r"scores.csv, row 1: .* commas .*`epcaw report`", done.err)
    assert command("report", folder).code == 0
    assert check(folder).code == 0


def next_digit(found):
    return f"{found[1]}{(int(found[2]) + 1) % 10}"


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("scores.csv", r"(Guesser,overall,-?\d+\.\d\d)(\d)"),
        ("scores.csv", r"(Guesser,calibration,[^,]+,-?)(\d)"),
        ("scores.csv", r"(solo,overall,)(\d)"),
        ("episodes.csv", r"(plain,epcaw,1002,100,built-in,)(\d)"),
        ("summary.csv", r"(,success,0\.)(\d)"),
        ("figures/overall.csv", r"(→ epcaw,-?)(\d)"),
        ("report.html", r"(<td>-?)(\d)"),
    ],
)
def test_one_edited_digit_fails_the_check(folder, check, name, pattern):
    edit(folder / name, pattern, next_digit)
    done = check(folder)
    assert done.code == 1 and f"{folder / name}, " in done.err


@pytest.mark.parametrize("name", ["scores.csv", LOG])
def test_a_missing_file_fails_the_check(folder, check, name):
    (folder / name).unlink()
    done = check(folder)
    assert done.code == 1 and name in done.err


@pytest.mark.parametrize("field", ["success", "fixed_own_gap", "brier"])
def test_a_forged_row_fails_though_the_tables_were_made_from_it(folder, check, command, field):
    def forge(summary):
        summary[field] += 0.001

    edit_store(folder, "episodes", "summary", forge, "summary LIKE '%Guesser%' AND seed = 1000")
    assert command("report", folder).code == 0
    done = check(folder)
    assert done.code == 1 and f"{field} is given as" in done.err


def test_a_forged_answer_score_fails_though_the_log_agrees_with_it(folder, check, command):
    def forge(summary):
        summary["fixed_own_gap"] -= 0.0002

    edit_store(folder, "episodes", "summary", forge, "summary LIKE '%Guesser%' AND seed = 1000")
    for log in folder.glob("logs/*-Guesser-1000.*"):
        edit_log(log, lambda records: forge([r for r in records if "summary" in r][-1]["summary"]))
    command("report", folder)
    assert "fixed_own_gap is given as" in check(folder).err


def test_a_log_of_another_seed_or_one_that_is_cut_short_fails(folder, check):
    shutil.copy(folder / LOG.replace("1000", "1001"), folder / LOG)
    edit_log(folder / LOG.replace("1000", "1002"), lambda records: records.pop())
    done = check(folder)
    assert "its seed is 1001" in done.err and "ends before its episode does" in done.err


def test_a_result_from_an_easier_world_fails(bench, check, monkeypatch):
    easier = replace(MINI.tasks[0], keys=SHORT | {"orders.deadline": 3})
    with monkeypatch.context() as patch:
        patch.setitem(suites.SUITES, MINI.name, replace(MINI, tasks=[easier, MINI.tasks[1]]))
        folder = bench("solo", "--quick").folder
    page = (folder / "report.html").read_text().replace("deadline=3", "deadline=1.3")
    (folder / "report.html").write_text(page)
    assert "its world is not that of the task plain" in check(folder).err


def test_a_reference_passed_off_as_a_team_fails(bench, check, command):
    folder = bench("tests.bench.players:Peeks", "--quick").folder

    def hide(manifest):
        for cell in manifest["cells"]:
            cell["means"]["access"] = "own"

    edit_store(folder, "experiment", "manifest", hide)
    command("report", folder)
    assert "saw more than the report says" in check(folder).err


def test_a_result_without_one_of_its_tasks_or_episodes_fails(folder, check):
    with closing(sqlite3.connect(folder / "results.sqlite")) as store, store:
        store.execute("DELETE FROM episodes WHERE rowid = 1")
    assert "lacks 1 of its 5 episodes" in check(folder).err
    edit_store(folder, "experiment", "manifest", lambda manifest: manifest["cells"].pop())
    assert "tasks or seeds are not those of mini-v1" in check(folder).err


def test_other_results_and_a_damaged_store_are_bad_input(folder, check, tmp_path, miniatures):
    other = tmp_path / "other"
    epcaw_sim.evaluate("tiny", teams=["solo"], episodes=1, out=other, overrides=SHORT)
    (folder / "results.sqlite").write_text("not a database, though long enough to be read as one")
    for given, complaint in ((other, "not those of `epcaw bench`"), (folder, str(folder))):
        done = check(given)
        assert done.code == 2 and complaint in done.err
