"""Finding the row of a stock list that names its columns."""

import re
from collections.abc import Sequence
from statistics import median_low

from epcaw_sim.scenario.inventory.cells import is_number, text_of
from epcaw_sim.scenario.inventory.dates import is_date
from epcaw_sim.scenario.inventory.headings import Headings
from epcaw_sim.scenario.inventory.settings import ColumnSettings
from epcaw_sim.scenario.inventory.table import Row

TOP = 50  # rows in which the header is sought

_DIGIT = re.compile(r"\d")


def find_header(rows: Sequence[Row], settings: ColumnSettings) -> Row | None:
    """The fullest of the rows that name the most roles, or one that is unlike those below it."""
    top = rows[:TOP]
    best = max(top, key=lambda row: (_merit(row, settings), filled(row)))
    merit = _merit(best, settings)
    if merit < 2 and isinstance(settings.product, int) and isinstance(settings.location, int):
        # The file may have no header, and one usual word alone may be a product's name.
        return _unlike_the_rest(top, (settings.product - 1, settings.location - 1))
    return best if merit else None


def filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def could_be_header(row: Row) -> bool:
    return not any(map(_is_value, row.cells))


def _merit(row: Row, settings: ColumnSettings) -> int:
    headings = Headings(row)
    named = {role: given if isinstance(given, str) else None for role, given in settings}
    return sum(
        2 if given else 1 for role, given in named.items() if headings.candidates(role, given)
    )


def _unlike_the_rest(top: Sequence[Row], columns: Sequence[int]) -> Row | None:
    """The first full row, if it has words where all the rows below have numbers or codes."""
    usual = median_low(map(filled, top))
    first, *below = [row for row in top if filled(row) >= usual]
    skipped = top[: top.index(first)]  # titles, which name no product and place
    if not below or not could_be_header(first) or any(_is_item(row, columns) for row in skipped):
        return None
    if any(_DIGIT.search(first.cell(column)) for column in columns):
        return None
    over_codes = all(_DIGIT.search(row.cell(column)) for row in below for column in columns)
    over_values = any(
        text_of(first, column) and all(_is_value(text_of(row, column)) for row in below)
        for column in range(len(first.cells))
    )
    return first if over_codes or over_values else None


def _is_item(row: Row, columns: Sequence[int]) -> bool:
    return all(text_of(row, column) for column in columns)


def _is_value(text: str) -> bool:
    return is_number(text) or is_date(text)
