"""Lays out the whole picture, for one episode or for two side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, HEADING, SMALL, STRONG, Canvas, columns, cut
from epcaw_sim.render.event_index import EventIndex, latest
from epcaw_sim.render.panels import accounts, calls
from epcaw_sim.render.panels.cause import draw_cause, last_failure
from epcaw_sim.render.panels.charts import draw_charts
from epcaw_sim.render.panels.council import draw_council, last_vote
from epcaw_sim.render.panels.guide import draw_legend
from epcaw_sim.render.panels.journal import draw_journal
from epcaw_sim.render.panels.mind import draw_mind
from epcaw_sim.render.scene import Look, Scene
from epcaw_sim.render.sentences import sentence
from epcaw_sim.render.viewport import Viewport
from epcaw_sim.render.warehouse import Warehouse
from epcaw_sim.replay.frame_store import FrameStore

SIZE = (1280, 800)
SMALLEST = (1024, 680)  # a smaller window gets this picture, scaled down
GAP = 8


@dataclass
class Pane:
    """One episode's part of the screen."""

    frame_store: FrameStore
    caption: str = ""
    map_room: Rect = field(default_factory=lambda: Rect(0, 0, 1, 1))

    def __post_init__(self) -> None:
        self.event_index, self.warehouse = (
            EventIndex(self.frame_store),
            Warehouse(self.frame_store.header),
        )


def draw_panes(
    canvas: Canvas,
    panes: Sequence[Pane],
    look: Look,
    viewport: Viewport,
    position: float,
    room: Rect,
) -> None:
    scenes = [Scene(pane.event_index, look, position) for pane in panes]
    draw_legend(canvas, scenes[0], room)
    if len(panes) == 1:
        _draw_beside(canvas, scenes[0], cut(room, "right", 372 if room.w > 1150 else 340, GAP))
        below = cut(room, "bottom", 144, GAP)
        if not look.blind:
            draw_cause(canvas, scenes[0], cut(below, "right", 284, GAP))
        draw_journal(canvas, scenes[0], below)
        if panes[0].event_index.calls:
            calls.draw_last_call(canvas, scenes[0], cut(room, "bottom", calls.HEIGHT, GAP))
        _draw_map(canvas, panes[0], scenes[0], viewport, room, brief=False)
        return
    for pane, scene, column in zip(panes, scenes, columns(room, 2, 2 * GAP), strict=True):
        row = cut(column, "top", 24, gap=4)
        name = canvas.text(scene.header.team, Rect(row.topleft, (row.w // 2, row.h)), HEADING)
        cut(row, "left", name.width, gap=10)
        canvas.text(pane.caption, row, BODY, theme.DIM)
        below = cut(column, "bottom", max(150, column.height * 27 // 100), GAP)
        _draw_latest(canvas, scene, cut(below, "right", max(270, below.w // 2), GAP))
        draw_journal(canvas, scene, below)
        _draw_map(canvas, pane, scene, viewport, column, brief=True)


def _draw_map(
    canvas: Canvas, pane: Pane, scene: Scene, viewport: Viewport, room: Rect, brief: bool
) -> None:
    accounts.draw_accounts(canvas, scene, cut(room, "top", accounts.HEIGHT, GAP), brief)
    tally, item = scene.frame.tally, scene.header.items[scene.item]
    canvas.box(room, theme.PANEL, 8)
    room = room.inflate(-12, -10)
    row = cut(room, "top", 18, gap=3).inflate(-8, 0)
    score = f"orders on time: {tally['on_time']} of {tally['orders']}"
    score += f" · {tally['bits']:,} bits sent" * (row.width > 560)
    cut(row, "right", canvas.text(score, row, SMALL, theme.DIM, "midright").width, gap=10)
    closed = latest(scene.event_index.closings[scene.robot], scene.step)
    said = closed and sentence(scene.header, closed)
    if said and scene.row["order"] == NONE and scene.look.item is None:
        canvas.icon(said.icon, cut(row, "left", 13, gap=6).center, 13, said.colour)
        canvas.text(said.text, row, STRONG, said.colour)
    else:
        canvas.text(f"Where is {item}?", row, STRONG)
    pane.map_room = room
    pane.warehouse.draw(canvas, scene, viewport.project(scene.header, room))


def _draw_beside(canvas: Canvas, scene: Scene, room: Rect) -> None:
    if not scene.look.blind:
        draw_charts(canvas, scene, cut(room, "bottom", max(150, room.height * 27 // 100), GAP))
    draw_mind(canvas, scene, cut(room, "top", room.height * 54 // 100, GAP))
    draw_council(canvas, scene, room)


def _draw_latest(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    """There is room for the last vote or the last failure, so the later of them is shown."""
    vote, failure = last_vote(scene), last_failure(scene)
    if failure is not None and (vote is None or failure.step >= vote.step):
        draw_cause(canvas, scene, rect)
    else:
        draw_council(canvas, scene, rect)
