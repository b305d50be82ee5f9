"""Where several headings could serve, choosing by the values below them."""

from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import chain
from typing import NamedTuple

from epcaw_sim.scenario.inventory.cells import is_number, is_total, lack, text_of
from epcaw_sim.scenario.inventory.dates import is_date
from epcaw_sim.scenario.inventory.headings import HeadingMatch, Sort
from epcaw_sim.scenario.inventory.stock import zone_finder
from epcaw_sim.scenario.inventory.table import Row

_SAMPLE = 5_000  # rows

Matches = Sequence[HeadingMatch]


class Selection(NamedTuple):
    best: Matches  # one; none; or several that disagree, with nothing to settle it
    rival: HeadingMatch | None = None  # a less likely one, which gives a very different result
    doubtful: bool = False  # the heading of the best may well mean something else
    variants: Sequence[int] = ()  # columns whose values complete a product's name


class RowSample:
    """Rows from all through a list, by column. Case doesn't tell values apart."""

    def __init__(self, body: Sequence[Row]) -> None:
        self._rows = body[:: 1 + len(body) // _SAMPLE]
        self._columns: dict[int, list[str]] = {}

    def __getitem__(self, column: int) -> list[str]:
        if column not in self._columns:
            self._columns[column] = [text_of(row, column).casefold() for row in self._rows]
        return self._columns[column]

    def in_stock(self, quantity: int) -> "RowSample":
        """The rows that will become items, if there are any."""
        rows = [row for row in self._rows if _is_stock(text_of(row, quantity))]
        return RowSample(rows) if rows else self

    def share(self, column: int, test: Callable[[str], bool] = bool) -> float:
        return sum(map(test, self[column])) / max(1, len(self._rows))

    def values(self, column: int) -> set[str]:
        return {text for text in self[column] if text and not is_total(text)}

    def grouping(self, column: int) -> tuple[int, ...]:
        """Equal for two columns that put the same rows together, and leave the same ones empty."""
        numbers = {"": 0}
        return tuple(numbers.setdefault(text, len(numbers)) for text in self[column])

    def splits(self, columns: Sequence[int], by: int) -> bool:
        """Whether two rows are alike in these columns, and have two values in the column `by`."""
        rows = zip(self[by], *(self[column] for column in columns), strict=True)
        distinct = {row for row in rows if all(row[:2])}
        return len(distinct) > len({row[1:] for row in distinct})


def choose_quantity(candidates: Matches, sample: RowSample) -> Selection:
    numeric = [each for each in candidates if sample.share(each.column, is_number)]
    stocked = {each: sample.share(each.column, _is_stock) for each in numeric}
    plain = [each for each in numeric if each.sort == Sort.PLAIN and stocked[each]]

    def unfinished(each: HeadingMatch) -> bool:
        """A count that has reached few rows or none says less than the stock on record."""
        sparse = not stocked[each] or sample.share(each.column) <= 0.5
        return (
            each.sort == Sort.RECOUNT and sparse and any(stocked[p] > stocked[each] for p in plain)
        )

    usable = [each for each in numeric if not unfinished(each)]
    best = _settled(
        usable or _in_use(candidates, sample),
        sample,
        lambda column: tuple(map(_is_stock, sample[column])),
    )
    if not best:
        return Selection(best)
    fuller = (each for each in plain if stocked[each] >= 2 * stocked.get(best[0], 0))
    return Selection(best, next(fuller, None), best[0].sort == Sort.DOUBTFUL)


def choose_product(candidates: Matches, sample: RowSample, options: Matches) -> Selection:
    """`options` are columns such as a colour or a size."""
    best = _settled(_in_use(candidates, sample, most=True), sample, sample.grouping)
    if not best:
        return Selection(best)
    own = best[0].column
    variants = [each for each in options if sample.splits([own], each.column)]
    if best[0].sort == Sort.NAME:
        parts = [each.column for each in variants]
        finer = (each for each in candidates if sample.splits([own, *parts], each.column))
        return Selection(best, next(finer, None), variants=parts)
    # The rows of one code may differ in their wording, which matters only if most are merged.
    least = 2 * len(sample.values(own))
    finer = (each for each in candidates if len(sample.values(each.column)) >= least)
    return Selection(best, next(chain(variants, finer), None))


def choose_location(candidates: Matches, sample: RowSample, zones: Sequence[str]) -> Selection:
    """A column with one value, such as the site's name, places nothing unless it names a zone."""
    usable, zone_of = _in_use(candidates, sample, most=True), zone_finder(zones)

    def places(values: Collection[str]) -> bool:
        return len(values) > 1 or any(zone_of(value) is not None for value in values)

    telling = [each for each in usable if places(sample.values(each.column))]
    sure = [each for each in telling if each == usable[0] or not _is_ordinal(each, sample)]
    best = _settled(sure or usable, sample, sample.grouping)
    return Selection(best, doubtful=any(_is_ordinal(each, sample) for each in best))


def choose_counted(candidates: Matches, sample: RowSample) -> Selection:
    dated = [each for each in candidates if any(map(is_date, sample[each.column]))]
    # "Counted" may head the quantities that were counted.
    others = [each for each in candidates if sample.share(each.column, is_number) <= 0.5]
    return Selection(_settled(dated or _in_use(others, sample), sample, lambda c: tuple(sample[c])))


def _is_ordinal(location: HeadingMatch, sample: RowSample) -> bool:
    """Over bare numbers, "Position" is more often a row's place in a shop's catalogue."""
    return location.sort == Sort.DOUBTFUL and all(map(str.isdigit, sample.values(location.column)))


def _is_stock(quantity: str) -> bool:
    return not lack(quantity)


def _in_use(candidates: Matches, sample: RowSample, *, most: bool = False) -> Matches:
    """Those with values, in `most` rows if any has; failing that, the likeliest."""
    for least in (0.5 * most, 0):
        if used := [each for each in candidates if sample.share(each.column) > least]:
            return used
    return candidates[:1]


def _settled(usable: Matches, sample: RowSample, result: Callable[[int], Hashable]) -> Matches:
    """Of the likeliest, the first that gives each result."""
    likeliest = [each for each in usable if each.rank == usable[0].rank]
    by_result: dict[Hashable, HeadingMatch] = {}
    for each in _in_use(likeliest, sample, most=True):
        by_result.setdefault(result(each.column), each)
    return list(by_result.values())
