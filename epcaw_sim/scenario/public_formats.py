"""The map formats of Moving AI, the League of Robot Runners, RWARE and POGEMA."""

import re
from collections.abc import Iterable, Sequence

from epcaw_sim.core.floor import Terrain
from epcaw_sim.scenario.cells import Cells, beside
from epcaw_sim.scenario.furnish import choose_chargers, choose_docks, choose_racks
from epcaw_sim.scenario.grid import Grid, Line, read_grid
from epcaw_sim.scenario.reach import connected_terrain

_OCTILE = {
    **dict.fromkeys(".GS", Terrain.FLOOR),
    **dict.fromkeys("@OTW", Terrain.WALL),
    "E": Terrain.DOCK,
}
_RWARE = {".": Terrain.FLOOR, "x": Terrain.RACK, "g": Terrain.DOCK}
_POGEMA = {".": Terrain.FLOOR, "#": Terrain.WALL}
_MIXING = "Walls go with marked racks or docks only in a map that starts with `epcaw-map 1`. "
_SIZE = re.compile(r"(height|width)\s+([0-9]{1,9})")


def is_octile(lines: Sequence[Line]) -> bool:
    return lines[0].text.lower().split()[0] in ("type", "height", "width")


def is_rware(lines: Sequence[Line]) -> bool:
    return _starts_with_row(lines, _RWARE)


def is_pogema(lines: Sequence[Line]) -> bool:
    text = "".join(line.text for line in lines).lower()
    return _starts_with_row(lines, _POGEMA) and text.count("#") > sum(map(text.count, "xg"))


def read_octile(lines: Sequence[Line]) -> Cells:
    """A Moving AI map; or, if it has an `E`, a League of Robot Runners map."""
    rows, width = _split_header(lines)
    grid = read_grid(rows, _OCTILE, width=width)
    terrain = connected_terrain(grid)
    # To Moving AI an `S` is only swampy floor.
    if grid.marked("E").any():
        stands = grid.marked("S")
        grid.refuse(stands & (terrain == Terrain.WALL), "no dock can reach this rack's `S` cell.")
        terrain[(grid.terrain == Terrain.WALL) & beside(stands)] = Terrain.RACK
    return _with_racks(grid, terrain)


def read_pogema(lines: Sequence[Line]) -> Cells:
    grid = read_grid(lines, _POGEMA, spaced=True, advice=_MIXING)
    return _with_racks(grid, connected_terrain(grid))


def read_rware(lines: Sequence[Line]) -> Cells:
    walled = any("#" in line.text for line in lines)
    grid = read_grid(lines, _RWARE, spaced=True, advice=_MIXING if walled else "")
    return _furnished(grid, connected_terrain(grid), "Mark one with `x`.")


def _starts_with_row(lines: Sequence[Line], legend: Iterable[str]) -> bool:
    """True also of a first row with a few typing errors, so that they get pointed out."""
    symbols = "".join(lines[0].text.lower().split())
    return 2 * sum(map(symbols.count, legend)) > len(symbols)


def _with_racks(grid: Grid, terrain: Cells) -> Cells:
    if not (terrain == Terrain.RACK).any():
        terrain[choose_racks(terrain)] = Terrain.RACK
    return _furnished(grid, terrain, "It needs a blocked cell beside the floor.")


def _furnished(grid: Grid, terrain: Cells, rack_advice: str) -> Cells:
    if not (terrain == Terrain.RACK).any():
        raise grid.error(f"the map has no rack. {rack_advice}")
    if not (terrain == Terrain.DOCK).any():
        terrain[choose_docks(terrain)] = Terrain.DOCK
    terrain[choose_chargers(terrain)] = Terrain.CHARGER
    return terrain


def _split_header(lines: Sequence[Line]) -> tuple[Sequence[Line], int]:
    """The rows under the header, and the width that it states."""
    sizes: dict[str, int] = {}
    for index, line in enumerate(lines):
        text = line.text.strip().lower()
        if size := _SIZE.fullmatch(text):
            sizes[size[1]] = int(size[2])
        elif text == "map" and len(sizes) == 2:
            rows = lines[index + 1 :]
            if not rows or len(rows) != sizes["height"]:
                blamed = rows[: sizes["height"] + 1][-1] if rows else line
                raise blamed.error(
                    f"the header gives a height of {sizes['height']}, "
                    f"but the map has {len(rows)} rows."
                )
            return rows, sizes["width"]
        elif not text.startswith("type"):
            break
    raise line.error("the header should be `type octile`, `height N`, `width N` and `map`.")
