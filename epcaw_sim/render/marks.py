"""Marks on the map for what leaves no other trace: a refusal, an open question, a handover."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TypeVar

import pygame
from pygame import Rect

from epcaw_sim.core.events import Event
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import Canvas
from epcaw_sim.render.event_index import back_from, latest
from epcaw_sim.render.scene import Scene

E = TypeVar("E", bound=Event)

_LINGER = 6  # steps for which a mark stays


def draw_handovers(canvas: Canvas, scene: Scene, robots: list[Rect]) -> None:
    """An arrow from the robot that gave an order to the one that took it."""
    for event in _recent(scene.event_index.handovers, scene.step):
        giver, taker = robots[event.plan.planner], robots[event.plan.robot]
        way = pygame.Vector2(taker.center) - giver.center
        if way.length() > taker.width:
            way.scale_to_length(1)
            tip = taker.center - way * (taker.width / 2 + 2)
            head = [tip, tip - 11 * way.rotate(24), tip - 11 * way.rotate(-24)]
            pygame.draw.line(canvas.surface, theme.LEDGER, giver.center, tip - 8 * way, 2)
            pygame.draw.polygon(canvas.surface, theme.LEDGER, head)


def draw_badges(canvas: Canvas, scene: Scene, robots: list[Rect]) -> None:
    event_index = scene.event_index
    for event in _recent(event_index.refusals, scene.step):
        _badge(canvas, robots[event.robot], "refusal", theme.BAD)
    for robot, questions in event_index.questions.items():
        asked, answered = (
            latest(questions, scene.step),
            latest(event_index.answers[robot], scene.step),
        )
        if asked is not None and (answered is None or answered.step < asked.step):
            _badge(canvas, robots[robot], "question", theme.POSTERIOR)


def _badge(canvas: Canvas, robot: Rect, name: str, colour: theme.Colour) -> None:
    size = max(13, robot.width * 4 // 5)
    centre = (robot.left, robot.top - size / 6)
    canvas.icon("disc", centre, size + 3, theme.WALL)
    canvas.icon(name, centre, size, colour)


def _recent(events: Sequence[E], step: int) -> Iterator[E]:
    return takewhile(lambda event: event.step > step - _LINGER, back_from(events, step))
