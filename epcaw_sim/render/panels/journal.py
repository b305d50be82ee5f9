"""What has happened, newest first."""

from itertools import islice

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, SMALL, Canvas, cut, width_of, wrapped
from epcaw_sim.render.event_index import back_from
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import sentence

_SEARCHED = 400  # events
_NARROW = 360  # pixels


def draw_journal(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    """Only the robot's own events, if the user chose it."""
    own = scene.look.robot is not None
    room = canvas.panel(rect, "Events", f"of robot {scene.robot}" if own else "")
    margin, told = width_of(str(scene.step), SMALL), 0
    for event in islice(back_from(scene.event_index.frame_store.events, scene.step), _SEARCHED):
        said = sentence(scene.header, event, scene.look.blind)
        if said is None or ((own or said.private) and scene.robot not in said.robots):
            continue
        words = room.copy()
        step, mark = cut(words, "left", margin, gap=6), cut(words, "left", 11, gap=6)
        font = BODY if rect.width >= _NARROW else SMALL
        if not told and len(wrapped(said.text, font, words.width)) * font.line > words.height:
            font = SMALL
        plain = said.colour == theme.DIM and event.step < scene.step and told
        if not canvas.paragraph(said.text, words, font, theme.DIM if plain else theme.TEXT):
            return
        step.height = mark.height = font.line
        canvas.text(str(event.step), step, SMALL, theme.DIM, "midright")
        canvas.icon(said.icon, mark.center, 5 if said.icon == "disc" else 11, said.colour)
        cut(room, "top", words.top - room.top, gap=2)
        told += 1
    if not told:
        canvas.paragraph("Nothing yet.", room, colour=theme.DIM)
