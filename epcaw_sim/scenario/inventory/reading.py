"""From an inventory file's rows to items, with an account of every row that doesn't become one."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from epcaw_sim.errors import InputError
from epcaw_sim.scenario.inventory.columns import Columns, find_columns
from epcaw_sim.scenario.inventory.dates import read_dates
from epcaw_sim.scenario.inventory.settings import DateOrder, InventorySettings
from epcaw_sim.scenario.inventory.stock import MAX_ITEMS, MAX_ITEMS_EACH, MAX_NAME, Inventory, Item
from epcaw_sim.scenario.inventory.table import Row, read_table
from epcaw_sim.scenario.inventory.words import tidy

# Only the sign matters, so there is no need to tell a decimal comma from a thousands separator.
_QUANTITY = re.compile(
    r"'?(?P<minus>[-−–(]?)\+? ?(?P<digits>[.,]?[0-9][0-9.,'’ _]*)(e[-+]?[0-9]+)?(?P<after>-?)"
    r" ?[^\W\d]*\.?\)?",
    re.IGNORECASE,
)
_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from dropping leading zeros
_NOTHING = {"", "-", "–", "—", "n/a", "#n/a", "null", "none", "nan", "\\n"}
_TOTALS = {"total", "totals", "subtotal", "grand total", "summe", "gesamt"}


class Remark(NamedTuple):
    line: int
    product: str
    reason: str


@dataclass(frozen=True)
class Reading:
    inventory: Inventory
    separator: str
    columns: Columns
    order: DateOrder | None  # of day and month, where it mattered
    left_out: list[Remark]
    undated: list[Remark]  # items, in a file that has a column of dates


class _Cells(NamedTuple):
    product: str
    location: str
    quantity: str
    counted: str


def read_inventory(path: Path, settings: InventorySettings) -> Reading:
    separator, rows = read_table(path)
    columns = find_columns(rows, settings.columns, str(path))
    body = rows[rows.index(columns.header) + 1 :] if columns.header else rows
    kept, left_out = _sorted_out(body, columns, str(path))
    if not kept:
        why = f" Line {left_out[0].line}: {left_out[0].reason}." if left_out else ""
        raise InputError(f"{path}: no row is in stock, so there would be no items.{why}")
    dates, order = _dates(body, columns, settings, str(path))
    items, undated = [], []
    for group in kept.values():
        for line, cells in group:
            items.append(Item(group[0][1].product, cells.location, dates.get(cells.counted)))
            if "counted" in columns.found and cells.counted not in dates:
                reason = "its date can't be read" if cells.counted else "it has no date"
                undated.append(Remark(line, cells.product, reason))
    return Reading(Inventory(tuple(items)), separator, columns, order, left_out, sorted(undated))


def _sorted_out(
    body: Sequence[Row], columns: Columns, file: str
) -> tuple[dict[str, list[tuple[int, _Cells]]], list[Remark]]:
    """The rows in stock with their lines, by product; and the other rows."""
    places = [columns.found.get(role) for role in _Cells._fields]
    headings = columns.header and _Cells(*(_text(columns.header, place) for place in places))
    width = len(columns.header.cells) if columns.header else None
    kept: dict[str, list[tuple[int, _Cells]]] = {}
    left_out: list[Remark] = []
    for number, row in enumerate(body, 1):
        cells = _Cells(*(_text(row, place) for place in places))
        if width and "".join(row.cells[width:]).strip():
            reason = "it has more cells than the header; a cell may lack its quotes"
        elif cells == headings:
            reason = "it repeats the header"
        elif len(kept.get(cells.product.casefold(), ())) == MAX_ITEMS_EACH:
            reason = f"its product is at the limit of {MAX_ITEMS_EACH} items"
        else:
            reason = _flaw(cells) or (_lack(cells.quantity) if "quantity" in columns.found else "")
        if reason:
            left_out.append(Remark(row.line, cells.product[:MAX_NAME], reason))
        elif number - len(left_out) > MAX_ITEMS:
            raise InputError(
                f"{file}: the rows in stock are over the limit of {MAX_ITEMS:,} items."
            )
        else:
            kept.setdefault(cells.product.casefold(), []).append((row.line, cells))
    return kept, left_out


def _text(row: Row, column: int | None) -> str:
    text = tidy(row.cell(column))
    if quoted := _AS_TEXT.fullmatch(text):
        text = quoted[1].strip()
    return "" if text.casefold() in _NOTHING else text


def _flaw(cells: _Cells) -> str:
    if {name.casefold().rstrip(":") for name in (cells.product, cells.location)} & _TOTALS:
        return "it is a total"
    for role, name in (("product", cells.product), ("location", cells.location)):
        if not name:
            return f"it has no {role}"
        if len(name) > MAX_NAME:
            return f"its {role} is over the limit of {MAX_NAME} characters"
    return ""


def _lack(quantity: str) -> str:
    """Why this quantity is no stock; empty if it is."""
    if not quantity:
        return "it has no quantity"
    number = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", quantity[:MAX_NAME]))
    if number is None:
        return "its quantity is not a number"
    if not re.search("[1-9]", number["digits"]):
        return "its quantity is 0"
    return "its quantity is negative" if number["minus"] or number["after"] else ""


def _dates(
    body: Sequence[Row], columns: Columns, settings: InventorySettings, file: str
) -> tuple[dict[str, date], DateOrder | None]:
    """Rows that are left out help too, to tell the day from the month."""
    lines: dict[str, int] = {}
    for row in body:
        if text := _text(row, columns.found.get("counted")):
            lines.setdefault(text, row.line)
    dates, order = read_dates(lines, settings.dates, file)
    if lines and not dates:
        text, line = next(iter(lines.items()))
        raise InputError(
            f"{file}, line {line}: {text[:MAX_NAME]!r} is not a date, and nor is any other cell of "
            f"column {columns.found['counted'] + 1}. Write dates like 2025-08-31, or set "
            "'inventory.columns.counted' to another column, or to \"\" for none."
        )
    return dates, order
