from itertools import combinations
from types import SimpleNamespace

import pygame
import pytest

from epcaw_sim.render import canvas
from epcaw_sim.render.controls import Controls
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.reader import read_log

_TYPED = {"space": " ", "tab": "\t"}


class Screen:
    """A viewer with no window, which takes keys and clicks and says what it has written."""

    def __init__(self, viewer, written, size=SIZE):
        self.viewer, self.controls, self._written = viewer, Controls(viewer), written
        self.surface = pygame.Surface(size)
        viewer.seek(viewer.step)
        self.draw()

    def draw(self):
        self._written.clear()
        self.controls.draw(self.surface)
        self.texts = list(self._written)
        return self

    def at(self, step):
        self.viewer.seek(step)
        return self.draw()

    def press(self, *names):
        for name in names:
            mod = pygame.KMOD_SHIFT if name.startswith("shift ") else 0
            name = name.removeprefix("shift ")
            typed = name if len(name) == 1 else _TYPED.get(name, "")
            key = pygame.key.key_code(name)
            self.send(pygame.KEYDOWN, key=key, mod=mod, unicode=typed)
        return self

    def send(self, kind, **details):
        self.controls.handle(pygame.event.Event(kind, details))
        return self.draw()

    def drag(self, start, end):
        self.send(pygame.MOUSEBUTTONDOWN, pos=start, button=1).send(pygame.MOUSEMOTION, pos=end)
        return self.send(pygame.MOUSEBUTTONUP, pos=end, button=1)

    def click(self, point):
        return self.drag(point, point)

    @property
    def words(self):
        return " ".join(text.words for text in self.texts)

    @property
    def pixels(self):
        return pygame.image.tobytes(self.surface, "RGB")

    def place_of(self, words):
        return next(text.ink for text in self.texts if text.words == words)

    def faults(self):
        """Text that is shortened, out of its room, or on other text."""
        cut = [t.words for t in self.texts if not (t.whole and t.clip.contains(t.ink))]
        pairs = combinations(self.texts, 2)
        return cut + [(a.words, b.words) for a, b in pairs if a.ink.colliderect(b.ink)]


@pytest.fixture
def screen(monkeypatch):
    """`screen(log, ...)` or `screen(viewer)` is a Screen, paused at step 0."""
    written, write = [], canvas.Canvas.text

    def spy(self, text, room, font=canvas.BODY, *style):
        place = write(self, text, room, font, *style)
        shown = canvas.fitted(text, font, room.width)
        ink = canvas._rendered(shown, font, (0, 0, 0)).get_bounding_rect(64).move(place.topleft)
        if text:
            clip = self.surface.get_clip()
            written.append(SimpleNamespace(words=text, ink=ink, whole=shown == text, clip=clip))
        return place

    def make(*sources, size=SIZE):
        if isinstance(sources[0], Viewer):
            return Screen(sources[0], written, size)
        return Screen(Viewer([read_log(log).frames for log in sources]), written, size)

    monkeypatch.setattr(canvas.Canvas, "text", spy)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()  # for the names of keys
    yield make
    pygame.display.quit()


@pytest.fixture
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    pygame.display.quit()
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")  # also on a Mac
    yield
    pygame.display.quit()


@pytest.fixture(scope="session")
def large_log(logged, shared_data):
    return logged(shared_data / "maps/warehouse_large.map", "epcaw", "steps=120", "robots.count=12")


@pytest.fixture(scope="session")
def next_key():
    """The key that a careful player presses, going by the route on the screen."""

    def key(viewer):
        scene = viewer.scene
        legs = viewer.panes[0].warehouse._routes.legs(scene)
        if not legs:
            return "space"
        if len(legs[0]) == 1:
            return "return"
        width = scene.header.width
        return {1: "right", -1: "left", width: "down", -width: "up"}[legs[0][1] - legs[0][0]]

    return key
