"""What keys and the mouse do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import pygame
from pygame import Rect

from epcaw_sim.render.canvas import Canvas
from epcaw_sim.render.panels.guide import draw_keys
from epcaw_sim.render.scene import Layer
from epcaw_sim.render.screen import Pane
from epcaw_sim.render.viewer import Viewer

_ZOOM = 1.4
_PAN = 80  # pixels
_WHEEL, _PAGE = 3, 15  # lines
_REACH = 8  # pixels by which a click may miss a robot
_DRAG = 4  # pixels that make a press a drag, and no longer a click


@dataclass(frozen=True)
class Binding:
    label: str
    meaning: str
    actions: Mapping[str, Callable[[], object]]  # by the character typed, or else by the key's name


class Controls:
    def __init__(self, viewer: Viewer) -> None:
        self.viewer, self.quit, self.helping = viewer, False, False
        self.extra: list[Binding] = []  # these come first, and take their keys from the usual ones
        self._usual = self._bindings()
        self._buttons: list[tuple[Rect, Callable[[], object]]] = []
        self._pressed: tuple[int, int] | None = None
        self._pointer, self._dragged = (0, 0), False
        viewer.hint = "press ? for keys"

    def draw(self, surface: pygame.Surface) -> None:
        if self.helping:
            taken = {key for binding in self.extra for key in binding.actions}
            usual = [binding for binding in self._usual if not taken & binding.actions.keys()]
            draw_keys(Canvas(surface), [(b.label, b.meaning) for b in (*self.extra, *usual)])
        self._buttons = [] if self.helping else self.viewer.draw(surface).buttons

    def handle(self, event: pygame.event.Event, scale: float = 1.0) -> None:
        """`scale` turns the window's pixels into the picture's."""
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.quit = True
        elif event.type == pygame.KEYDOWN:
            self._press(event)
        elif event.type == pygame.MOUSEWHEEL and self.viewer.look.transcript:
            self.viewer.scroll(-_WHEEL * event.y)
        elif event.type == pygame.MOUSEWHEEL:
            self._zoom(_ZOOM**event.y, self._pointer)
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP):
            self._point(event, (round(event.pos[0] * scale), round(event.pos[1] * scale)))

    def _bindings(self) -> list[Binding]:
        viewer = self.viewer

        def pair(
            back: str, on: str, act: Callable[[int], object]
        ) -> dict[str, Callable[[], object]]:
            return {back: partial(act, -1), on: partial(act, 1)}

        def step(by: int) -> None:
            viewer.seek(viewer.step + by)

        def zoom(by: int) -> None:
            viewer.zoom(_ZOOM**by)

        def pan(dx: int, dy: int) -> None:
            self._pan(-_PAN * dx, -_PAN * dy)

        layers = {str(key): partial(viewer.show, layer) for key, layer in enumerate(Layer, 1)}
        pans = pair("h", "l", lambda by: pan(by, 0)) | pair("k", "j", lambda by: pan(0, by))
        zooms = pair("-", "+", zoom) | {"=": partial(zoom, 1), "0": partial(zoom, -100)}
        robots = pair("shift tab", "tab", viewer.next_robot)
        calls = pair(",", ".", viewer.next_call) | {"m": viewer.toggle_transcript}
        pages = pair("page up", "page down", lambda by: viewer.scroll(_PAGE * by))
        return [
            Binding("Space", "pause or play", {"space": viewer.toggle_pause}),
            Binding("←  →", "a step back or on", pair("left", "right", step)),
            Binding("↑  ↓", "faster, slower", pair("down", "up", viewer.change_speed)),
            Binding("Home  End", "the first step, the last; or drag the timeline",
                    pair("home", "end", lambda by: step(by * viewer.steps))),
            Binding("N  P", "next or previous failure", pair("p", "n", viewer.next_failure)),
            Binding("C", "from a failure to when its plan was made, and back",
                    {"c": viewer.to_commitment}),
            Binding("Tab, or click", "see through a robot's eyes; Shift-Tab goes back", robots),
            Binding("F", "follow one order after another", {"f": partial(viewer.choose, None)}),
            Binding("[  ]", "ask where another item is", pair("[", "]", viewer.next_item)),
            Binding("1  2  3  4", "show the truth, the ledger, the belief, the posterior", layers),
            Binding("+  −  0, or wheel", "zoom in, out, or to the whole map", zooms),
            Binding("H J K L, or drag", "pan left, down, up, right", pans),
            Binding("M  ,  .", "a model's prompts and replies; the previous call, the next", calls),
            Binding("PgUp  PgDn, or wheel", "scroll a long prompt or reply", pages),
            Binding("?", "these keys", {"?": self._toggle_help}),
            Binding("Q  Esc", "quit", {"q": self._leave, "escape": self._leave}),
        ]  # fmt: skip

    def _toggle_help(self) -> None:
        self.helping = not self.helping

    def _leave(self) -> None:
        self.quit, self.helping = not self.helping, False

    def _press(self, event: pygame.event.Event) -> None:
        name = pygame.key.name(event.key)
        shifted = f"shift {name}" if event.mod & pygame.KMOD_SHIFT else name
        typed = "?" if shifted == "shift /" else getattr(event, "unicode", "").lower()
        for key in (typed, shifted, name):
            for binding in (*self.extra, *self._usual):
                if key in binding.actions:
                    binding.actions[key]()
                    return

    def _point(self, event: pygame.event.Event, point: tuple[int, int]) -> None:
        before, self._pointer = self._pointer, point
        if self.helping or getattr(event, "button", pygame.BUTTON_LEFT) != pygame.BUTTON_LEFT:
            return
        if event.type == pygame.MOUSEBUTTONDOWN:
            before, self._pressed, self._dragged = point, point, False
        if self._pressed is None:
            return
        line, pane = self.viewer.timeline, self._pane_at(self._pressed)
        self._dragged |= pygame.Vector2(point).distance_to(self._pressed) > _DRAG
        if line.inflate(12, 0).collidepoint(self._pressed):
            self.viewer.seek(round((point[0] - line.left) / line.width * self.viewer.steps))
        elif pane is not None and self._dragged:
            self._pan(point[0] - before[0], point[1] - before[1])
        elif event.type == pygame.MOUSEBUTTONUP:
            self._click(pane, point)
        if event.type == pygame.MOUSEBUTTONUP:
            self._pressed = None

    def _click(self, pane: Pane | None, point: tuple[int, int]) -> None:
        for rect, act in self._buttons:
            if rect.collidepoint(point):
                act()
        if pane is not None:
            robots = pane.warehouse.robots
            away = [pygame.Vector2(point).distance_to(robot.center) for robot in robots]
            nearest = away.index(min(away))
            if away[nearest] <= robots[nearest].width / 2 + _REACH:
                self.viewer.choose(nearest)

    def _pane_at(self, point: tuple[int, int]) -> Pane | None:
        shown = [] if self.viewer.look.transcript else self.viewer.panes
        return next((pane for pane in shown if pane.map_room.collidepoint(point)), None)

    def _zoom(self, factor: float, point: tuple[int, int]) -> None:
        """Every map zooms on the spot that is under the point in one of them."""
        if pointed := self._pane_at(point):
            for pane in self.viewer.panes:
                spot = (point[0] + pane.map_room.x - pointed.map_room.x, point[1])
                pane.viewport.zoom_at(pane.frame_store.header, pane.map_room, spot, factor)

    def _pan(self, dx: int, dy: int) -> None:
        for pane in self.viewer.panes:
            pane.viewport.pan(pane.frame_store.header, pane.map_room, dx, dy)
