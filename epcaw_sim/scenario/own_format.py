"""Reading and writing our own map format, the only one with named zones, chargers and gates."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from epcaw_sim.core.floor import FloorPlan, Terrain
from epcaw_sim.files.formats import check_version
from epcaw_sim.scenario.cells import Cells, Mask, drivable
from epcaw_sim.scenario.grid import Grid, Line, read_grid
from epcaw_sim.scenario.reach import connected_terrain
from epcaw_sim.scenario.zoning import with_automatic_zones

MAX_GATES = 60
MAX_NAMED_ZONES = 100
MAX_ZONE_NAME = 60  # characters

_MAGIC = "epcaw-map"
_VERSION = "1"
LEGEND = {
    ".": Terrain.FLOOR,
    "#": Terrain.WALL,
    "R": Terrain.RACK,
    "D": Terrain.DOCK,
    "C": Terrain.CHARGER,
    "G": Terrain.GATE,
}
_SPAN = r"([0-9]{1,9})(?: ?[-–] ?([0-9]{1,9}))?"  # word processors turn a hyphen into a dash
_RECTANGLE = re.compile(rf"x ?{_SPAN} ?,? ?y ?{_SPAN}")


def is_own(lines: Sequence[Line]) -> bool:
    return lines[0].text.lstrip().lower().startswith((_MAGIC, ";"))


def read_own(lines: Sequence[Line], zones: int | None) -> FloorPlan:
    zone_lines, rows = _split_header(lines)
    grid = read_grid(rows, LEGEND)
    for needed, symbol in (("dock", "D"), ("rack", "R")):
        if not grid.marked(symbol).any():
            raise grid.error(f"the map has no {needed}. Mark one with `{symbol}`.")
    gates = grid.marked("G")
    surplus = gates & (gates.cumsum().reshape(gates.shape) > MAX_GATES)
    grid.refuse(surplus, f"a map may have at most {MAX_GATES} gates, and this is one more.")
    terrain = connected_terrain(grid)
    if zone_lines:
        return _with_named_zones(grid, terrain, zone_lines)
    return with_automatic_zones(terrain, zones)


def map_text(floor: FloorPlan) -> str:
    """The floor in our own format, with its zones spelt out. It reads back exactly."""
    lines = [f"{_MAGIC} {_VERSION}"]
    for index, (rows, columns) in enumerate(ndimage.find_objects(floor.zones + 1)):
        for left, right, top, bottom in _rectangles(floor.zones[rows, columns] == index):
            lines.append(
                f"zone {floor.zone_names[index]}: "
                f"x {columns.start + left}-{columns.start + right}, "
                f"y {rows.start + top}-{rows.start + bottom}"
            )
    symbols = np.array([ord(symbol) for symbol in sorted(LEGEND, key=LEGEND.__getitem__)], "u1")
    lines += ["grid", *(row.tobytes().decode() for row in symbols[floor.terrain])]
    return "\n".join(lines) + "\n"


def _split_header(lines: Sequence[Line]) -> tuple[Sequence[Line], Sequence[Line]]:
    """The zone lines, and the grid's rows."""
    first, *rest = [line for line in lines if not line.text.lstrip().startswith(";")] or lines
    words = first.text.lower().split()
    if words != [_MAGIC, _VERSION]:
        if named := re.fullmatch(rf"{_MAGIC} ([0-9]{{1,9}})", " ".join(words)):
            check_version(f"{first.file}, line {first.number}", "map", int(named[1]), int(_VERSION))
        raise first.error(f"the first line should be `{_MAGIC} {_VERSION}`.")
    for index, line in enumerate(rest):
        words = line.text.lower().split()
        if words == ["grid"]:
            if line is rest[-1]:
                raise line.error("the grid has no rows.")
            return rest[:index], rest[index + 1 :]
        if words[0] != "zone":
            raise line.error("expected a `zone` line, or the line `grid` before the rows.")
    raise lines[-1].error("the file ends before the line `grid`.")


def _with_named_zones(grid: Grid, terrain: Cells, lines: Sequence[Line]) -> FloorPlan:
    zones = np.full(terrain.shape, -1, np.int16)
    indices: dict[str, int] = {}  # by name in folded case
    names: list[str] = []
    first_lines: list[Line] = []
    for line in lines:
        name, area = _read_zone(line, *terrain.shape)
        if (taken := zones[area].max()) >= 0:
            raise line.error(f"this rectangle overlaps one of zone {names[taken]!r}.")
        if name.casefold() not in indices:
            if len(names) == MAX_NAMED_ZONES:
                raise line.error(f"a map may name at most {MAX_NAMED_ZONES:,} zones.")
            indices[name.casefold()] = len(names)
            names.append(name)
            first_lines.append(line)
        zones[area] = indices[name.casefold()]
    racks = terrain == Terrain.RACK
    grid.refuse(racks & (zones < 0), "this rack is outside every zone.")
    for needed, cells in (("rack", racks), ("cell that a robot can reach", drivable(terrain))):
        if len(lacking := np.setdiff1d(np.arange(len(names)), zones[cells])):
            raise first_lines[lacking[0]].error(f"zone {names[lacking[0]]!r} has no {needed}.")
    return FloorPlan(terrain, zones, tuple(names))


def _read_zone(line: Line, height: int, width: int) -> tuple[str, tuple[slice, slice]]:
    """A zone line's name, and its rows and columns."""
    head, _, tail = " ".join(line.text.split()).rpartition(":")
    name = head[len("zone") :].strip()
    rectangle = _RECTANGLE.fullmatch(tail.strip().lower())
    if not name or not rectangle:
        raise line.error("a zone line should look like `zone North East: x 10-18, y 1-8`.")
    if name.casefold() == "missing":
        raise line.error("a zone can't be named 'missing', which is the place of lost items.")
    if len(name) > MAX_ZONE_NAME or not name.isprintable():
        raise line.error(f"a zone's name should be at most {MAX_ZONE_NAME} printable characters.")
    left, right, top, bottom = rectangle.groups()
    columns = _read_span(line, "x", int(left), int(right or left), width)
    return name, (_read_span(line, "y", int(top), int(bottom or top), height), columns)


def _read_span(line: Line, axis: str, first: int, last: int, size: int) -> slice:
    if first > last:
        raise line.error(f"{axis} {first}-{last} runs backwards.")
    if last >= size:
        raise line.error(f"{axis} {last} is off the map, where {axis} runs from 0 to {size - 1}.")
    return slice(first, last + 1)


def _rectangles(cells: Mask) -> Iterator[tuple[int, int, int, int]]:
    """Inclusive (left, right, top, bottom) rectangles that cover the cells once."""
    tops: dict[tuple[int, int], int] = {}  # where each run of cells in the last row began
    for y, row in enumerate(np.pad(cells, ((0, 1), (1, 1)))):
        changes = np.flatnonzero(row[1:] != row[:-1]).tolist()
        runs = {run: tops.pop(run, y) for run in zip(changes[::2], changes[1::2], strict=True)}
        for (left, stop), top in tops.items():
            yield left, stop - 1, top, y - 1
        tops = runs
