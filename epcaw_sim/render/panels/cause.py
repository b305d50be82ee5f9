"""Why the last plan failed: what was stated, beside what the evidence warranted."""

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import LABEL, SMALL, STRONG, Canvas, columns, cut, width_of
from epcaw_sim.render.content.cause import Bars, diagnosis
from epcaw_sim.render.scene import Scene

WIDE = 470  # pixels, from which the losses stand beside the chances


def draw_cause(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    found = diagnosis(scene)
    room = canvas.panel(rect, found.title, found.note)
    if not found.blame:
        canvas.paragraph(found.meaning, room, colour=theme.DIM)
        return
    row = cut(room, "top", 19)
    canvas.verdict(False, cut(row, "left", 12, gap=5).center, 12)
    cut(row, "left", canvas.text(found.blame, row, STRONG, theme.BAD).width, gap=8)
    font, colour = (LABEL, theme.LEDGER) if found.miscalibrated else (SMALL, theme.DIM)
    canvas.text(found.judgement, row, font, colour, "midright")
    canvas.paragraph(found.meaning, room, SMALL)
    cut(room, "top", 5)
    count = 2 if rect.width >= WIDE else 1
    for group, column in zip(found.figures, columns(room, count, 16), strict=False):
        _draw_bars(canvas, group, column)


def _draw_bars(canvas: Canvas, group: Bars, room: Rect) -> None:
    canvas.paragraph(group.title, room, SMALL, theme.DIM)
    names = max(width_of(bar.name, SMALL) for bar in group.bars)
    for bar in group.bars[: room.height // SMALL.line]:
        row = cut(room, "top", SMALL.line)
        canvas.text(bar.name, cut(row, "left", names, gap=6), SMALL, bar.colour)
        canvas.text(bar.figure, cut(row, "right", 34, gap=4), SMALL, bar.colour, "midright")
        canvas.bar(row.inflate(0, 7 - row.height), bar.share, bar.colour, theme.RAISED)
