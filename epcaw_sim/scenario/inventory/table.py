"""Splitting a CSV or TSV file into rows."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from epcaw_sim.errors import InputError
from epcaw_sim.files.reading import MEGABYTE
from epcaw_sim.scenario.inventory.settings import MAX_COLUMNS

MAX_BYTES = 16 * MEGABYTE
MAX_LINES = 100_000
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # rarest in text first

_SAMPLE = 100  # rows


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def split_table(text: str, path: Path) -> tuple[str, list[Row]]:
    """The separator, and the rows that are not empty."""
    if text.rstrip().count("\n") >= MAX_LINES:
        raise InputError(f"{path}: the file is over the limit of {MAX_LINES:,} lines.")
    lines = [f"{line}\n" for line in text.rstrip().split("\n")]
    separator = max(SEPARATORS, key=lambda separator: _regularity(lines, separator))
    rows = list(_rows(lines, separator, str(path)))
    if not rows:
        raise InputError(f"{path}: the file is empty.")
    if all(len(row.cells) == 1 for row in rows):
        raise InputError(f"{path}: found no columns. Part them by commas, semicolons or tabs.")
    return separator, rows


def _regularity(lines: Sequence[str], separator: str) -> int:
    """How many of the first lines this separator splits into the same number of cells."""
    # csv.Sniffer gives up on a short list under a title, and is misled by quotes within names.
    widths: Counter[int] = Counter()
    for line in islice((line for line in lines if line.strip()), _SAMPLE):
        with suppress(csv.Error):
            widths[len(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))] += 1
    return max((count for width, count in widths.items() if width > 1), default=0)


def _rows(lines: Sequence[str], separator: str, file: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                # A stray quote would swallow the rows below it, so here the quoting must be exact.
                spanned = [f"{line.rstrip()}\n" for line in lines[start : reader.line_num]]
                next(csv.reader(spanned, reader.dialect, strict=True))
            if "".join(cells[MAX_COLUMNS:]).strip():
                raise InputError(
                    f"{file}, line {start + 1}: this row is over the limit of "
                    f"{MAX_COLUMNS:,} columns."
                )
            if "".join(cells).strip():
                yield Row(start + 1, cells[:MAX_COLUMNS])
            start = reader.line_num
    except csv.Error:
        problem = "a cell opens with a quote that is never closed."
        if reader.line_num == start + 1:
            problem = f"a cell is over the limit of {csv.field_size_limit():,} characters."
        raise InputError(f"{file}, line {start + 1}: {problem}") from None
