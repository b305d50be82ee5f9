"""Looks into folders of results, and tampers with them."""

import sqlite3
from contextlib import closing
from pathlib import Path

FORMATS = Path(__file__).resolve().parent.parent / "formats"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(folder, script):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        database.executescript(script)


def restore(folder, name, script=""):
    edit(folder, (FORMATS / f"{name}.sql").read_text("utf-8") + script)
