"""The map: the ground, and on it one layer's account of the facts, the route and the robots."""

import numpy as np
import pygame
from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.frame import Header
from epcaw_sim.core.robots import Outcome
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import Canvas, Font
from epcaw_sim.render.ground import DETAILED, Ground
from epcaw_sim.render.labels import draw_pins, draw_zones
from epcaw_sim.render.marks import draw_badges, draw_handovers
from epcaw_sim.render.routes import DrawnRoutes
from epcaw_sim.render.scene import LEAD, Scene
from epcaw_sim.render.viewport import Projection

_LOW_BATTERY = 0.2
_NUMBERED = 13  # pixels across, from which a robot has room for its number


class Warehouse:
    def __init__(self, header: Header) -> None:
        self._ground = Ground(header)
        self._routes = DrawnRoutes(self._ground.terrain)
        self.robots: list[Rect] = []  # where each was last drawn

    def draw(self, canvas: Canvas, scene: Scene, view: Projection) -> None:
        canvas.surface.set_clip(view.room)
        self._ground.draw(canvas.surface, view, scene.shading, scene.look.layer.colour)
        furniture = self._draw_furniture(canvas, scene, view)
        _draw_items(canvas, scene, view)
        self.robots = _robot_places(scene, view)
        self._draw_route(canvas, scene, view)
        draw_handovers(canvas, scene, self.robots)
        # Both ends of each move are kept clear, so that a name never hops in the middle of one.
        cells = {*scene.frame.robots["cell"].tolist(), *scene.next_cells.tolist()}
        busy = [view.square(cell, max(9, int(view.cell))) for cell in cells]
        busy += [*furniture, self.robots[scene.robot].inflate(4, 4)]
        taken = draw_zones(canvas, scene, view, self._ground.zone_boxes, busy)
        for robot in sorted(range(len(self.robots)), key=lambda robot: robot == scene.robot):
            if self.robots[robot].colliderect(view.room):
                _draw_robot(canvas, scene, robot, self.robots[robot], view)
        draw_badges(canvas, scene, self.robots)
        draw_pins(canvas, scene, view, taken)
        canvas.surface.set_clip(None)

    def _draw_furniture(self, canvas: Canvas, scene: Scene, view: Projection) -> list[Rect]:
        size = max(7, int(view.cell) - 2)
        cells = list(self._ground.docks) if view.cell >= DETAILED else []
        for dock in cells:
            canvas.icon("dock", view.centre(dock), size, theme.GOOD)
        if scene.row["dock"] != NONE:
            centre = view.centre(scene.row["dock"])
            canvas.icon("dock", centre, max(9, size), theme.GOOD)
            canvas.icon("ring", centre, round(1.8 * max(9, size)), theme.GOOD)
        for index, kind in enumerate(scene.header.kinds):
            if kind.cells:
                cells += kind.cells
                values = scene.chances(scene.look.layer, index).argmax(axis=0).tolist()
                for cell, value in zip(kind.cells, values, strict=True):
                    name = kind.values[value]
                    colour = theme.BAD if name == "shut" else theme.DIM
                    canvas.icon(name, view.centre(cell), size, colour)
        return [view.square(cell, size) for cell in cells]

    def _draw_route(self, canvas: Canvas, scene: Scene, view: Projection) -> None:
        """A line to the next stop, and dots from there on."""
        width = max(2, round(view.cell / 8))
        for number, leg in enumerate(self._routes.legs(scene)):
            if number:
                for cell in leg[:: max(1, round(7 / view.cell))]:
                    canvas.icon("disc", view.centre(cell), width + 1, theme.TEXT)
            elif len(leg) > 1:
                points = [self.robots[scene.robot].center, *map(view.centre, leg[1:])]
                pygame.draw.lines(canvas.surface, theme.TEXT, False, points, width)
                canvas.icon("disc", points[-1], 3 * width, theme.TEXT)


def _draw_items(canvas: Canvas, scene: Scene, view: Projection) -> None:
    """Every item, on the rack where the layer has it: hollow if it is not really there."""
    if view.cell < DETAILED:
        return
    layer, facts, racks = scene.look.layer, scene.facts_of(0), scene.header.racks
    chances = scene.chances(layer, 0)
    places, size = chances.argmax(axis=0), max(4, round(view.cell * 0.42))
    shown = (facts["record"] != NONE) & (places < len(chances) - 1) & (chances.max(0) >= LEAD)
    right = (places == facts["truth"]) | scene.look.blind
    colour = theme.mix(theme.RACK, layer.colour, 0.7)
    for item in np.flatnonzero(shown).tolist():
        name = "square" if right[item] else "hollow"
        canvas.icon(name, view.centre(racks[item][places[item]]), size, colour)


def _robot_places(scene: Scene, view: Projection) -> list[Rect]:
    places = []
    cells = zip(scene.frame.robots["cell"].tolist(), scene.next_cells.tolist(), strict=True)
    for robot, (cell, following) in enumerate(cells):
        size = max(16 if robot == scene.robot else 7, round(view.cell * 0.94))
        centre = pygame.Vector2(view.centre(cell)).lerp(view.centre(following), scene.glide)
        places.append(Rect(round(centre.x - size / 2), round(centre.y - size / 2), size, size))
    return places


def _draw_robot(canvas: Canvas, scene: Scene, robot: int, place: Rect, view: Projection) -> None:
    row, size, chosen = scene.frame.robots[robot], place.width, robot == scene.robot
    shape = "square" if scene.header.strong[robot] else "disc"
    centre = (place.x + size / 2, place.y + size / 2)
    if row["outcome"] == Outcome.SCANNED:
        canvas.icon("ring", centre, 2 * size, theme.mix(theme.FLOOR, theme.BELIEF, 0.7))
    if chosen:
        canvas.icon(shape, centre, size + 8, theme.BELIEF)
    canvas.icon(shape, centre, size + 2, theme.WALL)
    canvas.icon(shape, centre, size - 2 * (size > 9), theme.TEXT if chosen else theme.DIM)
    if row["load"] != NONE:
        corner = (place.right - size * 0.05, place.top + size * 0.05)
        canvas.icon("square", corner, size // 2 + 3, theme.WALL)
        canvas.icon("square", corner, size // 2, theme.TRUTH)
    if size < _NUMBERED:
        return
    font = Font(round(size * (0.62, 0.5, 0.38, 0.3)[min(3, len(str(robot)) - 1)]), bold=True)
    if Rect(view.room).contains(place) and (chosen or view.cell >= _NUMBERED):
        canvas.text(str(robot), place, font, theme.WALL, "center")
    charge = row["battery"] / scene.header.battery
    gauge = Rect(place.x + 1, place.bottom, size - 2, max(3, size // 8))
    canvas.bar(gauge, charge, theme.GOOD if charge > _LOW_BATTERY else theme.BAD, theme.WALL)
