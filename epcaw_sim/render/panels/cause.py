"""Why the last plan failed: what was stated, beside what the evidence warranted."""

from itertools import islice

from pygame import Rect

from epcaw_sim.core.events import PlanEnded
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import SMALL, STRONG, Canvas, cut
from epcaw_sim.render.event_index import back_from
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import blame, claim, percent

_RECENT = 30  # failures
# Before 0.2.0, a log's explanations compared the three probabilities below, and not plans.
_OLDER_MEANINGS = {
    "overconfidence": "It was surer than its own evidence allowed.",
    "missing information": "Another robot knew better.",
    "bad luck": "The odds that it gave were fair.",
}
_MEANINGS = {
    "overconfidence": "Its own evidence pointed to a better plan.",
    "missing information": "Others' evidence pointed to a better plan.",
    "bad luck": "No evidence pointed to a much better plan.",
    "a lost message": "A warning was sent, and never arrived.",
    "execution": "The plan was sound, and a grip slipped.",
    "coordination": "The plan was sound, but held up or dropped.",
}


def last_failure(scene: Scene) -> PlanEnded | None:
    """The one that was jumped to, even from before it happens.

    Or else, of the last order to have a plan fail, the plan that was trusted most: the long shots
    that follow it say little.
    """
    failures = scene.event_index.failures
    if isinstance(scene.look.failure, PlanEnded) and scene.look.failure in failures:
        return scene.look.failure
    recent = islice(back_from(failures, scene.step), _RECENT)
    plans = [event for event in recent if isinstance(event, PlanEnded)]
    same = (event for event in plans if event.verdict.order == plans[0].verdict.order)
    return max(same, key=lambda event: event.verdict.probability, default=None)


def draw_cause(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    event = last_failure(scene)
    if event is None:
        canvas.paragraph(
            "No plan has failed.", canvas.panel(rect, "Last failure"), colour=theme.DIM
        )
        return
    verdict = event.verdict
    room = canvas.panel(rect, "Why it failed", f"robot {verdict.robot}, step {event.step}")
    row = cut(room, "top", 19)
    canvas.icon("cross", cut(row, "left", 12, gap=5).center, 12, theme.BAD)
    canvas.text(blame(verdict).capitalize(), row, STRONG, theme.BAD)
    meanings = _MEANINGS if scene.header.own_posteriors else _MEANINGS | _OLDER_MEANINGS
    canvas.paragraph(meanings.get(blame(verdict), ""), room, SMALL)
    if verdict.stated is None:
        return
    cut(room, "top", 5)
    assumed = "there is time"
    if verdict.fact is not None and verdict.assumed is not None:
        assumed = claim(scene.header, verdict.fact, verdict.assumed)
    canvas.paragraph(f"Chance that {assumed}:", room, SMALL, theme.DIM)
    accounts = (
        ("as stated", verdict.stated, theme.BELIEF),
        ("on its evidence", verdict.warranted, theme.DIM),
        ("on everyone's", verdict.posterior, theme.POSTERIOR),
    )
    known = [(name, chance, colour) for name, chance, colour in accounts if chance is not None]
    for name, chance, colour in known[: room.height // SMALL.line]:
        row = cut(room, "top", SMALL.line)
        canvas.text(name, cut(row, "left", 94), SMALL, colour)
        canvas.text(percent(chance), cut(row, "right", 36, gap=4), SMALL, colour, "midright")
        canvas.bar(row.inflate(0, 7 - row.height), chance, colour, theme.RAISED)
