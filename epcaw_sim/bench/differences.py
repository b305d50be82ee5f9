"""Where a folder's tables and report differ from those that its stored episodes give."""

import csv
import io
import math
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from epcaw_sim.bench.cards import ROUNDING
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.store import REPORT, SCORES
from epcaw_sim.files.reading import MEGABYTE, read_text

_RESAVED = 1e-9  # a program that saves a table again may drop its last digits
_MOST_BYTES = 200 * MEGABYTE
# These parts of a page depend on what wrote it, and not on the episodes: its pictures, whose points
# are in a table, and the footer's words about a version other than the one that played.
_OF_THE_WRITER = re.compile(
    r'"data:image/[^"]*"|, and reported by epcaw-sim [\w.+]+(?=\. Every episode is in )'
)


def agree(one: Any, other: Any, tolerance: float = ROUNDING) -> bool:
    """Counts and words must be equal."""
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance / 100)
    return bool(one == other)


def files_differing(given: Path, rebuilt: Path) -> Iterator[str]:
    """The first difference in each file."""
    tables = sorted(file.relative_to(rebuilt) for file in rebuilt.rglob("*.csv"))
    for name in (*sorted(tables, key=lambda name: name.name != SCORES), Path(REPORT)):
        compare = _in_table if name.suffix == ".csv" else _in_page
        try:
            texts = [read_text(folder / name, _MOST_BYTES) for folder in (given, rebuilt)]
            if difference := compare(*texts):
                yield f"{given / name}, {difference}"
        except InputError as error:
            yield str(error)
        except csv.Error as error:
            yield f"{given / name}: can't be read as a table ({error})."


def _in_table(given: str, rebuilt: str) -> str:
    theirs, ours = ([row for row in csv.reader(io.StringIO(t)) if row] for t in (given, rebuilt))
    if theirs[:1] != ours[:1]:
        return (
            "row 1: these are not its headings, with commas between them. If a spreadsheet saved "
            "it, `epcaw report` writes it again from the episodes."
        )
    for number, (row, right) in enumerate(zip_longest(theirs, ours, fillvalue=list[str]()), 1):
        if len(row) != len(right):
            return f"row {number}: it has {len(row)} fields, and should have {len(right)}."
        for heading, field, value in zip(ours[0], row, right, strict=True):
            if not agree(_value(field), _value(value), _RESAVED):
                return f"row {number}: {heading} is {field!r}, and the episodes give {value!r}."
    return ""


def _value(field: str) -> float | str:
    try:
        return float(field)
    except ValueError:
        return field


def _in_page(given: str, rebuilt: str) -> str:
    theirs, ours = (_OF_THE_WRITER.sub("", text).rstrip().split("\n") for text in (given, rebuilt))
    for number, (line, right) in enumerate(zip_longest(theirs, ours), 1):
        if line != right:
            return f"line {number}: it is not what the episodes give."
    return ""
