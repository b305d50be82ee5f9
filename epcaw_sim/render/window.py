"""The window, and its loop."""

import os
import sys
from collections.abc import Callable

import pygame

from epcaw_sim.errors import InputError
from epcaw_sim.render.controls import Controls
from epcaw_sim.render.icons import icon
from epcaw_sim.render.screen import SIZE, SMALLEST
from epcaw_sim.render.theme import BELIEF

_FPS = 60
_LONGEST_TICK = 0.1  # seconds: a stall must not skip steps
_UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")


def has_display() -> bool:
    """SDL falls back on drivers that show nothing. One that was asked for by name counts."""
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))
    if sys.platform == "linux" and not named:
        return False  # looking anyway would make Wayland's library print an error
    try:
        pygame.display.init()
    except pygame.error:
        return False
    driver = pygame.display.get_driver()
    return driver not in _UNSEEN_DRIVERS or driver == os.environ.get("SDL_VIDEODRIVER")


def require_display(otherwise: str) -> None:
    if not has_display():
        raise InputError(f"There is no display to open a window on. {otherwise}")


class Window:
    def __init__(self) -> None:
        pygame.display.init()
        desktop = pygame.display.get_desktop_sizes()[0]
        size = [min(wanted, room * 19 // 20) for wanted, room in zip(SIZE, desktop, strict=True)]
        pygame.display.set_icon(icon("belief", 64, BELIEF))
        pygame.display.set_caption("epcaw-sim")
        pygame.display.set_mode(size, pygame.RESIZABLE)
        pygame.key.set_repeat(300, 70)
        self._clock, self._scale = pygame.time.Clock(), 1.0

    def run(self, controls: Controls, each_frame: Callable[[], object] = lambda: None) -> None:
        """Until the user quits, or `each_frame` returns something true."""
        while not controls.quit and not each_frame():
            seconds = self.refresh(controls, _FPS)
            controls.viewer.tick(0 if controls.helping else min(_LONGEST_TICK, seconds))

    def refresh(self, controls: Controls, fps: int) -> float:
        """Draw, answer every event, and wait out the frame. Returns the seconds since the last."""
        screen = pygame.display.get_surface()
        assert screen is not None
        size = screen.get_size()
        self._scale = max(
            1.0, *(need / max(1, got) for need, got in zip(SMALLEST, size, strict=True))
        )
        if self._scale == 1:
            controls.draw(screen)
        else:
            picture = pygame.Surface([round(side * self._scale) for side in size])
            controls.draw(picture)
            screen.blit(pygame.transform.smoothscale(picture, size))
        pygame.display.flip()
        for event in pygame.event.get():
            controls.handle(event, self._scale)
        return self._clock.tick(fps) / 1000

    def close(self) -> None:
        pygame.display.quit()
