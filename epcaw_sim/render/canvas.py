"""A surface to draw on, whose text always fits the room that it is given."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import pygame
from pygame import Rect

from epcaw_sim.render.fonts import runs
from epcaw_sim.render.icons import icon
from epcaw_sim.render.sentences import printable
from epcaw_sim.render.theme import BAD, DIM, GOOD, PANEL, TEXT, Colour

PAD = 10
_LONGEST = 400  # characters; more would not fit on any line


class Font(NamedTuple):
    size: int
    bold: bool = False

    @property
    def line(self) -> int:
        return round(self.size * 1.36)


TINY, SMALL, BODY = Font(10), Font(11), Font(13)
LABEL, STRONG, HEADING = Font(11, True), Font(13, True), Font(16, True)


@lru_cache(maxsize=64)
def _face(path: str, size: int) -> pygame.font.Font:
    return pygame.font.Font(path, size)


def _faces(text: str, font: Font) -> list[tuple[pygame.font.Font, str]]:
    """Each part of a text, with a face that can draw it."""
    pygame.font.init()
    parts = runs(printable(text), font.bold)
    try:
        for path, _ in parts:
            _face(path, font.size).get_height()
    except pygame.error:  # someone's pygame.quit() has freed the fonts
        _face.cache_clear()
    return [(_face(path, font.size), part) for path, part in parts]


@lru_cache(maxsize=8192)
def width_of(text: str, font: Font) -> int:
    return sum(face.size(part)[0] for face, part in _faces(text[:_LONGEST], font))


def first_to_fit(wordings: Sequence[str], font: Font, width: int) -> str:
    """Or else the last."""
    return next((words for words in wordings if width_of(words, font) <= width), wordings[-1])


@lru_cache(maxsize=4096)
def fitted(text: str, font: Font, width: int) -> str:
    if width_of(text, font) <= width:
        return text
    text = text[:_LONGEST]
    while text and width_of(f"{text}…", font) > width:
        text = text[:-1]
    return f"{text.rstrip()}…" if text else ""


@lru_cache(maxsize=1024)
def wrapped(text: str, font: Font, width: int) -> tuple[str, ...]:
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}", font) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return tuple(lines)


@lru_cache(maxsize=4096)
def _rendered(text: str, font: Font, colour: Colour) -> pygame.Surface:
    parts = [(face, part) for face, part in _faces(text, font) if face.size(part)[0]]
    if len(parts) == 1:
        return parts[0][0].render(parts[0][1], True, colour)
    ascent = max((face.get_ascent() for face, _ in parts), default=0)
    depth = max((face.get_height() - face.get_ascent() for face, _ in parts), default=0)
    picture, x = pygame.Surface((width_of(text, font), ascent + depth), pygame.SRCALPHA), 0
    for face, part in parts:
        x = picture.blit(face.render(part, True, colour), (x, ascent - face.get_ascent())).right
    return picture


class Canvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        self.buttons: list[tuple[Rect, Callable[[], object]]] = []

    def text(
        self,
        text: str,
        room: Rect,
        font: Font = BODY,
        colour: Colour = TEXT,
        align: str = "midleft",
    ) -> Rect:
        """One line, shortened if need be. `align` names a point of a Rect."""
        picture = _rendered(fitted(text, font, room.width), font, colour)
        place = picture.get_rect(**{align: getattr(room, align)})
        self.surface.blit(picture, place)
        return place

    def paragraph(
        self, text: str, room: Rect, font: Font = BODY, colour: Colour = TEXT, side: str = "top"
    ) -> bool:
        """Write at one side of `room` and shrink it, or return False if the whole would not fit."""
        lines = wrapped(text, font, room.width)
        if len(lines) * font.line > room.height:
            return False
        block = cut(room, side, len(lines) * font.line)
        for line in lines:
            self.text(line, cut(block, "top", font.line), font, colour)
        return True

    def icon(self, name: str, centre: tuple[float, float], size: int, colour: Colour) -> None:
        corner = (round(centre[0] - size / 2), round(centre[1] - size / 2))
        self.surface.blit(icon(name, max(1, size), colour), corner)

    def verdict(self, good: bool, centre: tuple[float, float], size: int) -> None:
        """A tick or a cross."""
        self.icon("tick" if good else "cross", centre, size, GOOD if good else BAD)

    def box(self, rect: Rect, colour: Colour, radius: int = 6, width: int = 0) -> None:
        pygame.draw.rect(self.surface, colour, rect, width, border_radius=radius)

    def bar(self, rect: Rect, share: float, colour: Colour, under: Colour) -> None:
        self.box(rect, under, 2)
        filled = round(rect.width * min(1.0, max(0.0, share)))
        if filled:
            self.box(Rect(rect.topleft, (filled, rect.height)), colour, 2)

    def panel(self, rect: Rect, title: str, note: str = "") -> Rect:
        """Returns the room inside."""
        self.box(rect, PANEL, 8)
        room = rect.inflate(-2 * PAD, -14)
        row = cut(room, "top", 16, gap=4)
        cut(row, "left", self.text(title.upper(), row, LABEL, DIM).width, gap=8)
        self.text(note, row, SMALL, DIM, "midright")
        return room


def cut(rect: Rect, side: str, size: int, gap: int = 0) -> Rect:
    """Take a strip off one side of `rect`, and then a gap, and return the strip."""
    axis = 0 if side in ("left", "right") else 1
    strip, taken = rect.copy(), min(rect[2 + axis], size + gap)
    strip[2 + axis] = min(rect[2 + axis], size)
    setattr(strip, side, getattr(rect, side))
    rect[2 + axis] -= taken
    if side in ("left", "top"):
        rect[axis] += taken
    return strip


def columns(rect: Rect, count: int, gap: int) -> list[Rect]:
    rest, width = rect.copy(), (rect.width - gap * (count - 1)) // count
    return [*(cut(rest, "left", width, gap) for _ in range(count - 1)), rest]
