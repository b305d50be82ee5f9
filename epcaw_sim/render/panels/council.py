"""The council's last vote: each member's score for each plan."""

from itertools import islice
from statistics import fmean, pvariance

from pygame import Rect

from epcaw_sim.core.decision import Vote
from epcaw_sim.core.events import CouncilVoted
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import LABEL, PAD, SMALL, TINY, Canvas, columns, cut, width_of
from epcaw_sim.render.event_index import back_from
from epcaw_sim.render.scene import Scene

_ROW = 21
_NARROWEST, _WIDEST = 23, 58  # a member's column
_NAME_WIDTH = 100
_RECENT = 50  # votes that are searched for one on the robot's order


def last_vote(scene: Scene) -> CouncilVoted | None:
    """The last on the robot's order, if there was one."""
    votes = list(islice(back_from(scene.event_index.votes, scene.step), _RECENT))
    if scene.look.blind:
        votes = [event for event in votes if scene.robot in event.vote.members]
    own = (event for event in votes if event.vote.order == scene.row["order"])
    return next(own, votes[0] if votes else None)


def draw_council(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    event = last_vote(scene)
    if event is None:
        room = canvas.panel(rect, "Council")
        canvas.paragraph("No vote has been held.", room, colour=theme.DIM)
        return
    vote = event.vote
    spare = rect.width - 2 * PAD - _NAME_WIDTH - 36
    members = min(len(vote.members), spare // _NARROWEST)
    some = f"{members} of {len(vote.members)} members, " * (members < len(vote.members))
    room = canvas.panel(rect, "Council", f"{some or f'order {vote.order}, '}step {event.step}")
    _draw_witnesses(canvas, scene, vote, room)
    head = cut(room, "top", 16)
    by_merit = sorted(
        range(len(vote.plans)), key=lambda row: (row != vote.winner, -fmean(vote.scores[row]))
    )
    rows = by_merit[: room.height // _ROW]
    table = min(spare, members * _WIDEST)
    canvas.text("var.", cut(head, "right", 36), SMALL, theme.DIM, "midright")
    heard = {robot for robot, _ in vote.witnesses}
    for column, cell in enumerate(columns(cut(head, "right", table), members, 2)):
        robot = vote.members[column]
        name = f"robot {robot}" if cell.width > 52 and robot < 10 else f"r{robot}"
        name = vote.roles[column] if vote.roles else name
        font, colour = (LABEL, theme.TEXT) if robot in heard else (SMALL, theme.DIM)
        canvas.text(
            name, cell, font if width_of(name, font) <= cell.width else TINY, colour, "center"
        )
    title = "plan" if len(rows) == len(vote.plans) else f"{len(rows)} of {len(vote.plans)} plans"
    canvas.text(title, head, SMALL, theme.DIM)
    for row in rows:
        _draw_plan(canvas, scene, vote, row, cut(room, "top", _ROW - 2, gap=2), table, members)


def _draw_plan(
    canvas: Canvas, scene: Scene, vote: Vote, row: int, room: Rect, table: int, members: int
) -> None:
    plan, scores, won = vote.plans[row], vote.scores[row], row == vote.winner
    colour = theme.TEXT if won else theme.DIM
    shown = [1 + 4 * score for score in scores] if vote.roles else scores
    canvas.text(f"{pvariance(shown):.3f}", cut(room, "right", 36), TINY, colour, "midright")
    before = vote.first_scores[row] if row < len(vote.first_scores) else scores
    cells = columns(cut(room, "right", table, gap=3), members, 2)
    for score, first, cell in zip(scores, before, cells, strict=False):
        canvas.box(cell, theme.mix(theme.RAISED, theme.BELIEF, 0.55 * score), 3)
        now, then = round(100 * score), round(100 * first)
        change = f"{then}→{now}" if abs(now - then) >= 10 else str(now)
        words = change if cell.width >= width_of("99→99", SMALL) + 4 else str(now)
        words = f"{1 + 4 * score:.0f}" if vote.roles else words
        font = SMALL if width_of(words, SMALL) < cell.width else TINY
        canvas.text(words, cell, font, theme.TEXT, "center")
    mark = cut(room, "left", 11, gap=4)
    if won:
        canvas.icon("tick", mark.center, 11, theme.GOOD)
    zone, item = scene.header.zones[plan.zone], scene.header.items[plan.item]
    names = (f"{zone}, {item}, r{plan.robot}", f"{zone}, {item}", f"{zone}, r{plan.robot}")
    name = next((name for name in names if width_of(name, SMALL) <= room.width), zone)
    canvas.text(name, room, SMALL, colour)


def _draw_witnesses(canvas: Canvas, scene: Scene, vote: Vote, room: Rect) -> None:
    said = [f"robot {robot} on {scene.header.facts[fact].name}" for robot, fact in vote.witnesses]
    said = list(dict.fromkeys(said))
    row = cut(room, "bottom", SMALL.line, gap=2)
    words = "Scores are from 1 to 5." if vote.roles else "Scores are % chances. No witness spoke."
    for count in range(1, len(said) + 1):
        rest = f", and {len(said) - count} more" if count < len(said) else ""
        longer = f"Heard {', '.join(said[:count])}{rest}."
        if count == 1 or width_of(longer, SMALL) <= row.width:
            words = longer
    canvas.text(words, row, SMALL, theme.TEXT if said else theme.DIM)
