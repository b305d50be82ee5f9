"""A robot's epistemic state: what it knows, doubts and assumes, its rules and its history."""

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, LABEL, SMALL, STRONG, Canvas, cut
from epcaw_sim.render.content.mind import HeldClaim, RobotState, robot_state
from epcaw_sim.render.scene import Scene

_ROW = 17


def draw_mind(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    mind = robot_state(scene)
    room, rules = canvas.panel(rect, f"Robot {scene.robot}", mind.state), mind.rules
    canvas.text(mind.task, cut(room, "top", 20, gap=2), STRONG)
    _draw_history(canvas, mind, cut(room, "bottom", _ROW))
    canvas.text(mind.certainty, cut(room, "bottom", _ROW, gap=3), SMALL, theme.DIM)
    kept = min(2, max(1, len(rules))) + 1  # rows for the rules
    canvas.text(mind.plan, cut(room, "top", _ROW), LABEL, theme.DIM)
    for claim in mind.claims[: max(1, (room.height - 4) // _ROW - kept)]:
        _draw_claim(canvas, claim, cut(room, "top", _ROW))
    cut(room, "top", 4)
    fit = room.height // _ROW - 1
    if fit > 0:
        more = f" ({fit} of {len(rules)})" if len(rules) > fit else ""
        canvas.text(f"Learned rules{more}", cut(room, "top", _ROW), LABEL, theme.DIM)
        for rule in rules[:fit] or ("none",):
            canvas.text(rule, cut(room, "top", _ROW), BODY, theme.TEXT if rules else theme.DIM)


def _draw_claim(canvas: Canvas, claim: HeldClaim, row: Rect) -> None:
    if claim.holds is not None:
        canvas.verdict(claim.holds, cut(row, "left", 11, gap=6).center, 11)
    canvas.text(claim.figure, cut(row, "right", 36, gap=4), SMALL, theme.BELIEF, "midright")
    gauge = cut(row, "right", 52, gap=6)
    canvas.bar(gauge.inflate(0, 6 - gauge.height), claim.share, theme.BELIEF, theme.RAISED)
    canvas.text(claim.words, row)


def _draw_history(canvas: Canvas, mind: RobotState, row: Rect) -> None:
    cut(row, "left", canvas.text(mind.history, row, SMALL, theme.DIM).width, gap=8)
    for success in mind.endings:
        canvas.verdict(success, cut(row, "left", 11, gap=6).center, 11)
    canvas.text(mind.miscalibrated, row, SMALL, theme.LEDGER)
