"""Finding the header, and in it the columns that an inventory needs."""

import re
import reprlib
from collections.abc import Sequence
from typing import NamedTuple

from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.scenario.inventory.settings import ColumnSettings
from epcaw_sim.scenario.inventory.table import Row
from epcaw_sim.scenario.inventory.words import tidy, words_of

REQUIRED = ("product", "location")

_TOP = 50  # rows in which the header is sought
_SAMPLE = 5_000  # rows that show whether a column is in use
_LONGEST_HEADING = 100
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CODE = "(code|id|no|nr|num|number|nummer|ref|reference)"
_AMOUNT = "(quantity|qty|qoh|count|stock|onhand|instock|units)"
_COUNT = "(counted|(cycle|stock|physical)?count|stocktake|inventory|audit(ed)?|checked|verified)"
_GOODS = "(product|item|part|article|material|artikel|produkt|produit|producto|articulo)"

# Headings with no case, spaces, accents or punctuation. An earlier pattern is preferred.
_USUAL = {
    "product": (
        f"({_GOODS}|variant|seller)?sku{_CODE}?",
        f"({_GOODS}|stock){_CODE}",
        _GOODS,
        f"{_GOODS}(name|description)",
        "code|codigo|reference|barcode|upc|ean|gtin",
        "name|title|description|bezeichnung|designation",
    ),
    "location": (
        f"zone({_CODE}|name)?",
        f"(bin|storage|stock|shelf|warehouse)location({_CODE}|name)?",
        f"(location|loc|locator)({_CODE}|name)?|lagerplatz|lagerort|emplacement|ubicacion",
        f"(area|room|aisle)({_CODE}|name)?",
        f"(storage)?bin({_CODE}|name)?",
        f"(rack|shelf|slot|place|position)({_CODE}|name)?",
        f"(source|warehouse|site|store|stockroom)({_CODE}|name)?|lager|standort|almacen",
    ),
    "quantity": (
        f"(physical|counted|actual){_AMOUNT}|{_AMOUNT}counted",
        f"{_AMOUNT}?(onhand|instock){_AMOUNT}?|qoh|soh",
        "quantity|qty|menge|bestand|anzahl|quantite|qte|cantidad|existencias",
        f"(current|total|inventory|stock)?{_AMOUNT}(level)?|balance|pieces|pcs",
        f"{_AMOUNT}?(available|unrestricted){_AMOUNT}?",
        "(?!.*(min|max|order|reserv|alloc|pack|case|unit|safety|transit|sold))"
        ".*(quantity|qty|qoh|onhand).*",
    ),
    "counted": (
        f"(date(of)?)?last{_COUNT}(date|time|at|on)?",
        f"date(of)?{_COUNT}|{_COUNT}(date|time|at|on)|counted",
        "zahldatum|inventurdatum|letzte(zahlung|inventur)|dernier(comptage|inventaire)"
        "|dated?inventaire|ultimo(re)?c(onteo|uento)",
        "(?!.*(next|due|account|discount)).*(last.*count(ed)?(at|on)?|count(ed)?date)",
        "(date)?(last)?(modified|updated?|seen)(date|at|on)?",
        "date|asof(date)?|datum|fecha",
    ),
}
_PATTERNS = {role: [re.compile(usual) for usual in each] for role, each in _USUAL.items()}


class Columns(NamedTuple):
    header: Row | None
    found: dict[str, int]  # by role, from 0

    def heading(self, role: str) -> str:
        return tidy(self.header.cell(self.found[role])) if self.header else ""


def find_columns(rows: Sequence[Row], settings: ColumnSettings, file: str) -> Columns:
    header = _header(rows[:_TOP], settings)
    body = rows[rows.index(header) + 1 :] if header else rows
    names = _names(header) if header else []
    widest = max(rows[:_TOP], key=lambda row: sum(map(bool, row.cells)))
    width = max(len(row.cells) for row in rows)
    found: dict[str, int] = {}
    # The columns that the user has named come first, so that no other role takes one of them.
    for role, given in sorted(settings, key=lambda setting: setting[1] is None):
        key = f"'inventory.columns.{role}'"
        if isinstance(given, int):
            if given > width:
                raise InputError(f"{file}: {key} is {given}, but the file has {width} columns.")
            found[role] = given - 1
            continue
        ranks = _candidates(names, role, given)
        free = [[column for column in rank if column not in found.values()] for rank in ranks]
        best = _likeliest(free, body, role in REQUIRED)
        if len(best) > 1:
            raise InputError(
                f"{file}: columns {best[0] + 1} and {best[1] + 1} could both be the {role}. "
                f"Choose one with {key}. {_listed(header or widest)}"
            )
        if best:
            found[role] = best[0]
        elif given:
            hint = did_you_mean(given, map(tidy, (header or widest).cells))
            raise InputError(
                f"{file}: {key} is {given!r}, but no column that is left has this heading."
                f"{hint or ' ' + _listed(header or widest)}"
            )
        elif role in REQUIRED:
            raise InputError(
                f"{file}: found no {role} column. {_listed(header or widest)} Give headings or "
                "numbers, such as --set 'inventory.columns={product=1, location=2, quantity=3}'."
            )
    return Columns(header, found)


def _header(top: Sequence[Row], settings: ColumnSettings) -> Row | None:
    """The first of the rows that name the most roles. One usual word alone may be a product's."""

    def merit(row: Row) -> int:
        names = _names(row)
        named = {role: given if isinstance(given, str) else None for role, given in settings}
        return sum(
            2 if given else 1
            for role, given in named.items()
            if any(_candidates(names, role, given))
        )

    best = max(top, key=merit)
    return best if merit(best) >= 2 else None


def _candidates(names: Sequence[tuple[str, str]], role: str, given: str | None) -> list[list[int]]:
    """Lists of equally likely columns, the likeliest list first."""
    if given is not None:
        wanted = _squeezed(given)
        return [[column for column, (name, _) in enumerate(names) if given and name == wanted]]
    return [
        [column for column, (_, name) in enumerate(names) if pattern.fullmatch(name)]
        for pattern in _PATTERNS[role]
    ]


def _likeliest(ranks: Sequence[list[int]], body: Sequence[Row], required: bool) -> list[int]:
    """The first rank's columns that have values; for a role that every row needs, in most rows."""
    sample = body[:: 1 + len(body) // _SAMPLE]
    filled = {c: sum(bool(row.cell(c).strip()) for row in sample) for rank in ranks for c in rank}
    for least in (len(sample) / 2 * required, 0):
        for rank in ranks:
            if best := [column for column in rank if filled[column] > least]:
                return best
    return next((rank[:1] for rank in ranks if rank), [])


def _names(row: Row) -> list[tuple[str, str]]:
    """Each heading whole, and without a remark such as `(pcs)`."""
    headings = [cell.strip()[:_LONGEST_HEADING] for cell in row.cells]
    return [(_squeezed(heading), _squeezed(_UNIT.sub("", heading))) for heading in headings]


def _squeezed(heading: str) -> str:
    return "".join(words_of(heading)) or heading.strip()


def _listed(row: Row) -> str:
    cells = [f"{n} {reprlib.repr(tidy(cell))}" for n, cell in enumerate(row.cells[:20], 1)]
    return f"Line {row.line} has: {', '.join(cells)}."
