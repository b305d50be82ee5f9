"""The parts of the map that never move: floor, walls, racks and zones."""

import numpy as np
import pygame
from pygame import Rect

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.frame import Header
from epcaw_sim.render import theme
from epcaw_sim.render.icons import icon
from epcaw_sim.render.viewport import Projection

DETAILED = 7  # pixels to a cell, from which each rack is drawn by itself
_BORDER = theme.mix(theme.FLOOR, theme.DIM, 0.3)


class Ground:
    def __init__(self, header: Header) -> None:
        self.terrain = np.reshape(header.terrain, (header.height, header.width))
        self.zones = np.reshape(header.cell_zones, self.terrain.shape)
        self.docks = np.flatnonzero(self.terrain == Terrain.DOCK).tolist()
        self.zone_boxes = [_box(self.zones == zone) for zone in range(len(header.zones))]
        self._drawn: tuple[Projection, pygame.Surface] | None = None
        self._shaded: tuple[object, pygame.Surface] | None = None

    def draw(
        self, surface: pygame.Surface, view: Projection, percents: Array, colour: theme.Colour
    ) -> None:
        """With each zone shaded by its percent."""
        if self._drawn is None or self._drawn[0] != view:
            self._drawn = view, self._plain(view)
        key = (view, percents.tobytes(), colour)
        if self._shaded is None or self._shaded[0] != key:
            picture = self._drawn[1].copy()
            # The root lifts small chances into sight.
            alpha = np.append(135 * (percents / 100) ** 0.75, 0).astype(np.uint8)
            seen = view.visible(len(self.zones))
            pixels = np.empty((*self.zones[seen].shape, 4), np.uint8)
            pixels[..., :3] = colour
            pixels[..., 3] = alpha[self.zones[seen]] * (self.terrain[seen] != Terrain.WALL)
            _paste(picture, view, seen, pixels)
            self._shaded = key, picture
        surface.blit(self._shaded[1], view.room[:2])

    def _plain(self, view: Projection) -> pygame.Surface:
        picture = pygame.Surface(view.room[2:])
        picture.fill(theme.PANEL)
        seen, detailed = view.visible(len(self.zones)), view.cell >= DETAILED
        colours = np.full((len(Terrain), 4), (*theme.FLOOR, 255), np.uint8)
        colours[Terrain.WALL, :3] = theme.WALL
        if not detailed:
            colours[Terrain.RACK, :3] = theme.mix(theme.FLOOR, theme.RACK, 0.7)
            colours[Terrain.DOCK, :3] = theme.mix(theme.FLOOR, theme.GOOD, 0.7)
        _paste(picture, view, seen, colours[self.terrain[seen]])
        self._draw_borders(picture, view, seen)
        if detailed:
            rack = icon("square", int(view.cell) - 2, theme.RACK)
            corners = _corners(view, seen, self.terrain[seen] == Terrain.RACK) + 1
            picture.fblits([(rack, corner) for corner in corners.tolist()])
        return picture

    def _draw_borders(
        self, picture: pygame.Surface, view: Projection, seen: tuple[slice, slice]
    ) -> None:
        zones, open_ = self.zones[seen], self.terrain[seen] != Terrain.WALL
        length = int(np.ceil(view.cell))
        for axis, size in ((0, (length, 1)), (1, (1, length))):
            before = np.roll(zones, 1, axis)
            edge = (zones != before) & open_ & np.roll(open_, 1, axis)
            edge &= (np.indices(zones.shape)[axis] > 0) & (np.maximum(zones, before) != NONE)
            for corner in _corners(view, seen, edge).tolist():
                picture.fill(_BORDER, Rect(corner, size).clip(picture.get_rect()))


def _box(mask: Array) -> Rect:
    rows, across = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return Rect(across[0], rows[0], across[-1] - across[0] + 1, rows[-1] - rows[0] + 1)


def _corners(view: Projection, seen: tuple[slice, slice], mask: Array) -> Array:
    """(cells, 2) pixels within the room, of the marked cells of those seen."""
    cells = np.argwhere(mask)[:, ::-1] + (seen[1].start, seen[0].start)
    origin = (view.left - view.room[0], view.top - view.room[1])
    return np.round(cells * view.cell + origin).astype(int)


def _paste(
    picture: pygame.Surface, view: Projection, seen: tuple[slice, slice], pixels: Array
) -> None:
    """`pixels` is RGBA, one for each cell seen."""
    left, top = view.corner(seen[1].start, seen[0].start)
    right, bottom = view.corner(seen[1].stop, seen[0].stop)
    small = pygame.image.frombuffer(
        pixels[..., [2, 1, 0, 3]].tobytes(), pixels.shape[1::-1], "BGRA"
    )
    size = (max(1, right - left), max(1, bottom - top))
    if view.cell != int(view.cell):  # enlarge by a whole number first, or rows would be uneven
        whole = pygame.transform.scale_by(small, int(view.cell) + 1)
        large = pygame.transform.smoothscale(whole, size)
    else:
        large = pygame.transform.scale(small, size)
    picture.blit(large, (left - view.room[0], top - view.room[1]))
