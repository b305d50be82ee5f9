"""Marks on the map for what leaves no other trace: a refusal, an open question, a handover."""

import pygame
from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import LABEL, Canvas, width_of
from epcaw_sim.render.content.marks import badges, handovers
from epcaw_sim.render.scene import Scene


def draw_handovers(canvas: Canvas, scene: Scene, robots: list[Rect]) -> None:
    """An arrow from the robot that gave an order to the one that took it."""
    for pair in handovers(scene):
        giver, taker = (robots[robot] for robot in pair)
        way = pygame.Vector2(taker.center) - giver.center
        if way.length() > taker.width:
            way.scale_to_length(1)
            tip = taker.center - way * (taker.width / 2 + 2)
            head = [tip, tip - 11 * way.rotate(24), tip - 11 * way.rotate(-24)]
            pygame.draw.line(canvas.surface, theme.LEDGER, giver.center, tip - 8 * way, 2)
            pygame.draw.polygon(canvas.surface, theme.LEDGER, head)


def draw_badges(canvas: Canvas, scene: Scene, robots: list[Rect]) -> None:
    for robot, name, colour in badges(scene):
        size = max(13, robots[robot].width * 4 // 5)
        centre = (robots[robot].left, robots[robot].top - size / 6)
        canvas.icon("disc", centre, size + 3, theme.WALL)
        canvas.icon(name, centre, size, colour)


def draw_signpost(canvas: Canvas, scene: Scene, robot: Rect, room: Rect) -> Rect:
    """At the edge of the map, towards a robot that is out of sight."""
    way = pygame.Vector2(robot.center) - room.center
    words = f"robot {scene.robot} {'→↘↓↙←↖↑↗'[round(way.as_polar()[1] / 45) % 8]}"
    sign = Rect(0, 0, width_of(words, LABEL) + 14, 22).move_to(center=robot.center).clamp(room)
    canvas.box(sign, theme.BELIEF, 11)
    canvas.text(words, sign, LABEL, theme.WALL, "center")
    return sign
