"""A robot's epistemic state: what it knows, doubts and assumes, its rules and its history."""

from itertools import islice

import numpy as np
from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.robots import Outcome
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, LABEL, SMALL, STRONG, Canvas, cut
from epcaw_sim.render.event_index import back_from, latest
from epcaw_sim.render.scene import Layer, Scene
from epcaw_sim.render.sentences import claim, percent

_KNOWN = 90  # percent
_ROW = 17
_HISTORY = 10


def draw_mind(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    row, header = scene.row, scene.header
    state = [
        "strong" if header.strong[scene.robot] else "",
        f"battery {percent(row['battery'] / header.battery)}",
        Outcome(row["outcome"]).name.lower().replace("_", " "),
    ]
    room = canvas.panel(rect, f"Robot {scene.robot}", " · ".join(filter(None, state)))
    canvas.text(task(scene), cut(room, "top", 20, gap=2), STRONG)
    _draw_history(canvas, scene, cut(room, "bottom", _ROW))
    known, uncertain = _certainty(scene)
    counts = f"Sure of {known} facts, unsure of {uncertain}"
    canvas.text(counts, cut(room, "bottom", _ROW, gap=3), SMALL, theme.DIM)
    learned = latest(scene.event_index.rules[scene.robot], scene.step)
    rules = learned.rules if learned else ()
    title, claims = _claims(scene)
    kept = min(2, max(1, len(rules))) + 1  # rows for the rules
    canvas.text(title, cut(room, "top", _ROW), LABEL, theme.DIM)
    for fact, value in claims[: max(1, (room.height - 4) // _ROW - kept)]:
        _draw_claim(canvas, scene, cut(room, "top", _ROW), fact, value)
    cut(room, "top", 4)
    fit = room.height // _ROW - 1
    if fit > 0:
        more = f" ({fit} of {len(rules)})" if len(rules) > fit else ""
        canvas.text(f"Learned rules{more}", cut(room, "top", _ROW), LABEL, theme.DIM)
        for rule in rules[:fit] or ("none",):
            canvas.text(rule, cut(room, "top", _ROW), BODY, theme.TEXT if rules else theme.DIM)


def task(scene: Scene) -> str:
    row, header = scene.row, scene.header
    if row["product"] == NONE:
        return "No order"
    left = row["deadline"] - scene.step
    time = f"{left} steps left" if left >= 0 else f"{-left} steps late"
    if row["load"] != NONE:
        return f"Carries {header.items[row['load']]}, {time}"
    if NONE not in (row["item"], row["zone"]):
        return f"To {header.zones[row['zone']]} for {header.items[row['item']]}, {time}"
    return f"Wants {header.products[row['product']]}, {time}"


def _claims(scene: Scene) -> tuple[str, list[tuple[int, int]]]:
    """Its plan's assumptions that still matter, or else the likeliest places of the item."""
    declared = latest(scene.event_index.plans[scene.robot], scene.step)
    if declared is not None and scene.row["item"] != NONE:
        records, plan = scene.frame.facts["record"], declared.plan
        assumed = [(a.fact, a.value) for a in plan.assumptions if records[a.fact] != NONE]
        title = f"Its plan, {percent(plan.probability)} sure, assumes"
        once_each = list(dict.fromkeys(assumed))  # a gate is assumed on the way out and back
        return title if assumed else f"{title} nothing more", once_each
    chances = scene.chances(Layer.BELIEF, 0)[:, scene.item].astype(int) * scene.shelved
    places = [place for place in np.argsort(-chances, kind="stable")[:4] if chances[place]]
    return "It has no plan" + ", and believes" * bool(places), [(scene.item, p) for p in places]


def _draw_claim(canvas: Canvas, scene: Scene, row: Rect, fact: int, value: int) -> None:
    chance = int(scene.frame.beliefs[scene.robot, scene.header.facts[fact].entries][value])
    if not scene.look.blind:
        holds = scene.frame.facts["truth"][fact] == value
        mark, colour = ("tick", theme.GOOD) if holds else ("cross", theme.BAD)
        canvas.icon(mark, cut(row, "left", 11, gap=6).center, 11, colour)
    figure = f"{chance}%" if chance else "<5%"
    canvas.text(figure, cut(row, "right", 36, gap=4), SMALL, theme.BELIEF, "midright")
    gauge = cut(row, "right", 52, gap=6)
    canvas.bar(gauge.inflate(0, 6 - gauge.height), chance / 100, theme.BELIEF, theme.RAISED)
    canvas.text(claim(scene.header, fact, value), row)


def _certainty(scene: Scene) -> tuple[int, int]:
    kinds = range(len(scene.header.kinds))
    tops = np.concatenate([scene.chances(Layer.BELIEF, kind).max(axis=0) for kind in kinds])
    tops = tops[scene.frame.facts["record"] != NONE]
    return int((tops >= _KNOWN).sum()), int((tops < _KNOWN).sum())


def _draw_history(canvas: Canvas, scene: Scene, row: Rect) -> None:
    ended = list(islice(back_from(scene.event_index.endings[scene.robot], scene.step), _HISTORY))
    title = "Its latest plans" if ended else "None of its plans has ended"
    cut(row, "left", canvas.text(title, row, SMALL, theme.DIM).width, gap=8)
    for event in reversed(ended):
        mark, colour = ("tick", theme.GOOD) if event.verdict.success else ("cross", theme.BAD)
        canvas.icon(mark, cut(row, "left", 11, gap=6).center, 11, colour)
