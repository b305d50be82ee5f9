"""An `epcaw study` as a source. Its rows are the tables that the study prints."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from docs.figures.evaluations import results_in
from docs.figures.source import Rows, Source
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.catalogue import STUDIES, run_study

# By the name that marks use: a table's title, and the headings of the columns that name a row.
Tables = Mapping[str, tuple[str, ...]]


def study(
    name: str, tables: Tables, replayed: int, draw: Callable[[Results], None] | None = None
) -> Source:
    """Its rows are `episodes` and `[table][row]...[column]`, where each name is a `slug`."""
    command, measure = f"epcaw study {name} --out {name}", partial(_measure, name, tables, draw)
    designs, meter = STUDIES[name].designs(False), STUDIES[name].meter
    return Source(name, command, measure, designs=designs, meter=meter, replayed=replayed)


def slug(words: str) -> str:
    """`Gain (points)` is `gain_points`."""
    return "_".join(re.findall(r"[a-z0-9]+", words.lower().replace("'", "")))


def _measure(
    name: str, tables: Tables, draw: Callable[[Results], None] | None, folder: Path
) -> Rows:
    run_study(name, folder, quick=False, jobs=None, cluster=None, time_limit=None)
    results = results_in(folder)
    if draw is not None:
        draw(results)
    return _rows(name, tables, results)


def _rows(name: str, tables: Tables, results: Results) -> Rows:
    printed = STUDIES[name].report(results).printed
    titled = {table.title: table for table in printed if isinstance(table, TextTable)}
    played = {(r.cell.fingerprint, seed) for r in results for seed in r.cell.seeds}
    return {"episodes": len(played)} | {
        short: _nested(titled[title], keys) for short, (title, *keys) in tables.items()
    }


def _nested(table: TextTable, keys: list[str]) -> Rows:
    nested: dict[str, Any] = {}
    for row in table.rows:
        cells = dict(zip(map(slug, table.header), map(_typeset, row), strict=True))
        place = nested
        for key in keys:
            place = place.setdefault(slug(cells[slug(key)]), {})
        if place or len(cells) < len(row):
            raise ValueError(f"Two rows or columns of {table.title!r} have the same name.")
        place |= cells
    return nested


def _typeset(cell: str) -> str:
    """With true minus signs. A page says in words what is inconclusive."""
    return re.sub(r"(?<!\w)-(?=\d)", "−", re.sub(r" inconclusive(: too few seeds)?", "", cell))
