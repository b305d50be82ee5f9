"""Tables for people, and CSV files for programs."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from epcaw_sim.experiments.design import value_text
from epcaw_sim.files.writing import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1  # the rest are numbers, and are set to the right

    def __str__(self) -> str:
        """Markdown that also reads well in a terminal. No figure is ever wrapped or cut."""
        lines = [[_printable(text) for text in row] for row in (self.header, *self.rows)]
        widths = [max(3, *map(cell_len, column)) for column in zip(*lines, strict=True)]
        left = [index < self.text_columns for index in range(len(widths))]
        rule = [
            ("-" if flush else ":").rjust(w, "-") for w, flush in zip(widths, left, strict=True)
        ]
        lines.insert(1, rule)
        body = ["| " + " | ".join(map(_padded, line, widths, left)) + " |" for line in lines]
        return "\n\n".join(
            filter(None, [_printable(self.title), "\n".join(body), _printable(self.note)])
        )


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The first row gives the header. Text that a spreadsheet would run gets a leading quote."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer, header = csv.writer(file), None
        for row in rows:
            if header is None:
                header = list(row)
                writer.writerow(map(_field, header))
            writer.writerow(_field(row[name]) for name in header)


def _field(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = value_text(value)
    is_formula = not isinstance(value, int | float) and text.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text


def _padded(text: str, width: int, left: bool) -> str:
    padding = " " * (width - cell_len(text))
    return text + padding if left else padding + text


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).replace("|", "\\|")
