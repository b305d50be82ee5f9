"""Reading a map in any format, told apart by content, and writing one in ours."""

from pathlib import Path

from epcaw_sim.core.floor import FloorPlan
from epcaw_sim.errors import InputError
from epcaw_sim.files.reading import read_text
from epcaw_sim.scenario.grid import split_lines
from epcaw_sim.scenario.own_format import is_own, map_text, read_own
from epcaw_sim.scenario.public_formats import (
    is_octile,
    is_pogema,
    is_rware,
    read_octile,
    read_pogema,
    read_rware,
)
from epcaw_sim.scenario.zoning import with_automatic_zones

__all__ = ["map_text", "parse_map", "read_map"]


def read_map(path: str | Path, zones: int | None = None) -> FloorPlan:
    """The floor in a map file. A map that names no zones gets about `zones` of them."""
    return parse_map(read_text(path), str(path), zones)


def parse_map(text: str, name: str, zones: int | None = None) -> FloorPlan:
    """As `read_map`, from a file's text. Errors call the file `name`."""
    lines = split_lines(text, name)
    if not lines:
        raise InputError(f"{name}: the map is empty.")
    if is_own(lines):
        return read_own(lines, zones)
    if is_octile(lines):
        return with_automatic_zones(read_octile(lines), zones)
    if is_pogema(lines):
        return with_automatic_zones(read_pogema(lines), zones)
    if is_rware(lines):
        return with_automatic_zones(read_rware(lines), zones)
    raise lines[0].error(
        "this is not a map. A map starts with `epcaw-map 1`, with `type octile`, with an RWARE "
        "row of `.`, `x` and `g`, or with a POGEMA row of `.` and `#`. A scenario file's name "
        "ends in .toml.",
        lines[0].column_of(0),
    )
