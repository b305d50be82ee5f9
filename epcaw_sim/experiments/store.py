"""The file in an experiment's folder that keeps each episode as it ends."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from epcaw_sim.errors import InputError, reason_of
from epcaw_sim.experiments.design import Cell
from epcaw_sim.experiments.recipes import simulator_fingerprint
from epcaw_sim.experiments.work import Episode
from epcaw_sim.files.formats import check_version

STORE, EPISODES, SUMMARY, REPORT = "results.sqlite", "episodes.csv", "summary.csv", "report.html"
VERSION = 1
_APPLICATION = int.from_bytes(b"EPCW")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE experiment (manifest TEXT NOT NULL);
CREATE TABLE episodes (
    cell TEXT, seed INTEGER, summary TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (cell, seed)
);
COMMIT;
"""
_BETWEEN = "FROM episodes WHERE cell = ? AND seed >= ? AND seed < ? ORDER BY seed"


class Store:
    """Episodes by their cell's fingerprint and their seed."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, fingerprint: str, episodes: Sequence[Episode]) -> None:
        """All of them or none, so that a sequence is never kept in part."""
        rows = [
            (fingerprint, e.seed, json.dumps(e.summary), json.dumps(e.details)) for e in episodes
        ]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?)", rows)

    def seeds(self, fingerprint: str, seeds: range) -> set[int]:
        found = self._database.execute(
            f"SELECT seed {_BETWEEN}", (fingerprint, seeds[0], seeds.stop)
        )
        return {seed for (seed,) in found}

    def episodes(self, fingerprint: str, seeds: range) -> Iterator[Episode]:
        query = f"SELECT seed, summary, details {_BETWEEN}"
        for seed, *texts in self._database.execute(query, (fingerprint, seeds[0], seeds.stop)):
            yield Episode(seed, *map(json.loads, texts))

    def claim(self, folder: Path, cells: Sequence[Cell], command: str) -> None:
        """Take the store for these cells, unless it has another experiment's results."""
        manifest = {
            "command": command,
            "simulator": simulator_fingerprint(),
            "cells": [_describe(cell) for cell in cells],
        }
        used = {cell for (cell,) in self._database.execute("SELECT DISTINCT cell FROM episodes")}
        for (text,) in self._database.execute("SELECT manifest FROM experiment").fetchall():
            stored = json.loads(text)
            if used and (difference := _difference(stored, manifest, used)):
                raise InputError(
                    f"{folder} holds another experiment: {difference}. "
                    "Choose another folder, or delete this one. "
                    f"It was made by\n  {stored['command']}"
                )
        with self._database:
            self._database.execute("DELETE FROM experiment")
            self._database.execute("INSERT INTO experiment VALUES (?)", (json.dumps(manifest),))


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Makes the folder if need be. The store is locked against other runs until it is closed."""
    path = folder / STORE
    try:
        for name in () if path.exists() else (EPISODES, SUMMARY, REPORT):
            if (folder / name).exists():
                raise InputError(f"{folder} already holds {name}. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=1)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{folder}: can't be used as a folder for results ({reason_of(error)})."
        ) from None
    with closing(database):
        _lock_and_check(database, path)
        yield Store(database)


def _lock_and_check(database: sqlite3.Connection, path: Path) -> None:
    try:
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if not database.execute("SELECT name FROM sqlite_master").fetchall():
            database.executescript(_SCHEMA)
        application, version, health = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "quick_check")
        )
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path.parent} is in use by another run.") from None
        raise InputError(f"{path}: can't be used ({error}).") from None
    if application != _APPLICATION or health != "ok":
        raise InputError(f"{path}: these are not epcaw-sim's results, or they are damaged.")
    check_version(path, "file of results", version, VERSION)


def _describe(cell: Cell) -> dict[str, Any]:
    return {
        "part": cell.part,
        "title": cell.title,
        "seeds": [cell.seeds[0], cell.seeds[-1], cell.sequence],
        "fingerprint": cell.fingerprint,
    }


def _difference(stored: dict[str, Any], asked: dict[str, Any], used: set[str]) -> str | None:
    """A team that never finished an episode may be mended and run again in the same folder."""
    old, new = ({(c["part"], c["title"]): c for c in m["cells"]} for m in (stored, asked))
    if old.keys() != new.keys():
        return "its teams, scenarios or varied keys differ"
    for key, cell in old.items():
        if cell["seeds"] != new[key]["seeds"]:
            return "its seeds or sequences differ"
        if cell["fingerprint"] != new[key]["fingerprint"] and cell["fingerprint"] in used:
            return f"the settings, files or code behind {cell['title']} differ"
    if stored["simulator"] != asked["simulator"]:
        return "it was run with another version of the simulator"
    return None
