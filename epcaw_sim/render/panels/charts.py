"""The reliability diagram, and the error of beliefs over time."""

import math

import numpy as np
import pygame
from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import SMALL, TINY, Canvas, cut
from epcaw_sim.render.scene import Scene


def draw_charts(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    room = canvas.panel(rect, "Calibration so far", f"{scene.source} beliefs")
    _draw_reliability(canvas, scene, cut(room, "left", room.width * 45 // 100, gap=12))
    _draw_errors(canvas, scene, room)


def _axes(canvas: Canvas, room: Rect, top: str, along: str) -> Rect:
    canvas.text(along, cut(room, "bottom", 13, gap=1), TINY, theme.DIM, "midright")
    margin = cut(room, "left", 18, gap=3)
    canvas.text(top, margin, TINY, theme.DIM, "topright")
    canvas.text("0", margin, TINY, theme.DIM, "bottomright")
    canvas.box(room, theme.BACKGROUND, 3)
    return room.inflate(-8, -8)


def _key(canvas: Canvas, row: Rect, icon: str, words: str, colour: theme.Colour) -> None:
    canvas.icon(icon, cut(row, "left", 9, gap=3).center, 9, colour)
    cut(row, "left", canvas.text(words, row, SMALL, colour).width, gap=7)


def _draw_reliability(canvas: Canvas, scene: Scene, room: Rect) -> None:
    """A point below the diagonal is overconfident. An empty bin has no point."""
    keys = cut(room, "top", 15, gap=2)
    plot = _axes(canvas, room, "1", "accuracy by confidence")
    pygame.draw.aaline(canvas.surface, theme.RULE, plot.bottomleft, plot.topright)
    series = (("disc", "stock", theme.BELIEF), ("hollow", "plans", theme.TEXT))
    for bins, (mark, name, colour) in zip(scene.frame.bins, series, strict=True):
        _key(canvas, keys, mark, name, colour)
        total = bins["count"].sum()
        for count, stated, correct in bins[bins["count"] > 0].tolist():
            x, y = min(1, stated / count), min(1, correct / count)
            centre = (plot.left + x * plot.width, plot.bottom - y * plot.height)
            canvas.icon(mark, centre, 5 + round(7 * (count / total) ** 0.5), colour)


def _draw_errors(canvas: Canvas, scene: Scene, room: Rect) -> None:
    keys, errors = cut(room, "top", 15, gap=2), scene.event_index.frame_store.errors
    steps = np.unique(np.linspace(0, scene.step, room.width // 2).astype(int))
    values = np.array([errors[step] for step in steps.tolist()]).clip(0, 2)
    top = max(1, math.ceil(2 * values.max())) / 2
    plot = _axes(canvas, room, f"{top:g}", f"steps 0 to {scene.header.steps}")
    xs = plot.left + plot.width * steps / scene.header.steps
    for column, (name, colour) in enumerate((("Brier", theme.BELIEF), ("gap", theme.POSTERIOR))):
        mark = ("disc", "posterior")[column]
        _key(canvas, keys, mark, f"{name} {values[-1, column]:.2f}", colour)
        points = np.stack([xs, plot.bottom - plot.height * values[:, column] / top], 1).tolist()
        if len(points) > 1:
            pygame.draw.aalines(canvas.surface, colour, False, points)
        canvas.icon(mark, points[-1], 7, colour)
