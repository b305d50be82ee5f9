"""The file in an experiment's folder that keeps each episode as it ends."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import starmap
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter

from epcaw_sim.errors import InputError, WriteError, reason_of
from epcaw_sim.experiments.first_manifest import FIRST_RELEASE, upgraded
from epcaw_sim.experiments.manifest import Manifest, manifest_text, parse_manifest
from epcaw_sim.experiments.work import Episode
from epcaw_sim.files.formats import check_version
from epcaw_sim.files.reading import is_file

STORE, EPISODES, SUMMARY, REPORT = "results.sqlite", "episodes.csv", "summary.csv", "report.html"
RUNS, SCORES = "runs.csv", "scores.csv"
VERSION = 2
_APPLICATION = int.from_bytes(b"EPCW")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE IF NOT EXISTS experiment (manifest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS episodes (
    cell TEXT, seed INTEGER, summary TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (cell, seed)
);
CREATE TABLE IF NOT EXISTS failures (failure TEXT NOT NULL);
"""
_ANY_SEED = range(2**63 - 1)
_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
_DAMAGE = (ValueError, TypeError, RecursionError)  # of reading what should be JSON of some shape


@dataclass(frozen=True)
class Failure:
    """An episode that a team did not finish. In a sequence it takes the others with it."""

    team: str
    scenario: str
    seed: int
    message: str
    traceback: str

    def __str__(self) -> str:
        return f"{self.team} on {self.scenario} failed on seed {self.seed}: {self.message}"


class _Row(BaseModel):
    """What the summary of every version has. Its other fields are single values."""

    model_config = ConfigDict(strict=True, extra="allow")
    __pydantic_extra__: dict[str, str | float | None]

    scenario: str
    team: str
    belief_source: str
    seed: int
    orders: int
    success: float
    version: str


_DETAILS = TypeAdapter(dict[str, dict[str, list[float]]])
_FAILURE = TypeAdapter(Failure)


class Store:
    """Episodes by their cell's fingerprint and their seed. A damaged one counts as missing."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self.path = database, path
        database.text_factory = lambda text: text.decode(errors="replace")
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        application, self._version, health = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "quick_check")
        )
        self._blank = not database.execute("SELECT name FROM sqlite_master").fetchall()
        if not self._blank and (application != _APPLICATION or health != "ok"):
            raise InputError(f"{path}: these are not epcaw-sim's results, or they are damaged.")
        check_version(path, "file of results", self._version, VERSION)

    def begin(self, manifest: Manifest) -> None:
        """Make it this experiment's, in the present format, and forget the last run's failures."""
        with self._database:
            self._database.executescript(_SCHEMA)
            self._database.execute("DELETE FROM failures")
            self._database.execute("DELETE FROM experiment")
            self._database.execute("INSERT INTO experiment VALUES (?)", (manifest_text(manifest),))
        self._blank, self._version = False, VERSION

    def add(self, fingerprint: str, episodes: Sequence[Episode]) -> None:
        """All of them or none, so that a sequence is never kept in part."""
        rows = [
            (fingerprint, e.seed, json.dumps(e.summary), json.dumps(e.details)) for e in episodes
        ]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?)", rows)

    def add_failure(self, failure: Failure) -> None:
        with self._database:
            text = json.dumps(asdict(failure))
            self._database.execute("INSERT INTO failures VALUES (?)", (text,))

    def manifest(self) -> Manifest:
        if self._blank:
            raise InputError(f"{self.path} holds no experiment.")
        try:
            ((text,),) = self._database.execute("SELECT manifest FROM experiment").fetchall()
            content = json.loads(text)
            return parse_manifest(upgraded(content, self._rows) if self._version == 1 else content)
        except _DAMAGE:
            raise InputError(
                f"{self.path}: the record of which experiment this is has been damaged."
            ) from None

    def fingerprints(self) -> set[str]:
        """Of the cells that have episodes."""
        found = [] if self._blank else self._database.execute("SELECT DISTINCT cell FROM episodes")
        return {cell for (cell,) in found}

    def versions(self) -> set[str]:
        """Of the simulators that played the episodes."""
        return {row["version"] for cell in self.fingerprints() for row in self._rows(cell)}

    def seeds(self, fingerprint: str, seeds: range) -> set[int]:
        return {episode.seed for episode in self.episodes(fingerprint, seeds)}

    def episodes(self, fingerprint: str, seeds: range) -> Iterator[Episode]:
        query = (
            "SELECT seed, summary, details FROM episodes "
            "WHERE cell = ? AND seed >= ? AND seed < ? ORDER BY seed LIMIT 100"
        )
        # Page by page, because a cursor that an error leaves open would keep the file locked.
        start = seeds.start
        while page := self._database.execute(query, (fingerprint, start, seeds.stop)).fetchall():
            yield from filter(None, starmap(self._episode, page))
            start = page[-1][0] + 1

    def failures(self) -> list[Failure]:
        """Those of the last run."""
        found: list[Failure] = []
        query = "SELECT failure FROM failures"
        for (text,) in () if self._version == 1 else self._database.execute(query):
            with suppress(*_DAMAGE):
                found.append(_FAILURE.validate_python(json.loads(text)))
        return sorted(found, key=lambda failure: (failure.scenario, failure.team, failure.seed))

    def _rows(self, fingerprint: str) -> Iterator[dict[str, Any]]:
        return (episode.summary for episode in self.episodes(fingerprint, _ANY_SEED))

    def _episode(self, seed: int, summary: str, details: str) -> Episode | None:
        with suppress(*_DAMAGE):
            row = json.loads(summary)
            if self._version == 1:
                row |= {"version": FIRST_RELEASE}
            if _Row.model_validate(row).seed == seed:
                return Episode(seed, row, _DETAILS.validate_json(details))
        return None


@contextmanager
def store_to_fill(folder: Path | None) -> Iterator[Store]:
    """Makes the folder if need be. With none, the store is in memory."""
    if folder is None:
        with closing(sqlite3.connect(":memory:")) as database:
            yield Store(database, Path(STORE))
        return
    try:
        for name in () if (folder / STORE).exists() else (EPISODES, SUMMARY, RUNS, SCORES, REPORT):
            if (folder / name).exists():
                raise InputError(f"{folder} already holds {name}. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: can't be used as a folder for results ({reason_of(error)})."
        ) from None
    with _opened(folder / STORE) as store:
        yield store


def require_store(folder: Path) -> None:
    if not is_file(folder / STORE) or not (folder / STORE).stat().st_size:
        raise InputError(
            f"{folder} is not a folder of results: its {STORE} is missing or empty. "
            "Give the --out of an evaluation, a study or a suite, unzipped."
        )


@contextmanager
def existing_store(folder: Path) -> Iterator[Store]:
    require_store(folder)
    with _opened(folder / STORE) as store:
        yield store


@contextmanager
def _opened(path: Path) -> Iterator[Store]:
    """The store is locked against other runs until it is closed."""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            yield Store(database, path)
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path.parent} is in use by another run.") from None
        if code in _UNWRITABLE:
            raise WriteError(f"{path}: can't be written ({error}).") from None
        raise InputError(f"{path}: can't be used ({error}).") from None
