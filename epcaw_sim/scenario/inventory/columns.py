"""Giving each role its column: the one that the user names, or else the likeliest."""

import reprlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.scenario.inventory import choosing
from epcaw_sim.scenario.inventory.choosing import Matches, RowSample, Selection
from epcaw_sim.scenario.inventory.header import TOP, could_be_header, filled, find_header
from epcaw_sim.scenario.inventory.headings import Headings
from epcaw_sim.scenario.inventory.settings import ColumnSettings
from epcaw_sim.scenario.inventory.table import Row
from epcaw_sim.scenario.inventory.words import tidy

_MOST_LISTED = 20
_REQUIRED = {  # and what else to try when there is none
    "product": "",
    "location": " A list with a column for each site needs a row for each product and site.",
}


class Columns(NamedTuple):
    header: Row | None
    found: dict[str, int]  # by role, from 0
    variants: list[int]  # columns whose values complete the product's name
    doubts: list[str]

    def heading(self, column: int) -> str:
        return tidy(self.header.cell(column)) if self.header else ""

    def body(self, rows: Sequence[Row]) -> Sequence[Row]:
        return rows[rows.index(self.header) + 1 :] if self.header else rows


def find_columns(
    rows: Sequence[Row], settings: ColumnSettings, zones: Sequence[str], file: str
) -> Columns:
    columns = Columns(find_header(rows, settings), _numbered(rows, settings, file), [], [])
    headings, found, sample = Headings(columns.header), columns.found, RowSample(columns.body(rows))
    shown = columns.header or max(rows[:TOP], key=filled)
    choosers: dict[str, Callable[[Matches, RowSample], Selection]] = {
        "quantity": choosing.choose_quantity,  # first, so that the rows in stock settle the rest
        "product": partial(choosing.choose_product, options=headings.candidates("variant")),
        "location": partial(choosing.choose_location, zones=zones),
        "counted": choosing.choose_counted,
    }
    refusals = {}
    # The columns that the user has named come first, so that no other role takes one of them.
    for role in sorted(choosers, key=lambda role: getattr(settings, role) is None):
        given = getattr(settings, role)
        if isinstance(given, int):
            continue
        free = [c for c in headings.candidates(role, given) if c.column not in found.values()]
        stocked = "quantity" in found and role in _REQUIRED
        choice = choosers[role](free, sample.in_stock(found["quantity"]) if stocked else sample)
        if len(choice.best) == 1:
            found[role] = choice.best[0].column
            if given is None:
                columns.variants.extend(choice.variants)
                columns.doubts.extend(_doubts(role, choice, columns))
        elif choice.best or given or role in _REQUIRED:
            refusals[role] = _refusal(role, given, choice, shown)
    for role, _ in sorted(settings, key=lambda setting: setting[1] is None):
        if role in refusals:  # a missing location explains why each site has a quantity
            raise InputError(f"{file}: {refusals[role]}")
    if not columns.header and could_be_header(rows[0]) and "quantity" not in found:
        columns.doubts.append(f"found no header, so line {rows[0].line} is read as an item")
    return columns


def _numbered(rows: Sequence[Row], settings: ColumnSettings, file: str) -> dict[str, int]:
    width = max(len(row.cells) for row in rows)
    numbers = {role: given for role, given in settings if isinstance(given, int)}
    for role, number in numbers.items():
        if number > width:
            raise InputError(f"{file}: {_key(role)} is {number}, but the file has {width} columns.")
    return {role: number - 1 for role, number in numbers.items()}


def _doubts(role: str, choice: Selection, columns: Columns) -> list[str]:
    chosen = repr(columns.heading(choice.best[0].column))
    rival = choice.rival and repr(columns.heading(choice.rival.column))
    if rival and role == "product":
        doubt = f"rows with the same {chosen} were merged into one product, though {rival} differs"
    elif rival:
        doubt = f"took {chosen} for the {role}, though by {rival} far more rows are in stock"
    elif choice.doubtful:
        doubt = f"took {chosen} for the {role}, though it may mean something else"
    else:
        return []
    return [f"{doubt} (choose with {_key(role)})"]


def _refusal(role: str, given: str | None, choice: Selection, shown: Row) -> str:
    cells = [f"{n} {reprlib.repr(tidy(cell))}" for n, cell in enumerate(shown.cells, 1)]
    listed = f"Line {shown.line} has: {', '.join(cells[:_MOST_LISTED])}."
    if choice.best:
        first, second = (each.column for each in choice.best[:2])
        return (
            f"columns {first + 1} and {second + 1} could both be the {role}, and their values "
            f"disagree. Choose one with {_key(role)}. {listed}"
        )
    if given:
        hint = did_you_mean(given, map(tidy, shown.cells)) or f" {listed}"
        return f"{_key(role)} is {given!r}, but no column that is left has this heading.{hint}"
    return (
        f"found no {role} column. {listed} Give headings or numbers, such as "
        f"--set 'inventory.columns={{product=1, location=2, quantity=3}}'.{_REQUIRED[role]}"
    )


def _key(role: str) -> str:
    return f"'inventory.columns.{role}'"
