"""What is on the screen and where in time it is. It needs no window."""

from collections.abc import Sequence

import pygame
from pygame import Rect

from epcaw_sim.core.events import PlanEnded
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, HEADING, SMALL, Canvas, cut
from epcaw_sim.render.content.calls import shown_call, visible_calls
from epcaw_sim.render.content.cause import failure_to_explain, moments, robot_of
from epcaw_sim.render.content.headings import titles
from epcaw_sim.render.event_index import FailureEvent
from epcaw_sim.render.panels.calls import draw_transcript
from epcaw_sim.render.panels.timeline import draw_timeline
from epcaw_sim.render.scene import SPEEDS, Layer, Look, Scene, first_speed
from epcaw_sim.render.screen import GAP, Pane, draw_panes
from epcaw_sim.render.viewport import Viewport
from epcaw_sim.replay.frame_store import FrameStore


class Viewer:
    def __init__(
        self, frame_stores: Sequence[FrameStore], captions: Sequence[str] = ("", "")
    ) -> None:
        self.title, self.subtitle = titles([frame_store.header for frame_store in frame_stores])
        self.panes = [Pane(*pair) for pair in zip(frame_stores, captions, strict=False)]
        self.look = Look()
        self.position, self.paused = 0.0, False
        self.speed = first_speed(frame_stores[0].header.steps)
        self.hint = ""  # what a window says of its keys; a saved picture has none
        self.timeline = Rect(0, 0, 1, 1)
        self.holds: dict[int, float] = {}  # seconds to linger at a step, for it to be read
        self._held = 0.0
        self._speaker = 0  # the pane whose calls the transcript shows

    @property
    def step(self) -> int:
        return int(self.position)

    @property
    def last(self) -> int:
        """The last step that there is a frame of."""
        return max(len(pane.frame_store) for pane in self.panes) - 1

    @property
    def steps(self) -> int:
        return max(pane.frame_store.header.steps for pane in self.panes)

    @property
    def finished(self) -> bool:
        lingered = self._held >= self.holds.get(self.step, 0)
        return self.step == self.steps and lingered and not self.paused

    @property
    def scene(self) -> Scene:
        return Scene(self.panes[0].event_index, self.look, self.step)

    @property
    def viewport(self) -> Viewport:
        return self.panes[0].viewport

    @property
    def moment(self) -> tuple[object, ...]:
        """All that can change the picture while the user does nothing."""
        return self.position, self.last, self.hint

    def draw(self, surface: pygame.Surface) -> Canvas:
        canvas = Canvas(surface)
        surface.fill(theme.BACKGROUND)
        for pane in self.panes:
            pane.event_index.catch_up()
        room = surface.get_rect().inflate(-24, -12)
        row = cut(room, "top", 28, gap=6)
        cut(row, "right", canvas.text(self.hint, row, SMALL, theme.DIM, "midright").w, gap=16)
        cut(row, "left", canvas.text(self.title, row, HEADING).width, gap=12)
        canvas.text(self.subtitle, row, BODY, theme.DIM)
        self._draw_transport(canvas, cut(room, "bottom", 36, GAP - 2))
        if self.look.transcript:
            draw_transcript(canvas, self._calling_scene(), room, self.go_to_call)
        else:
            draw_panes(canvas, self.panes, self.look, self.position, room)
        return canvas

    def tick(self, seconds: float) -> None:
        if self.paused:
            return
        self._held += seconds
        if self._held >= self.holds.get(self.step, 0):
            step = self.step
            stops = (stop for stop in self.holds if stop > step)
            self.position = float(min(self.last, self.position + seconds * self.speed, *stops))
            self._held *= self.step == step

    def seek(self, step: int) -> None:
        self.position, self.paused = float(min(self.last, max(0, step))), True
        if self.look.failure is not None:
            declared, failed = moments(self.look.failure)
            if not declared <= self.step <= failed:
                self.look.item = self.look.failure = None

    def toggle_pause(self) -> None:
        if self.step == self.steps:
            self.position, self.paused, self._held = 0.0, True, 0.0
        self.position, self.paused = float(self.step), not self.paused
        if not self.paused and self.look.failure is not None:
            self.look.item = self.look.failure = None

    def change_speed(self, by: int) -> None:
        self.speed = SPEEDS[min(len(SPEEDS) - 1, max(0, SPEEDS.index(self.speed) + by))]

    def show(self, layer: Layer) -> None:
        if layer in self.look.layers:
            self.look.layer = layer

    def choose(self, robot: int | None) -> None:
        """None goes back to following one order after another."""
        if not self.look.blind:
            self.look.robot, self.look.item, self.look.failure = robot, None, None
            for pane in self.panes:
                pane.viewport.following = True

    def next_robot(self, by: int) -> None:
        self.choose((self.scene.robot + by) % self.scene.header.robots)
        self.centre()

    def next_item(self, by: int) -> None:
        self.look.item = (self.scene.item + by) % len(self.scene.header.items)

    def centre(self) -> None:
        for pane in self.panes:
            scene = Scene(pane.event_index, self.look, self.step)
            pane.viewport.look_at(scene.header, int(scene.row["cell"]))

    def zoom(self, factor: float) -> None:
        """On the robot, unless the user has moved away from it."""
        for pane in self.panes:
            pane.viewport.zoom *= factor
        if self.viewport.following:
            self.centre()

    def next_failure(self, by: int) -> None:
        """Go to the next failure, or the one before, and look through that robot's eyes."""
        failures = sorted(
            (e for p in self.panes for e in p.event_index.failures), key=lambda e: e.step
        )
        failures = failures[::by]
        current = next((i for i, e in enumerate(failures) if e is self.look.failure), None)
        if current is not None and self.step in moments(failures[current]):
            ahead = failures[current + 1 :]
        else:
            ahead = [event for event in failures if (event.step - self.step) * by > 0]
        if ahead and not self.look.blind:
            self._go_to(ahead[0])

    def _go_to(self, failure: FailureEvent) -> None:
        self.seek(failure.step)
        self.choose(robot_of(failure))
        if isinstance(failure, PlanEnded):
            self.look.item = failure.verdict.item
        self.look.failure = failure
        self.centre()

    def to_commitment(self) -> None:
        """Between the failure that is explained and the step at which its plan was declared."""
        if not isinstance(self.look.failure, PlanEnded) and not self.look.blind:
            scenes = (Scene(pane.event_index, self.look, self.step) for pane in self.panes)
            shown = [e for e in map(failure_to_explain, scenes) if isinstance(e, PlanEnded)]
            if shown:
                self._go_to(max(shown, key=lambda event: event.step))
        if isinstance(self.look.failure, PlanEnded):
            declared, failed = moments(self.look.failure)
            self.seek(failed if self.step == declared else declared)
            self.centre()

    def toggle_transcript(self) -> None:
        """Of two episodes side by side that both have calls, each comes in turn."""
        speakers = [index for index, pane in enumerate(self.panes) if pane.event_index.calls]
        later = [index for index in speakers if index > self._speaker or not self.look.transcript]
        self.look.transcript, self.look.call, self.look.scroll = bool(later), None, 0
        self._speaker = min(later, default=0)

    def next_call(self, by: int) -> None:
        if not self.look.transcript:
            self.toggle_transcript()
        shown = shown_call(self._calling_scene())
        self.go_to_call(0 if shown is None else shown + by)

    def go_to_call(self, index: int) -> None:
        calls = visible_calls(self._calling_scene())
        if 0 <= index < len(calls):
            self.seek(calls[index].step)
            self.choose(calls[index].call.robot)
            self.look.call, self.look.scroll = index, 0

    def scroll(self, lines: int) -> None:
        self.look.scroll = max(0, self.look.scroll + lines)

    def _calling_scene(self) -> Scene:
        return Scene(self.panes[self._speaker].event_index, self.look, self.step)

    def _draw_transport(self, canvas: Canvas, row: Rect) -> None:
        if self.hint:
            button = cut(row, "left", 30, gap=6).inflate(0, -6)
            canvas.box(button, theme.RAISED)
            still = self.paused or self.step == self.steps
            canvas.icon("play" if still else "pause", button.center, 14, theme.TEXT)
            canvas.buttons.append((button, self.toggle_pause))
            canvas.text(f"{self.speed}/s", cut(row, "left", 36), SMALL, theme.DIM)
        cut(row, "left", 8)
        self.timeline = draw_timeline(
            canvas, [pane.event_index for pane in self.panes], self.step, row
        )
