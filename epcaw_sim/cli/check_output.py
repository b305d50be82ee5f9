"""What `epcaw check` prints of an inventory and of a map."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text
from scipy import ndimage

from epcaw_sim.cli.output import print_rows
from epcaw_sim.core.floor import FloorPlan, Terrain
from epcaw_sim.scenario.own_format import LEGEND

_MOST_LISTED = 12  # on one row; --json has them all
_SYMBOLS = {terrain: symbol for symbol, terrain in LEGEND.items()}
_STYLES = {
    Terrain.FLOOR: "dim",
    Terrain.WALL: "",
    Terrain.RACK: "blue",
    Terrain.GATE: "bold red",
    Terrain.CHARGER: "bold yellow",
    Terrain.DOCK: "bold green",
}


def print_account(account: Mapping[str, Any]) -> None:
    print_rows(_how_read(account), f"\nInventory {account['file']}")
    areas = defaultdict(list)
    for area in account["areas"]:
        areas[area["zone"]].append(area)
    print_rows((_zone_row(zone, own) for zone, own in areas.items()), "\nItems by zone")
    for key, title in (("left_out", "Rows left out"), ("undated", "Items with no count date")):
        if account[key]:
            print_rows(_by_reason(account[key]), f"\n{title}")


def _how_read(account: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    line, left_out = account["header_line"], len(account["left_out"])
    header = f"header on line {line}" if line else "no header"
    yield "format", f"parted by {account['separator']}, {header}"
    without = {"quantity": "none: every row is in stock", "counted": "none"}
    for role, column in account["columns"].items():
        named = f", {column['heading']}" if column and column["heading"] else ""
        yield role, f"column {column['number']}{named}" if column else without[role]
    if account["variants"]:
        yield "variants", f"told apart by {_some(account['variants'])}"
    yield "rows", f"{account['rows'] - left_out:,} became items, {left_out:,} left out"
    ages = "{:,} to {:,} steps".format(*account["ages"])
    if account["today"] is None:
        yield "ages", f"{ages}, spread over stock.count_every"
        return
    order = f", read {account['dates']}" if account["dates"] else ""
    yield "dates", f"step 0 is on {account['today']}{order}"
    yield "ages", f"{ages}, at {account['steps_a_day']:g} steps a day"
    if account["too_old"]:
        yield "", f"{account['too_old']:,} older than inventory.oldest count as that old"
    if account["too_new"]:
        yield "", f"{account['too_new']:,} dated after inventory.today count as new"


def _zone_row(zone: str, areas: Sequence[Mapping[str, Any]]) -> tuple[str, str, str]:
    names = ["by its name" if area["by_name"] else area["area"] for area in areas]
    return zone, f"{sum(area['items'] for area in areas):,}", _some(names)


def _by_reason(remarks: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str, str]]:
    lines = defaultdict(list)
    for remark in remarks:
        lines[remark["reason"]].append(str(remark["line"]))
    for reason, own in lines.items():
        yield f"{len(own):,}", reason, f"line{'s' * (len(own) > 1)} {_some(own)}"


def _some(words: Sequence[str]) -> str:
    more = len(words) - _MOST_LISTED
    return ", ".join(words[:_MOST_LISTED]) + f" and {more:,} more (see --json)" * (more > 0)


def print_floor(floor: FloorPlan) -> None:
    """In the map file's symbols, as wide as the terminal allows, with each zone's name on it."""
    console = Console(markup=False, emoji=False, highlight=False)
    stride, wide = math.ceil(floor.width / console.width), 1 + (2 * floor.width <= console.width)
    shown = _reduced(floor.terrain, stride).repeat(wide, axis=1)
    rows = [[(_SYMBOLS[cell], _STYLES[cell]) for cell in row] for row in shown.tolist()]
    if wide == 2:  # a character is twice as high as it is wide
        for y, x in np.argwhere(~np.isin(floor.terrain, (Terrain.WALL, Terrain.RACK))):
            rows[y][2 * x + 1] = (" ", "")
    free = np.isin(shown, (Terrain.FLOOR, Terrain.RACK))
    zones = floor.zones[::stride, ::stride].repeat(wide, axis=1)
    for zone, name in enumerate(floor.zone_names):
        room = free & (zones == zone)
        on_floor = room & (shown == Terrain.FLOOR)
        # A long name is shortened sooner than left out, and covers racks only if it must.
        for label, cells in product((f"[{name}]", f"[{name[:2]}]"), (on_floor, room)):
            if len(starts := _starts(cells, len(label))):
                y, x = starts[0]
                rows[y][x : x + len(label)] = [(letter, "bold") for letter in label]
                break
    console.print()
    for row in rows:
        console.print(Text.assemble(*row), soft_wrap=True)
    key = "  ".join(f"{symbol} {terrain.name.lower()}" for symbol, terrain in LEGEND.items())
    console.print(key)
    if stride > 1:
        console.print(f"Each character is {stride} by {stride} cells. --save FILE.png shows all.")


def _reduced(terrain: np.ndarray, stride: int) -> np.ndarray:
    """One cell of each square, unless a gate, charger or dock is in it."""
    shown = terrain[::stride, ::stride].copy()
    for rare in (Terrain.GATE, Terrain.CHARGER, Terrain.DOCK):
        ys, xs = np.nonzero(terrain == rare)
        shown[ys // stride, xs // stride] = rare
    return shown


def _starts(cells: np.ndarray, length: int) -> np.ndarray:
    """(y, x) of each cell from which `length` of these cells run to the right."""
    run = ndimage.minimum_filter1d(cells, length, mode="constant", origin=-(length // 2))
    return np.argwhere(run)
