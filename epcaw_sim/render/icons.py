"""Small pictures, drawn large and scaled down for smooth edges."""

from functools import lru_cache

import pygame

from epcaw_sim.render.shapes import strokes_of
from epcaw_sim.render.theme import Colour

_SIDE = 96


@lru_cache(maxsize=1024)
def icon(name: str, size: int, colour: Colour) -> pygame.Surface:
    surface = pygame.Surface((_SIDE, _SIDE), pygame.SRCALPHA)
    surface.fill((*colour, 0))
    for form, numbers, ink in strokes_of(name):
        scaled, paint = [number * _SIDE for number in numbers], ink or colour
        if form == "box":
            rect = [round(number) for number in scaled[:4]]
            pygame.draw.rect(surface, paint, rect, border_radius=int(scaled[4]))
        elif form == "disc":
            pygame.draw.circle(surface, paint, (_SIDE / 2, _SIDE / 2), scaled[0], int(scaled[1]))
        else:
            pygame.draw.polygon(surface, paint, list(zip(scaled[::2], scaled[1::2], strict=True)))
    return pygame.transform.smoothscale(surface, (size, size))
