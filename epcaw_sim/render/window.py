"""A window, and its loop. Several may be open at once."""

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
_IDLE_FPS = 30  # looks for input, while the picture stands still
_LONGEST_TICK = 0.1  # seconds: a stall must not skip steps
_UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")

# pygame has one queue for all windows, so each one's events wait here until it is next refreshed.
_waiting: dict[pygame.Window, list[pygame.event.Event]] = {}


def has_display() -> bool:
    """SDL falls back on drivers that show nothing. One that was asked for by name counts."""
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))
    if sys.platform == "linux" and not named:
        return False  # looking anyway would make Wayland's library print an error
    try:
        _start_display()
    except pygame.error:
        return False
    driver = pygame.display.get_driver()
    return driver not in _UNSEEN_DRIVERS or driver == os.environ.get("SDL_VIDEODRIVER")


def require_display(otherwise: str) -> None:
    if not has_display():
        raise InputError(f"There is no display to open a window on. {otherwise}")


def _start_display() -> None:
    if not pygame.display.get_init():
        _destroy_all()  # someone else has quit it, which leaves pygame's windows dangling
        pygame.display.init()


def _destroy_all() -> None:
    while _waiting:
        _waiting.popitem()[0].destroy()


class Window:
    def __init__(self) -> None:
        _start_display()
        desktop = pygame.display.get_desktop_sizes()[0]
        size = [min(wanted, room * 19 // 20) for wanted, room in zip(SIZE, desktop, strict=True)]
        self._window = pygame.Window("epcaw-sim", size, resizable=True, hidden=True)
        self._window.set_icon(icon("belief", 64, BELIEF))
        self._window.get_surface()  # SDL may make the window anew for this, so it is hidden so far
        self._window.show()
        if not _waiting:
            pygame.register_quit(_destroy_all)
        _waiting[self._window] = []
        pygame.key.set_repeat(300, 70)
        self._clock, self._scale = pygame.time.Clock(), 1.0
        self._drawn: object = None  # what the picture on the screen is of

    @property
    def is_open(self) -> bool:
        """Other libraries' environments quit pygame when they are closed, and so close this."""
        return pygame.display.get_init() and self._window in _waiting

    def run(self, controls: Controls, each_frame: Callable[[], object] = lambda: None) -> None:
        """Until the user quits, or `each_frame` returns something true."""
        while not controls.quit and not each_frame():
            seconds = self.refresh(controls, _FPS)
            controls.viewer.tick(0 if controls.helping else min(_LONGEST_TICK, seconds))

    def refresh(self, controls: Controls, fps: int) -> float:
        """Draw what is new, answer every event, and wait out the frame. Returns its seconds."""
        wanted = controls, controls.viewer.moment, self._window.size
        if wanted == self._drawn:
            fps = min(fps, _IDLE_FPS)
        else:
            self._draw(controls)
        self._drawn = wanted
        for event in self._take_events():
            controls.handle(event, self._scale)
            if event.type != pygame.MOUSEMOTION or any(event.buttons):
                self._drawn = None
        return self._clock.tick(fps) / 1000

    def _draw(self, controls: Controls) -> None:
        screen = self._window.get_surface()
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
        self._window.flip()

    def close(self) -> None:
        if self._window in _waiting:
            del _waiting[self._window]
            self._window.destroy()
            if not _waiting and pygame.display.get_surface() is None:  # nor one of the caller's
                pygame.display.quit()

    def _take_events(self) -> list[pygame.event.Event]:
        for event in pygame.event.get():
            for window, events in _waiting.items():
                if event.type == pygame.QUIT or getattr(event, "window", None) is window:
                    events.append(event)
        taken, _waiting[self._window] = _waiting[self._window], []
        return taken
