"""The rows of a map file, which remember where in the file each cell was."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from epcaw_sim.core.floor import Terrain
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.cells import Cells, Mask

MAX_SIDE = 2_000
MAX_CELLS = 1_000_000
MAX_LINES = 100_000


class Line(NamedTuple):
    file: str
    number: int  # from 1
    text: str  # not blank, and with no trailing spaces

    def error(self, problem: str, column: int | None = None) -> InputError:
        place = f"line {self.number}" + (f", column {column}" if column else "")
        return InputError(f"{self.file}, {place}: {problem}")

    def column_of(self, x: int) -> int:
        """The column, from 1, of a row's cell x; or the one after the row, if it is too short."""
        columns = (column for column, symbol in enumerate(self.text, 1) if not symbol.isspace())
        return next(islice(columns, x, None), len(self.text) + 1)


@dataclass(frozen=True, eq=False)
class Grid:
    rows: Sequence[Line]
    symbols: NDArray[np.uint8]  # (height, width) ASCII, in upper case
    terrain: Cells  # as drawn

    def marked(self, symbol: str) -> Mask:
        return self.symbols == ord(symbol)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.rows[0].file}: {problem}")

    def refuse(self, cells: Mask, problem: str) -> None:
        """Raise an error at the first of these cells, if there is one."""
        if cells.any():
            y, x = divmod(int(cells.argmax()), cells.shape[1])
            raise self.rows[y].error(problem, self.rows[y].column_of(x))


def split_lines(text: str, file: str) -> list[Line]:
    """The lines that are not blank."""
    text = text.rstrip()
    if text.count("\n") >= MAX_LINES:
        raise InputError(f"{file}: a map file may have at most {MAX_LINES:,} lines.")
    texts = enumerate(text.split("\n"), 1)
    return [Line(file, number, line.rstrip()) for number, line in texts if line.strip()]


def read_grid(
    rows: Sequence[Line],
    legend: Mapping[str, Terrain],
    *,
    width: int | None = None,
    spaced: bool = False,
    advice: str = "",
) -> Grid:
    """Read one or more rows. `width` is a header's claim; `spaced` allows spaces between cells.

    `advice` follows the complaint about a symbol that is not in the legend.
    """
    texts = ["".join(row.text.split()) if spaced else row.text.lstrip() for row in rows]
    if width is None:
        # The commonest length, so that a wrong first row is the one that gets blamed.
        width = Counter(map(len, texts)).most_common(1)[0][0]
    if max(width, len(rows)) > MAX_SIDE or width * len(rows) > MAX_CELLS:
        raise InputError(
            f"{rows[0].file}: the map is {width:,} by {len(rows):,} cells. The limits are "
            f"{MAX_SIDE:,} a side and {MAX_CELLS:,} in all."
        )
    known = "".join(legend).upper() + "".join(legend).lower()
    for row, text in zip(rows, texts, strict=True):
        if rest := text.lstrip(known):
            start = row.column_of(0) - 1
            raise row.error(
                f"{rest[0]!r} is not a cell of this map format. "
                f"{advice}Use one of: {' '.join(legend)}",
                row.text.index(rest[0], start) + 1,
            )
        if len(text) != width:
            raise row.error(
                f"this row has {len(text)} cells, but the map is {width} wide.",
                row.column_of(width),
            )
    symbols = np.frombuffer("".join(texts).upper().encode(), np.uint8).reshape(len(rows), width)
    lookup = np.zeros(128, np.int8)
    lookup[[ord(symbol.upper()) for symbol in legend]] = list(legend.values())
    return Grid(rows, symbols, lookup[symbols])
