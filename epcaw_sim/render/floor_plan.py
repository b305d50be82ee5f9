"""A picture of a floor with no episode on it."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pygame
from PIL import Image
from pygame import Rect

from epcaw_sim.core.floor import FloorPlan, Terrain
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, STRONG, Canvas, cut, width_of
from epcaw_sim.render.ground import Ground
from epcaw_sim.render.viewport import Projection

_SIDE = 1600  # pixels that the map's longer side is fitted into
_LEAST_WIDTH, _LARGEST_CELL, _MARGIN, _KEY = 640, 32, 16, 24  # pixels
_FURNITURE = {
    Terrain.DOCK: ("dock", theme.GOOD),
    Terrain.CHARGER: ("working", theme.TRUTH),
    Terrain.GATE: ("shut", theme.BAD),
}


def floor_picture(floor: FloorPlan, recorded: Sequence[int]) -> Image.Image:
    """Each zone is shaded by how often it is in `recorded`, the zones of the items' records."""
    cell = min(_LARGEST_CELL, max(1, _SIDE // max(floor.width, floor.height)))
    room = Rect(_MARGIN, _MARGIN, cell * floor.width, cell * floor.height)
    size = (max(_LEAST_WIDTH, room.right + _MARGIN), room.bottom + _KEY + 2 * _MARGIN)
    room.centerx = size[0] // 2
    view = Projection((room.x, room.y, room.width, room.height), cell, room.x, room.y, floor.width)
    canvas = Canvas(pygame.Surface(size))
    canvas.surface.fill(theme.PANEL)
    # All that the ground reads of an episode's header.
    header: Any = SimpleNamespace(
        terrain=floor.terrain,
        cell_zones=floor.zones,
        zones=floor.zone_names,
        width=floor.width,
        height=floor.height,
    )
    ground = Ground(header)
    counts = np.bincount(np.array(recorded, int), minlength=len(floor.zone_names))
    ground.draw(canvas.surface, view, 60 * counts / max(1, counts.max()), theme.LEDGER)
    for name, count, box in zip(floor.zone_names, counts, ground.zone_boxes, strict=True):
        zone = Rect(view.corner(*box.topleft), (cell * box.width, cell * box.height))
        _label(canvas, f"{name}: {count}" if count else name, zone)
    for terrain, (name, colour) in _FURNITURE.items():
        for index in np.flatnonzero(floor.terrain == terrain).tolist():
            canvas.icon(name, view.centre(index), max(9, cell - 2), colour)
    _key(canvas, Rect(_MARGIN, room.bottom + _MARGIN, size[0] - 2 * _MARGIN, _KEY), bool(recorded))
    return Image.frombytes("RGB", size, pygame.image.tobytes(canvas.surface, "RGB"))


def _label(canvas: Canvas, words: str, zone: Rect) -> None:
    place = Rect(0, 0, min(zone.width, width_of(words, STRONG) + 10), STRONG.line)
    place.center = zone.center
    canvas.box(place, theme.PANEL, 4)
    canvas.text(words, place, STRONG, theme.TEXT, "center")


def _key(canvas: Canvas, row: Rect, shaded: bool) -> None:
    entries = [("rack", "square", theme.RACK)]
    entries += [(terrain.name.lower(), *look) for terrain, look in _FURNITURE.items()]
    entries += [("items that the inventory puts in the zone", "square", theme.LEDGER)] * shaded
    for words, name, colour in entries:
        canvas.icon(name, cut(row, "left", 18, gap=6).center, 18, colour)
        cut(row, "left", canvas.text(words, row, BODY, theme.DIM).width, gap=18)
