import csv
import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from epcaw_sim.render import theme

HARDWARE = ("--set", "inventory.file=hardware.csv")


def test_check_says_how_it_read_an_inventory_and_what_it_left_out(command):
    done = command("check", "logistics", *HARDWARE)
    lines = [" ".join(line.split()) for line in done.out.splitlines()]
    assert (done.code, done.err) == (0, "")
    assert {
        "quantity column 4, Qty on hand",
        "dates step 0 is on 2025-03-31",
        "D4 4 YARD",
        "1 its quantity is 0 line 8",
        "1 it has no location line 25",
    } <= set(lines)


def test_check_accounts_for_every_row_in_json(command):
    found = json.loads(command("check", "logistics", *HARDWARE, "--json").out)
    account = found["inventory"]
    assert (found["products"], found["items"], account["rows"]) == (13, 24, 26)
    assert sum(area["items"] for area in account["areas"]) == 24
    assert account["columns"]["location"] == {"number": 3, "heading": "Bin location"}
    assert account["left_out"] == [
        {"line": 8, "product": "HINGE-75", "reason": "its quantity is 0"},
        {"line": 25, "product": "LAMP-LED", "reason": "it has no location"},
    ]


def test_a_run_says_on_standard_error_that_rows_were_left_out(command):
    done = command("run", "tiny", *HARDWARE, "--set", "steps=5", "--json")
    assert json.loads(done.out)["steps"] == 5
    assert "epcaw: hardware.csv: left out 2 of 26 rows. See `epcaw check`.\n" in done.err


def test_check_draws_the_map_with_its_zones_in_the_terminal(command, tmp_path, monkeypatch):
    zones = "zone Left: x 0-4, y 0-1\nzone Right wing: x 5-8, y 0-1"
    (tmp_path / "a.map").write_text(f"epcaw-map 1\n{zones}\ngrid\n....#R..C\nD.R.G....")
    monkeypatch.setenv("COLUMNS", "20")
    drawn = command("check", tmp_path / "a.map", "--set", "robots.count=1", "--draw").out
    assert "\n[Left]. ##RR[Ri]C \nD . RR. G . . . . \n" in drawn


def test_a_map_wider_than_the_terminal_is_reduced_and_keeps_its_docks(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    size = ("--set", "map.width=300", "--set", "map.height=20", "--set", "map.zones=1")
    docks = json.loads(command("check", "tiny", *size, "--json").out)["docks"]
    *_, drawn = command("check", "tiny", *size, "--draw").out.split("\n\n")
    *rows, _, note = drawn.splitlines()
    assert ([len(row) for row in rows], "".join(rows).count("D")) == ([75] * 5, docks)
    assert "4 by 4 cells" in note


def test_the_picture_shades_the_zones_that_hold_items(command, tmp_path):
    (tmp_path / "stock.csv").write_text("sku,bin,qty\nx,East,1")
    stock = f"inventory.file={tmp_path / 'stock.csv'}"
    assert command("check", "red-item", "--set", stock, "--save", tmp_path / "a.png").code == 0
    picture = Image.open(tmp_path / "a.png")
    west, east = (picture.getpixel((picture.width * x // 10, 460)) for x in (2, 8))
    assert west == theme.FLOOR and east[0] > east[2]


def test_a_refused_check_leaves_the_file_that_was_there(command, tmp_path):
    (tmp_path / "a.map").write_text("mine")
    assert command("check", "tiny", "--set", "map.width=3", "--save", tmp_path / "a.map").code == 2
    assert ".png or .map" in command("check", "tiny", "--save", tmp_path / "a.gif").err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_check_never_saves_over_an_input_or_a_file_of_another_kind(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("check", "tiny", "--save", "w.map").code == 0
    (tmp_path / "site.toml").write_text('map.file = "w.map"')
    (tmp_path / "public.map").write_text("g..\n.x.")
    (tmp_path / "notes.png").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for source, saved, why in [
        ("w.map", "w.map", "reads this file"),
        ("site.toml", tmp_path / "w.map", "reads this file"),
        ("tiny", "public.map", "is not a map"),
        ("tiny", "notes.png", "is not a PNG"),
    ]:
        done = command("check", source, "--save", saved)
        assert (done.code, done.out, why in done.err) == (2, "", True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert command("check", "logistics", "--save", "w.map").code == 0
    assert (tmp_path / "w.map").read_bytes() != before[tmp_path / "w.map"]


@pytest.mark.parametrize("name", ["old.map", "old.png"])
def test_a_full_disk_gets_one_line_and_leaves_the_older_file_whole(command, tmp_path, name):
    resource, path = pytest.importorskip("resource"), tmp_path / name
    assert command("check", "tiny", "--save", path).code == 0
    before = path.read_bytes()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "epcaw_sim", "check", "logistics", "--save", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.startswith(f"epcaw: {path}: can't be written")) == (1, True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_check_warns_of_what_its_account_does_not_make_plain(command, tmp_path):
    (tmp_path / "stock.csv").write_text("sku,bin,qty\nx,A,1\ny,A,1\n" + "z,,1\n" * 3)
    stock = f"inventory.file={tmp_path / 'stock.csv'}"
    done = command("check", "logistics", "--set", stock, "--set", "steps=5", "--json")
    most, zone, deadline = done.err.splitlines()
    assert (done.code, json.loads(done.out)["items"]) == (0, 2)
    assert "most rows were left out" in most and "no location" in most
    assert "in one zone" in zone
    assert "'steps'" in deadline and "'orders.deadline'" in deadline


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "stock.csv").write_text("sku,bin\nx,Küche", encoding="utf-8")
    words = ["-m", "epcaw_sim", "check", "tiny", "--set", f"inventory.file={tmp_path}/stock.csv"]
    variables = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert rb"K\xfcche" in subprocess.check_output([sys.executable, *words], env=variables)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ch", "check"),
        ("run logi", "logistics"),
        ("eval tiny red", "red-item"),
        ("watch --team sol", "solo"),
        ("eval --teams solo,ora", "solo,oracle"),
        ("replay logistics-so", "logistics-solo"),
        ("train --set robots.cou", "robots.count"),
        ("check ./", ""),
    ],
)
def test_the_shell_completes_commands_names_and_keys(command, monkeypatch, typed, offered):
    monkeypatch.setenv("_EPCAW_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"epcaw {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert command().out.strip() == offered


def test_a_users_name_stays_text_in_every_csv_and_page(command, tmp_path, monkeypatch):
    """The names are those of products, of locations, of the scenario and of the inventory."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1").write_text("sku,bin,qty\n=1+1,=1+1,1\n<script>,<script>,1\n")
    (tmp_path / "=1+1.toml").write_text('extends = "tiny"\nsteps = 60')
    varied = ("--vary", "inventory.file==1+1", "--vary", 'stock.products=["<script>","=1+1"]')
    rest = ("--teams", "epcaw", "--episodes", 2, "--jobs", 1, "--out", "out")
    assert command("eval", "=1+1.toml", *varied, *rest).code == 0
    tables = [path.read_text("utf-8").splitlines() for path in tmp_path.glob("out/**/*.csv")]
    cells = [cell for table in tables for row in csv.reader(table) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "@"))]
    (page,) = (path.read_text("utf-8") for path in tmp_path.glob("out/**/*.html"))
    assert "&lt;script&gt;" in page and "<script>" not in page
