"""The legend, and the list of keys."""

from collections.abc import Sequence

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, SMALL, STRONG, Canvas, cut, width_of
from epcaw_sim.render.content.headings import legend
from epcaw_sim.render.scene import Scene

_ROW = 18


def draw_legend(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    """Takes as many rows as it needs off the bottom of `rect`."""
    entries, places, x, y = legend(scene), [], 0, 0
    for entry in entries:
        width = 16 + width_of(entry.words, SMALL)
        if x + width > rect.width - 8:
            x, y = 0, y + _ROW
        places.append(Rect(x + 4, y, width, _ROW))
        x += width + 12
    room = cut(rect, "bottom", y + _ROW, gap=4)
    for (words, name, colour, size), place in zip(entries, places, strict=True):
        place.move_ip(room.topleft)
        canvas.icon(name, cut(place, "left", 12, gap=4).center, size, colour)
        canvas.text(words, place, SMALL, theme.DIM)


def draw_keys(canvas: Canvas, keys: Sequence[tuple[str, str]]) -> None:
    canvas.surface.fill(theme.BACKGROUND)
    rect = Rect(0, 0, 640, 50 + 26 * len(keys))
    rect.center = canvas.surface.get_rect().center
    room = canvas.panel(rect, "Keys", "? or Esc to go back").inflate(-16, -8)
    for names, meaning in keys:
        row = cut(room, "top", 26)
        canvas.text(names, cut(row, "left", 170), STRONG, theme.BELIEF)
        canvas.text(meaning, row, BODY)
