"""Colours. The accents are near Okabe and Ito's, and each also has a shape or a word of its own."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]

BACKGROUND = (15, 18, 25)
PANEL = (25, 30, 41)
RAISED = (38, 45, 60)
RULE = (58, 68, 88)
TEXT = (234, 238, 245)
DIM = (156, 167, 186)

FLOOR = (33, 40, 54)
WALL = (12, 14, 20)
RACK = (72, 83, 105)

TRUTH = (245, 235, 110)
LEDGER = (230, 145, 20)
BELIEF = (86, 180, 233)
POSTERIOR = (214, 140, 190)
GOOD = (40, 190, 150)
BAD = (245, 105, 60)


def mix(under: Colour, over: Colour, share: float) -> Colour:
    share = min(1.0, max(0.0, share))
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(under, over, strict=True))
    return red, green, blue
