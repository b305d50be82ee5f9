"""The reliability diagram, and the error of beliefs over time."""

import math

import numpy as np
import pygame
from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import SMALL, TINY, Canvas, cut
from epcaw_sim.render.content.calibration import RELIABILITY_KEYS, BinPoint, calibration_so_far
from epcaw_sim.render.content.headings import Marked
from epcaw_sim.render.scene import Scene


def draw_charts(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    so_far = calibration_so_far(scene)
    room = canvas.panel(rect, "Calibration so far", so_far.note)
    _draw_reliability(canvas, so_far.points, cut(room, "left", room.width * 45 // 100, gap=12))
    _draw_errors(canvas, scene, so_far.errors, room)


def _axes(canvas: Canvas, room: Rect, top: str, along: str) -> Rect:
    canvas.text(along, cut(room, "bottom", 13, gap=1), TINY, theme.DIM, "midright")
    margin = cut(room, "left", 18, gap=3)
    canvas.text(top, margin, TINY, theme.DIM, "topright")
    canvas.text("0", margin, TINY, theme.DIM, "bottomright")
    canvas.box(room, theme.BACKGROUND, 3)
    return room.inflate(-8, -8)


def _draw_keys(canvas: Canvas, row: Rect, keys: tuple[Marked, ...]) -> None:
    for words, icon, colour in keys:
        canvas.icon(icon, cut(row, "left", 9, gap=3).center, 9, colour)
        cut(row, "left", canvas.text(words, row, SMALL, colour).width, gap=7)


def _draw_reliability(canvas: Canvas, points: tuple[BinPoint, ...], room: Rect) -> None:
    """A point below the diagonal is overconfident."""
    _draw_keys(canvas, cut(room, "top", 15, gap=2), RELIABILITY_KEYS)
    plot = _axes(canvas, room, "1", "accuracy by confidence")
    pygame.draw.aaline(canvas.surface, theme.RULE, plot.bottomleft, plot.topright)
    for series, x, y, size in points:
        key = RELIABILITY_KEYS[series]
        canvas.icon(key.icon, (plot.left + x * plot.w, plot.bottom - y * plot.h), size, key.colour)


def _draw_errors(canvas: Canvas, scene: Scene, keys: tuple[Marked, ...], room: Rect) -> None:
    _draw_keys(canvas, cut(room, "top", 15, gap=2), keys)
    errors = scene.event_index.frame_store.errors
    steps = np.unique(np.linspace(0, scene.step, room.width // 2).astype(int))
    values = np.array([errors[step] for step in steps.tolist()]).clip(0, 2)
    top = max(1, math.ceil(2 * values.max())) / 2
    plot = _axes(canvas, room, f"{top:g}", f"steps 0 to {scene.header.steps}")
    xs = plot.left + plot.width * steps / scene.header.steps
    for column, (_, mark, colour) in enumerate(keys):
        points = np.stack([xs, plot.bottom - plot.height * values[:, column] / top], 1).tolist()
        if len(points) > 2:
            pygame.draw.aalines(canvas.surface, colour, False, points)
        elif len(points) == 2:  # of which aalines would read a third, from stray memory
            pygame.draw.aaline(canvas.surface, colour, points[0], points[1])
        canvas.icon(mark, points[-1], 7, colour)
