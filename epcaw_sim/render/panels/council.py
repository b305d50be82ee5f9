"""The council's last vote: each member's score for each plan."""

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import LABEL, SMALL, TINY, Canvas, columns, cut, first_to_fit, width_of
from epcaw_sim.render.content.council import NO_VOTE, PlanRow, last_vote, vote_table
from epcaw_sim.render.scene import Scene

_ROW = 21
_NARROWEST, _WIDEST = 23, 58  # a member's column
_NAME_WIDTH, _SPREAD_WIDTH, _TICK = 100, 38, 15


def draw_council(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    event = last_vote(scene)
    if event is None:
        canvas.paragraph(NO_VOTE, canvas.panel(rect, "Council"), colour=theme.DIM)
        return
    table = vote_table(scene.event_index, event)
    room = canvas.panel(rect, "Council", table.note)
    spare = room.width - _NAME_WIDTH - _SPREAD_WIDTH
    voters = table.voters[: spare // _NARROWEST]
    spare -= max(0, spare - len(voters) * _NARROWEST) // 4  # the names' share of what is left
    row = cut(room, "top", SMALL.line)
    if len(voters) < len(table.voters):
        some = f"{len(voters)} of {len(table.voters)}"
        cut(row, "right", canvas.text(some, row, SMALL, theme.DIM, "midright").width, gap=4)
    canvas.text(table.unit, row, SMALL, theme.DIM)
    canvas.paragraph(table.correction, room, SMALL, theme.LEDGER, side="bottom")
    if table.witnesses:
        words = first_to_fit(table.witnesses, SMALL, room.width)
        canvas.text(words, cut(room, "bottom", SMALL.line), SMALL)
    head, width = cut(room, "top", 16), min(spare, len(voters) * _WIDEST)
    canvas.text("spread", cut(head, "right", _SPREAD_WIDTH), TINY, theme.DIM, "midright")
    cells = columns(cut(head, "right", width, gap=3), len(voters), 2)
    roomy = all(width_of(voter.name, LABEL) <= cells[0].width for voter in voters)
    for voter, cell in zip(voters, cells, strict=True):
        name = voter.name if roomy else voter.short
        font, colour = (LABEL, theme.TEXT) if voter.heard else (SMALL, theme.DIM)
        canvas.text(name, cell, font if width_of(name, font) <= cell.w else TINY, colour, "center")
    rows = table.rows[: room.height // _ROW]
    title = "plan" if len(rows) == len(table.rows) else f"{len(rows)} of {len(table.rows)} plans"
    canvas.text(title, head, SMALL, theme.DIM)
    for plan, label in zip(rows, _labels(rows, head.width - _TICK), strict=True):
        _draw_plan(canvas, plan, label, cut(room, "top", _ROW - 2, gap=2), cells)


def _labels(rows: tuple[PlanRow, ...], width: int) -> tuple[str, ...]:
    """The fullest wording that fits every row."""
    wordings = list(zip(*(row.labels for row in rows), strict=True)) or [()]
    fitting = (each for each in wordings if all(width_of(w, SMALL) <= width for w in each))
    return next(fitting, wordings[-1])


def _draw_plan(canvas: Canvas, plan: PlanRow, label: str, room: Rect, heads: list[Rect]) -> None:
    colour = theme.TEXT if plan.won else theme.DIM
    canvas.text(plan.spread, cut(room, "right", _SPREAD_WIDTH), TINY, colour, "midright")
    signed = heads[0].width >= width_of("100%", SMALL)  # all have the sign, or none
    for score, head in zip(plan.scores, heads, strict=False):
        cell = Rect(head.x, room.y, head.width, room.height)
        canvas.box(cell, theme.mix(theme.RAISED, theme.BELIEF, 0.55 * score.share), 3)
        words = first_to_fit(score.wordings, SMALL, cell.width) if signed else score.wordings[-1]
        font = SMALL if width_of(words, SMALL) <= cell.width else TINY
        canvas.text(words, cell, font, theme.TEXT, "center")
    room.width = heads[0].left - 3 - room.left
    mark = cut(room, "left", 11, gap=_TICK - 11)
    if plan.won:
        canvas.verdict(True, mark.center, 11)
    canvas.text(label, room, SMALL, colour)
