"""An inventory's items, and the records that they start with on a given map."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from epcaw_sim.scenario.inventory.settings import InventorySettings
from epcaw_sim.scenario.inventory.words import words_of

MAX_ITEMS = 20_000
MAX_NAME = 200  # characters of a product or a location

# A number stays with a word before it: `source-1` and `Aisle-12` are one part each.
_PART = re.compile(r"\s*[^\W\d_]{4,}[-_.]\d+(?![^\W_])|[^-–/\\._>:|,;]+")
_NUMBER = re.compile(r"([0-9]+)")
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over [0, 1), however many are taken


class Item(NamedTuple):
    product: str
    location: str
    counted: date | None


class Placing(NamedTuple):
    zone: int
    area: str  # the leading part of the location, or the zone's own name
    by_name: bool


@dataclass(frozen=True)
class Inventory:
    items: tuple[Item, ...]  # a product's are consecutive

    @cached_property
    def counts(self) -> Counter[str]:
        """Items of each product, in the products' order."""
        return Counter(item.product for item in self.items)

    def today(self, settings: InventorySettings) -> date | None:
        dates = (item.counted for item in self.items if item.counted)
        return settings.today or max(dates, default=None)

    def ages(self, settings: InventorySettings, trip: float, cycle: int) -> list[int]:
        """In steps. Undated records are spread evenly over the `cycle` steps between two counts."""
        today = self.today(settings)
        return [
            round(min(max(0, (today - item.counted).days), settings.oldest) * settings.day * trip)
            if today and item.counted
            else int((index + 1) * _GOLDEN % 1 * cycle)
            for index, item in enumerate(self.items)
        ]

    def placings(self, zones: Sequence[str], depth: int | None) -> list[Placing]:
        """Each item's zone: the one that its location names, or else the one dealt to its area."""
        zone_of = zone_finder(zones)
        placed, paths = {}, {}
        for location in dict.fromkeys(item.location for item in self.items):
            zone = zone_of(location)
            if zone is None:
                paths[location] = _leads(location)
            else:
                placed[location] = Placing(zone, zones[zone], True)
        depth = depth or _telling_depth(paths.values())
        area_of = {location: leads[:depth][-1] for location, leads in paths.items()}
        names = {_key(area): area for area in reversed(area_of.values())}
        taken = {placing.zone for placing in placed.values()}
        free = [zone for zone in range(len(zones)) if zone not in taken] or range(len(zones))
        dealt = {
            key: Placing(free[rank * len(free) // len(names)], names[key], False)
            for rank, key in enumerate(sorted(names, key=_in_natural_order))
        }
        placed |= {location: dealt[_key(area)] for location, area in area_of.items()}
        return [placed[item.location] for item in self.items]


def zone_finder(zones: Sequence[str]) -> Callable[[str], int | None]:
    """A function that gives the zone with whose name a location starts, if there is one."""
    # Names such as `A+` and `A-` have one key, so a name as it is spelt counts first.
    named = {spell(name): zone for spell in (_key, str.casefold) for zone, name in enumerate(zones)}

    def zone_of(location: str) -> int | None:
        starts = [*accumulate(words_of(location[:MAX_NAME]), "{} {}".format), location.casefold()]
        return next((named[start] for start in reversed(starts) if start in named), None)

    return zone_of


def _leads(location: str) -> list[str]:
    """`RM1`, `RM1-RACK1` and `RM1-RACK1-SHELF1`."""
    ends = [part.end() for part in _PART.finditer(location) if part[0].strip()]
    return [location[:end].strip() for end in ends[:20]] or [location]


def _telling_depth(paths: Iterable[Sequence[str]]) -> int:
    """Past the parts that every path shares, such as the warehouse's own name."""
    paths = list(paths)
    deepest = max(map(len, paths), default=1)
    differs = (n for n in range(1, deepest) if len({_key(path[:n][-1]) for path in paths}) > 1)
    return next(differs, deepest)


def _key(name: str) -> str:
    return " ".join(words_of(name)) or name


def _in_natural_order(key: str) -> tuple[list[int | str], str]:
    """Aisle 2 comes before aisle 10."""
    return [int(run) if n % 2 else run for n, run in enumerate(_NUMBER.split(key))], key
