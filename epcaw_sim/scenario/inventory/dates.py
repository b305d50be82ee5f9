"""Reading a column of dates. Nothing here depends on the clock or the locale."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import get_args

from epcaw_sim.errors import InputError
from epcaw_sim.scenario.inventory.settings import DateOrder
from epcaw_sim.scenario.inventory.words import words_of

Readings = dict[DateOrder, date]

_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_YEARS = range(1971, 2100)  # databases write 1900, 1970 or 9999 for "never"
_LONGEST = 60  # characters
_TIME = re.compile(r"(t|\b)\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|[+-]\d\d:?(\d\d)?)?")
_WEEKDAY = re.compile(r"^[^\W\d]+\.?,")
_PART = re.compile(r"\d+|[a-z]+")
_MONTHS = tuple(  # how each name starts in English, German, French and Spanish
    re.compile(start)
    for start in (
        *("jan|ene", "feb|fev", "mar|mrz", "apr|avr|abr", "ma[yi]", "jun|juin"),
        *("jul|juil", "aug|aou|ago", "sep", "o[ck]t", "nov", "de[cz]|dic"),
    )
)


def read_dates(
    lines: Mapping[str, int], order: DateOrder | None, file: str
) -> tuple[dict[str, date], DateOrder | None]:
    """The date of each text that is one, and the order of day and month if that mattered.

    `lines` gives the first line on which each text stands.
    """
    readings = {text: found for text in lines if (found := _readings(text, order))}
    unsure = {text: each for text, each in readings.items() if not _is_plain(each)}
    if not unsure:
        return {text: each[_ORDERS[0]] for text, each in readings.items()}, None
    order = order or _order_of(unsure, lines, file)
    return {text: each[order] for text, each in readings.items() if order in each}, order


def is_date(text: str) -> bool:
    return bool(_readings(text, None))


def _is_plain(readings: Readings) -> bool:
    return len(readings) == len(_ORDERS) and len(set(readings.values())) == 1


def _order_of(unsure: Mapping[str, Readings], lines: Mapping[str, int], file: str) -> DateOrder:
    """The one order in which every date can be read."""
    possible, witness = list(_ORDERS), ""
    for text, readings in unsure.items():
        left = [order for order in possible if order in readings]
        if not left:
            raise InputError(
                f"{file}, line {lines[text]}: {text!r} is {' or '.join(readings)}, but {witness!r} "
                f"on line {lines[witness]} is not. Mend one, or set 'inventory.dates'."
            )
        if left != possible:
            possible, witness = left, text
    for text, readings in unsure.items():
        if len({readings[order] for order in possible}) > 1:
            meanings = " or ".join(f'"{order}" ({readings[order]})' for order in possible)
            raise InputError(
                f"{file}, line {lines[text]}: the date {text!r} has more than one reading, and no "
                f"other date settles it. Set 'inventory.dates' to {meanings}."
            )
    return possible[0]


def _readings(text: str, order: DateOrder | None) -> Readings:
    """What the text means in each order in which it is a date."""
    if len(text) > _LONGEST:
        return {}
    text = _TIME.sub(" ", _WEEKDAY.sub("", text.casefold())).strip()
    if stamp := re.fullmatch(r"([0-9]{5})([.,][0-9]+)?|([0-9]{10})(\.[0-9]+|[0-9]{3})?", text):
        # A spreadsheet's count of days, or Unix time in seconds or milliseconds.
        start, days = (date(1899, 12, 30), int(stamp[1])) if stamp[1] else (date(1970, 1, 1), 0)
        day = start + timedelta(days, int(stamp[3] or 0))
        return _in_any_order(day.year, day.month, day.day)
    if packed := re.fullmatch(r"([0-9]{4})([0-9]{2})([0-9]{2})(t?[0-9]{6}z?)?", text):
        return _in_any_order(*map(int, packed.groups()[:3]))
    parts = _PART.findall(" ".join(words_of(text)))
    numbers = [part for part in parts if part.isdigit()]
    months = [n for part in parts for n, name in enumerate(_MONTHS, 1) if name.match(part)]
    if len(numbers) == 2 and months:
        year, day_of_month = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return _in_any_order(_year(year), months[-1], int(day_of_month))
    if len(numbers) != 3:
        return {}
    first, second, third = numbers
    if len(first) == 4:
        return _in_any_order(int(first), int(second), int(third))
    found = {
        _ORDERS[0]: _date(_year(third), int(second), int(first)),
        _ORDERS[1]: _date(_year(third), int(first), int(second)),
    }
    # 25-08-07 may well start with its year. Few write 25/08/07 so, and they can say that they do.
    if len(third) <= 2 and ("-" in text or order == _ORDERS[2]):
        found[_ORDERS[2]] = _date(_year(first), int(second), int(third))
    return {order: day for order, day in found.items() if day}


def _in_any_order(year: int, month: int, day: int) -> Readings:
    found = _date(year, month, day)
    return dict.fromkeys(_ORDERS, found) if found else {}


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) != 2 else 1900 if int(digits) >= 70 else 2000)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in _YEARS else None
    except (ValueError, OverflowError):
        return None
