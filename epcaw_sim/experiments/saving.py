"""Writes the files of an experiment's folder, each whole or not at all."""

import csv
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from epcaw_sim.experiments.cells import value_text
from epcaw_sim.files.formats import Format
from epcaw_sim.files.writing import replacing, writing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def save(path: Path, content: bytes, kind: Format | None = None) -> None:
    with writing(path.parent):
        path.parent.mkdir(exist_ok=True)
    with replacing(path, kind) as draft:
        draft.write_bytes(content)


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]], kind: Format | None = None) -> None:
    """The first row gives the header. Text that a spreadsheet would run gets a leading quote."""
    with (
        replacing(path, kind) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer, header = csv.writer(file), None
        for row in rows:
            if header is None:
                header = list(row)
                writer.writerow(map(_field, header))
            writer.writerow(_field(row.get(name)) for name in header)


def _field(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = value_text(value)
    is_formula = not isinstance(value, int | float) and text.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text
