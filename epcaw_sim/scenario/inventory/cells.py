"""What one cell of a stock list says."""

import re
import unicodedata

from epcaw_sim.scenario.inventory.stock import MAX_NAME
from epcaw_sim.scenario.inventory.table import Row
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


def text_of(row: Row, column: int | None) -> str:
    """Empty for the ways in which exports write "nothing"."""
    text = tidy(row.cell(column))
    if quoted := _AS_TEXT.fullmatch(text):
        text = quoted[1].strip()
    return "" if text.casefold() in _NOTHING else text


def is_total(text: str) -> bool:
    return text.casefold().rstrip(":") in _TOTALS


def is_number(text: str) -> bool:
    return _number(text) is not None


def lack(quantity: str) -> str:
    """Why this quantity is no stock; empty if it is."""
    if not quantity:
        return "it has no quantity"
    number = _number(quantity)
    if number is None:
        return "its quantity is not a number"
    if not re.search("[1-9]", number["digits"]):
        return "its quantity is 0"
    return "its quantity is negative" if number["minus"] or number["after"] else ""


def _number(text: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(unicodedata.normalize("NFKC", text[:MAX_NAME]))
