"""Lays out the whole picture, for one episode or for two side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, HEADING, SMALL, STRONG, Canvas, columns, cut, width_of
from epcaw_sim.render.content.cause import failure_to_explain
from epcaw_sim.render.content.council import last_vote
from epcaw_sim.render.content.headings import headline, score
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.panels import accounts, calls
from epcaw_sim.render.panels.cause import WIDE, draw_cause
from epcaw_sim.render.panels.charts import draw_charts
from epcaw_sim.render.panels.council import draw_council
from epcaw_sim.render.panels.guide import draw_legend
from epcaw_sim.render.panels.journal import draw_journal
from epcaw_sim.render.panels.mind import draw_mind
from epcaw_sim.render.scene import Look, Scene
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
    viewport: Viewport = field(default_factory=Viewport)
    map_room: Rect = field(default_factory=lambda: Rect(0, 0, 1, 1))

    def __post_init__(self) -> None:
        self.event_index, self.warehouse = (
            EventIndex(self.frame_store),
            Warehouse(self.frame_store.header),
        )


def draw_panes(
    canvas: Canvas, panes: Sequence[Pane], look: Look, position: float, room: Rect
) -> None:
    scenes = [Scene(pane.event_index, look, position) for pane in panes]
    draw_legend(canvas, scenes[0], room)
    if len(panes) == 1:
        side = max(372, room.w * 24 // 100) if room.w > 1150 else 340
        _draw_beside(canvas, scenes[0], cut(room, "right", side, GAP))
        below = cut(room, "bottom", max(152, room.height * 20 // 100), GAP)
        if not look.blind:
            draw_cause(canvas, scenes[0], cut(below, "right", WIDE if below.w > 800 else 310, GAP))
        draw_journal(canvas, scenes[0], below)
        if panes[0].event_index.calls and panes[0].event_index.votes:
            calls.draw_last_call(canvas, scenes[0], cut(room, "bottom", calls.HEIGHT, GAP))
        _draw_map(canvas, panes[0], scenes[0], room, brief=False)
        return
    for pane, scene, column in zip(panes, scenes, columns(room, 2, 2 * GAP), strict=True):
        row = cut(column, "top", 24, gap=4)
        name = canvas.text(scene.header.team, Rect(row.topleft, (row.w // 2, row.h)), HEADING)
        cut(row, "left", name.width, gap=10)
        canvas.text(pane.caption, row, BODY, theme.DIM)
        below = cut(column, "bottom", max(176, column.height * 27 // 100), GAP)
        _draw_latest(canvas, scene, cut(below, "right", max(300, below.w * 56 // 100), GAP))
        draw_journal(canvas, scene, below)
        _draw_map(canvas, pane, scene, column, brief=True)


def _draw_map(canvas: Canvas, pane: Pane, scene: Scene, room: Rect, brief: bool) -> None:
    accounts.draw_accounts(canvas, scene, cut(room, "top", accounts.HEIGHT, GAP), brief)
    canvas.box(room, theme.PANEL, 8)
    room = room.inflate(-12, -10)
    row, said = cut(room, "top", 18, gap=3).inflate(-8, 0), headline(scene)
    if said.icon:
        canvas.icon(said.icon, cut(row, "left", 13, gap=6).center, 13, said.colour)
    parts = list(score(scene.header, scene.frame))
    while parts[1:] and width_of(" · ".join(parts), SMALL) > row.w - 10 - width_of(
        said.words, STRONG
    ):
        parts.pop()
    cut(row, "right", canvas.text(" · ".join(parts), row, SMALL, theme.DIM, "midright").w, gap=10)
    canvas.text(said.words, row, STRONG, said.colour)
    pane.map_room = room
    pane.viewport.keep_up(scene.header, room, int(scene.row["cell"]))
    pane.warehouse.draw(canvas, scene, pane.viewport.project(scene.header, room))


def _draw_beside(canvas: Canvas, scene: Scene, room: Rect) -> None:
    if not scene.look.blind:
        draw_charts(canvas, scene, cut(room, "bottom", max(150, room.height * 27 // 100), GAP))
    draw_mind(canvas, scene, cut(room, "top", room.height * 48 // 100, GAP))
    if scene.event_index.calls and not scene.event_index.votes:
        calls.draw_last_call(canvas, scene, room)
    else:
        draw_council(canvas, scene, room)


def _draw_latest(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    """There is room for the last vote or the last failure, so the later of them is shown."""
    vote, failure = last_vote(scene), failure_to_explain(scene)
    if failure is not None and (vote is None or failure.step >= vote.step):
        draw_cause(canvas, scene, rect)
    else:
        draw_council(canvas, scene, rect)
