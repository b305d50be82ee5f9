"""The episode as a line to drag along, with its failures and votes marked."""

from collections.abc import Sequence

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import SMALL, Canvas, cut, width_of
from epcaw_sim.render.event_index import EventIndex

_NAME_WIDTH = 140


def draw_timeline(canvas: Canvas, stories: Sequence[EventIndex], step: int, room: Rect) -> Rect:
    """One episode's marks go above the line, and a second's below. Returns the line's room."""
    steps = max(event_index.frame_store.header.steps for event_index in stories)
    label = cut(room, "right", width_of(f"step {steps} of {steps}", SMALL), gap=14)
    canvas.text(f"step {step} of {steps}", label, SMALL, theme.TEXT, "midright")
    if len(stories) > 1:
        teams = [event_index.frame_store.header.team for event_index in stories]
        names = cut(room, "left", min(_NAME_WIDTH, max(width_of(t, SMALL) for t in teams)), gap=12)
        for team, corner in zip(teams, ("topright", "bottomright"), strict=True):
            canvas.text(team, names, SMALL, theme.DIM, corner)
    line = Rect(room.left, room.centery - 2, room.width, 5)
    known = max(len(event_index.frame_store) for event_index in stories) - 1
    canvas.bar(line, known / steps, theme.RULE, theme.PANEL)
    canvas.box(Rect(line.topleft, (line.width * step // steps, line.height)), theme.DIM, 2)

    def across(at: int) -> int:
        return line.left + line.width * at // steps

    for event_index, side in zip(stories, (-1, 1), strict=False):
        for x in {across(event.step) for event in event_index.votes}:
            canvas.icon("vote", (x, line.centery + 8 * side), 6, theme.BELIEF)
        for x in {across(event.step) for event in event_index.failures}:
            canvas.icon("cross", (x, line.centery + 12 * side), 10, theme.BAD)
    canvas.icon("disc", (across(step), line.centery), 13, theme.TEXT)
    return room
