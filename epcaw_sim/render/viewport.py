"""Which part of the map is in sight, and how large."""

from dataclasses import dataclass
from typing import NamedTuple

from pygame import Rect

from epcaw_sim.core.frame import Header

_LARGEST_CELL = 56  # pixels
_WHOLE_PIXELS = 4  # cells at least this large are all of one size, which keeps racks even


class Projection(NamedTuple):
    """From cells to pixels."""

    room: tuple[int, int, int, int]
    cell: float
    left: int  # where the map's corner falls
    top: int
    width: int  # in cells

    def corner(self, x: float, y: float) -> tuple[int, int]:
        return round(self.left + x * self.cell), round(self.top + y * self.cell)

    def centre(self, cell: int) -> tuple[float, float]:
        y, x = divmod(int(cell), self.width)
        return self.left + (x + 0.5) * self.cell, self.top + (y + 0.5) * self.cell

    def square(self, cell: int, size: int) -> Rect:
        x, y = self.centre(cell)
        return Rect(round(x - size / 2), round(y - size / 2), size, size)

    def visible(self, height: int) -> tuple[slice, slice]:
        """Rows and columns."""
        room = Rect(self.room)
        rows = (room.top - self.top) / self.cell, (room.bottom - self.top) / self.cell
        across = (room.left - self.left) / self.cell, (room.right - self.left) / self.cell
        return (
            slice(max(0, int(rows[0])), min(height, int(rows[1]) + 1)),
            slice(max(0, int(across[0])), min(self.width, int(across[1]) + 1)),
        )


@dataclass
class Viewport:
    zoom: float = 1.0  # 1 fits the whole map
    x: float = 0.5  # the middle of the view, as shares of the map's width and height
    y: float = 0.5
    following: bool = True  # until the user moves the view off the robot

    def project(self, header: Header, room: Rect) -> Projection:
        """Also pulls the view back within the map."""
        fit = min(_LARGEST_CELL, room.width / header.width, room.height / header.height)
        self.zoom = max(1.0, min(self.zoom, _LARGEST_CELL / fit))
        cell = fit * self.zoom
        cell = int(cell) if cell >= _WHOLE_PIXELS else cell
        wide, high = cell * header.width, cell * header.height
        self.x, self.y = _kept_in(self.x, room.width / wide), _kept_in(self.y, room.height / high)
        left, top = round(room.centerx - self.x * wide), round(room.centery - self.y * high)
        return Projection((room.x, room.y, room.width, room.height), cell, left, top, header.width)

    def pan(self, header: Header, room: Rect, dx: float, dy: float) -> None:
        """Drag the map by so many pixels."""
        cell = self.project(header, room).cell
        self.x -= dx / (cell * header.width)
        self.y -= dy / (cell * header.height)
        self.following = False

    def zoom_at(self, header: Header, room: Rect, point: tuple[int, int], factor: float) -> None:
        """The cell under the point stays under it."""
        before = self.project(header, room)
        x, y = (point[0] - before.left) / before.cell, (point[1] - before.top) / before.cell
        self.zoom *= factor
        moved = self.project(header, room).corner(x, y)
        self.pan(header, room, point[0] - moved[0], point[1] - moved[1])

    def shows(self, header: Header, room: Rect, cell: int) -> bool:
        return room.collidepoint(self.project(header, room).centre(cell))

    def keep_up(self, header: Header, room: Rect, cell: int) -> None:
        """With the robot that is on this cell."""
        if self.shows(header, room, cell):
            self.following = True
        elif self.following:
            self.look_at(header, cell)

    def look_at(self, header: Header, cell: int) -> None:
        y, x = divmod(cell, header.width)
        self.x, self.y = (x + 0.5) / header.width, (y + 0.5) / header.height
        self.following = True


def _kept_in(middle: float, seen: float) -> float:
    return 0.5 if seen >= 1 else min(1 - seen / 2, max(seen / 2, middle))
