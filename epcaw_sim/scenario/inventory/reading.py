"""From an inventory file's rows to items, with an account of every row that doesn't become one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from epcaw_sim.core.facts import MAX_ITEMS_EACH
from epcaw_sim.errors import InputError
from epcaw_sim.files.reading import read_decoded
from epcaw_sim.scenario.inventory.cells import is_total, lack, text_of
from epcaw_sim.scenario.inventory.columns import Columns, find_columns
from epcaw_sim.scenario.inventory.dates import read_dates
from epcaw_sim.scenario.inventory.settings import DateOrder, InventorySettings
from epcaw_sim.scenario.inventory.stock import MAX_ITEMS, MAX_NAME, Inventory, Item
from epcaw_sim.scenario.inventory.table import MAX_BYTES, Row, split_table

_NAME_IT = "name its encoding with 'inventory.encoding', such as \"cp1251\""


class Remark(NamedTuple):
    line: int
    product: str
    reason: str


@dataclass(frozen=True)
class StockList:
    inventory: Inventory
    separator: str
    columns: Columns
    order: DateOrder | None  # of day and month, where it mattered
    left_out: list[Remark]
    undated: list[Remark]  # items, in a file that has a column of dates
    doubts: list[str]  # guesses that may be wrong


class _Cells(NamedTuple):
    product: str
    location: str
    quantity: str
    counted: str


def read_inventory(path: Path, settings: InventorySettings, zones: Sequence[str] = ()) -> StockList:
    """`zones` are the map's names, which a location may use."""
    text, guessed = read_decoded(path, MAX_BYTES, settings.encoding, f", or {_NAME_IT}")
    doubt = f"is not Unicode, so it was read as Windows-1252 (if names look wrong, {_NAME_IT})"
    try:
        reading = _read(text, path, settings, zones)
    except InputError as error:
        raise (InputError(f"{error} The file {doubt}.") if guessed else error) from None
    return replace(reading, doubts=[f"the file {doubt}", *reading.doubts]) if guessed else reading


def _read(text: str, path: Path, settings: InventorySettings, zones: Sequence[str]) -> StockList:
    separator, rows = split_table(text, path)
    columns = find_columns(rows, settings.columns, zones, str(path))
    body = columns.body(rows)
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
    inventory = Inventory(tuple(items))
    return StockList(
        inventory, separator, columns, order, left_out, sorted(undated), columns.doubts
    )


def _sorted_out(
    body: Sequence[Row], columns: Columns, file: str
) -> tuple[dict[str, list[tuple[int, _Cells]]], list[Remark]]:
    """The rows in stock with their lines, by product; and the other rows."""
    headings = columns.header and _cells(columns.header, columns)
    width = len(columns.header.cells) if columns.header else None
    kept: dict[str, list[tuple[int, _Cells]]] = {}
    left_out: list[Remark] = []
    for number, row in enumerate(body, 1):
        cells = _cells(row, columns)
        if width and "".join(row.cells[width:]).strip():
            reason = "it has more cells than the header; a cell may lack its quotes"
        elif cells == headings:
            reason = "it repeats the header"
        elif len(kept.get(cells.product.casefold(), ())) == MAX_ITEMS_EACH:
            reason = f"its product is at the limit of {MAX_ITEMS_EACH} items"
        else:
            reason = _flaw(cells) or (lack(cells.quantity) if "quantity" in columns.found else "")
        if reason:
            left_out.append(Remark(row.line, cells.product[:MAX_NAME], reason))
        elif number - len(left_out) > MAX_ITEMS:
            raise InputError(
                f"{file}: the rows in stock are over the limit of {MAX_ITEMS:,} items."
            )
        else:
            kept.setdefault(cells.product.casefold(), []).append((row.line, cells))
    return kept, left_out


def _cells(row: Row, columns: Columns) -> _Cells:
    product, *rest = (text_of(row, columns.found.get(role)) for role in _Cells._fields)
    variant = filter(None, (text_of(row, column) for column in columns.variants))
    return _Cells(product and ", ".join([product, *variant]), *rest)


def _flaw(cells: _Cells) -> str:
    if is_total(cells.product) or is_total(cells.location):
        return "it is a total"
    for role, name in (("product", cells.product), ("location", cells.location)):
        if not name:
            return f"it has no {role}"
        if len(name) > MAX_NAME:
            return f"its {role} is over the limit of {MAX_NAME} characters"
    return ""


def _dates(
    body: Sequence[Row], columns: Columns, settings: InventorySettings, file: str
) -> tuple[dict[str, date], DateOrder | None]:
    """Rows that are left out help too, to tell the day from the month."""
    lines: dict[str, int] = {}
    for row in body:
        if text := text_of(row, columns.found.get("counted")):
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
