"""The viewer's icons, as strokes that the window and the page each paint."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from epcaw_sim.render.theme import BAD, WALL

_CLEAR = (0, 0, 0, 0)


class Stroke(NamedTuple):
    """Its numbers run from 0 to 1."""

    form: Literal["box", "disc", "polygon"]
    numbers: tuple[float, ...]
    ink: tuple[int, ...]  # empty for the icon's own colour; one with an alpha of 0 erases


class _Pen:
    def __init__(self) -> None:
        self.strokes: list[Stroke] = []

    def box(
        self, x: float, y: float, w: float, h: float, ink: tuple[int, ...] = (), round_: float = 0.1
    ) -> None:
        self.strokes.append(Stroke("box", (x, y, w, h, round_), ink))

    def disc(self, radius: float, width: float = 0) -> None:
        self.strokes.append(Stroke("disc", (radius, width), ()))

    def shape(self, *numbers: float, ink: tuple[int, ...] = ()) -> None:
        self.strokes.append(Stroke("polygon", numbers, ink))


def _star(pen: _Pen) -> None:
    turns = [(0.52 if point % 2 == 0 else 0.23, math.pi * point / 5) for point in range(10)]
    pen.shape(*(v for r, a in turns for v in (0.5 + r * math.sin(a), 0.54 - r * math.cos(a))))


def _page(pen: _Pen) -> None:
    pen.box(0.14, 0.06, 0.72, 0.88)
    for y in (0.25, 0.45, 0.65):
        pen.box(0.28, y, 0.44, 0.1, WALL, 0)


def _eye(pen: _Pen) -> None:
    pen.disc(0.48, 0.13)
    pen.disc(0.22)


def _cross(pen: _Pen, ink: tuple[int, ...] = ()) -> None:
    pen.shape(0.22, 0.08, 0.92, 0.78, 0.78, 0.92, 0.08, 0.22, ink=ink)
    pen.shape(0.78, 0.08, 0.92, 0.22, 0.22, 0.92, 0.08, 0.78, ink=ink)


def _bolt(pen: _Pen) -> None:
    pen.shape(0.62, 0.04, 0.2, 0.57, 0.46, 0.57, 0.38, 0.96, 0.8, 0.41, 0.54, 0.41)


def _broken(pen: _Pen) -> None:
    _bolt(pen)
    pen.shape(0.16, 0.06, 0.94, 0.84, 0.84, 0.94, 0.06, 0.16, ink=BAD)


def _hollow(pen: _Pen, width: float = 0.2) -> None:
    pen.box(0, 0, 1, 1, round_=0.22)
    pen.box(width, width, 1 - 2 * width, 1 - 2 * width, _CLEAR)


def _dock(pen: _Pen) -> None:
    _hollow(pen, 0.1)
    pen.shape(0.26, 0.32, 0.74, 0.32, 0.5, 0.74)


def _posts(pen: _Pen) -> None:
    for x in (0.04, 0.74):
        for y in (0.04, 0.74):
            pen.box(x, y, 0.22, 0.22, round_=0.04)


def _bars(pen: _Pen) -> None:
    _hollow(pen, 0.12)
    for x in (0.3, 0.58):
        pen.box(x, 0, 0.12, 1, round_=0)


def _dots(pen: _Pen) -> None:
    for x in (0.0, 0.38, 0.76):
        pen.box(x, 0.38, 0.24, 0.24, round_=0.12)


def _pause(pen: _Pen) -> None:
    for x in (0.18, 0.58):
        pen.box(x, 0.1, 0.24, 0.8, round_=0.05)


def _no_entry(pen: _Pen) -> None:
    pen.disc(0.5)
    pen.box(0.18, 0.4, 0.64, 0.2, WALL, 0.04)


def _question(pen: _Pen) -> None:
    pen.disc(0.5)
    for stroke in ((0.3, 0.17, 0.4, 0.12), (0.58, 0.17, 0.12, 0.33), (0.43, 0.4, 0.27, 0.12)):
        pen.box(*stroke, WALL, 0.06)
    pen.box(0.43, 0.4, 0.12, 0.23, WALL, 0.06)
    pen.box(0.42, 0.7, 0.14, 0.14, WALL, 0.07)


def _arrow(pen: _Pen) -> None:
    pen.box(0, 0.42, 0.6, 0.16, round_=0)
    pen.shape(0.5, 0.16, 1, 0.5, 0.5, 0.84)


_DRAWINGS: dict[str, Callable[[_Pen], None]] = {
    "truth": _star,
    "ledger": _page,
    "belief": _eye,
    "posterior": lambda pen: pen.shape(0.5, 0.02, 0.98, 0.5, 0.5, 0.98, 0.02, 0.5),
    "disc": lambda pen: pen.disc(0.5),
    "ring": lambda pen: pen.disc(0.5, 0.08),
    "square": lambda pen: pen.box(0, 0, 1, 1, round_=0.25),
    "hollow": _hollow,
    "outline": lambda pen: _hollow(pen, 0.1),
    "cross": _cross,
    "tick": lambda pen: pen.shape(
        0.02, 0.56, 0.17, 0.41, 0.38, 0.62, 0.84, 0.12, 1, 0.27, 0.38, 0.92
    ),
    "vote": lambda pen: pen.shape(0.5, 0.1, 0.96, 0.88, 0.04, 0.88),
    "refusal": _no_entry,
    "question": _question,
    "handover": _arrow,
    "working": _bolt,
    "broken": _broken,
    "dock": _dock,
    "open": _posts,
    "shut": _bars,
    "route": _dots,
    "play": lambda pen: pen.shape(0.2, 0.08, 0.92, 0.5, 0.2, 0.92),
    "pause": _pause,
}
ICONS = tuple(_DRAWINGS)


def strokes_of(name: str) -> list[Stroke]:
    """A name with no drawing, such as a new kind of fact's value, gets a plain square."""
    pen = _Pen()
    _DRAWINGS.get(name, _hollow)(pen)
    return pen.strokes
