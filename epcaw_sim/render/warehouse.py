"""The map: the ground, and on it one layer's account of the facts, the route and the robots."""

import pygame
from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.frame import Header
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import Canvas, Font
from epcaw_sim.render.content.accounts import Mark, account_codes
from epcaw_sim.render.content.marks import RobotLooks, fixture_looks, robot_looks
from epcaw_sim.render.ground import DETAILED, Ground
from epcaw_sim.render.labels import MapLabels
from epcaw_sim.render.marks import draw_badges, draw_handovers, draw_signpost
from epcaw_sim.render.routes import DrawnRoutes
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.viewport import Projection

_NUMBERED = 15  # pixels across that a robot needs for its number
_ROOMY = 5  # pixels to a cell, from which robots are drawn large enough for that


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
        legs = self._routes.legs(scene)
        self._draw_route(canvas, legs, self.robots[scene.robot], view)
        draw_handovers(canvas, scene, self.robots)
        # Both ends of each move are kept clear, so that a name never hops in the middle of one.
        cells = {*scene.frame.robots["cell"].tolist(), *scene.next_cells.tolist()}
        stops = {leg[-1] for leg in legs if leg}
        size = max(9, _robot_size(view))
        busy = [view.square(cell, size) for cell in cells | stops]
        followed, room = self.robots[scene.robot], Rect(view.room)
        busy += [*furniture, followed.inflate(4, 4)]
        if not room.collidepoint(followed.center):
            busy.append(draw_signpost(canvas, scene, followed, room))
        route = [view.square(cell, 4) for leg in legs[:1] for cell in leg]
        labels, looks = MapLabels(canvas, scene, view, busy, route), robot_looks(scene)
        labels.draw_zones(self._ground.zone_boxes)
        for robot in sorted(range(len(self.robots)), key=lambda robot: robot == scene.robot):
            if self.robots[robot].colliderect(room):
                _draw_robot(canvas, scene, looks, robot, self.robots, room)
        draw_badges(canvas, scene, self.robots)
        labels.draw_pins()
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
                looks = fixture_looks(kind)
                for cell, value in zip(kind.cells, values, strict=True):
                    canvas.icon(looks[value].icon, view.centre(cell), size, looks[value].colour)
        return [view.square(cell, size) for cell in cells]

    def _draw_route(
        self, canvas: Canvas, legs: list[list[int]], robot: Rect, view: Projection
    ) -> None:
        """A line to the next stop, and dots from there on."""
        width = max(2, round(view.cell / 8))
        for number, leg in enumerate(legs):
            if number:
                for cell in leg[:: max(1, round(7 / view.cell))]:
                    canvas.icon("disc", view.centre(cell), width + 1, theme.TEXT)
            elif len(leg) > 1:
                points = [robot.center, *map(view.centre, leg[1:])]
                pygame.draw.lines(canvas.surface, theme.TEXT, False, points, width)
                canvas.icon("disc", points[-1], 3 * width, theme.TEXT)


def _draw_items(canvas: Canvas, scene: Scene, view: Projection) -> None:
    """Every item, on the rack where the layer has it: hollow if it is not really there."""
    if view.cell < DETAILED:
        return
    layer, racks, size = scene.look.layer, scene.header.racks, max(4, round(view.cell * 0.42))
    colour = theme.mix(theme.RACK, layer.colour, 0.7)
    codes = account_codes(scene, layer, scene.chances(layer, 0))
    for item, (place, mark, _) in enumerate(codes.tolist()):
        if 0 <= place < len(racks[item]):
            name = "hollow" if mark == Mark.WRONG else "square"
            canvas.icon(name, view.centre(racks[item][place]), size, colour)


def _robot_size(view: Projection) -> int:
    return max(_NUMBERED if view.cell >= _ROOMY else 7, round(view.cell * 0.94))


def _robot_places(scene: Scene, view: Projection) -> list[Rect]:
    places = []
    cells = zip(scene.frame.robots["cell"].tolist(), scene.next_cells.tolist(), strict=True)
    for robot, (cell, following) in enumerate(cells):
        size = max(16 if robot == scene.robot else 0, _robot_size(view))
        centre = pygame.Vector2(view.centre(cell)).lerp(view.centre(following), scene.glide)
        places.append(Rect(round(centre.x - size / 2), round(centre.y - size / 2), size, size))
    return places


def _draw_robot(
    canvas: Canvas, scene: Scene, looks: RobotLooks, robot: int, places: list[Rect], room: Rect
) -> None:
    place, size, chosen = places[robot], places[robot].width, robot == scene.robot
    shape = "square" if scene.header.strong[robot] else "disc"
    centre = (place.x + size / 2, place.y + size / 2)
    if looks.scanning[robot]:
        canvas.icon("ring", centre, 2 * size, theme.mix(theme.FLOOR, theme.BELIEF, 0.7))
    if chosen:
        canvas.icon(shape, centre, size + 8, theme.BELIEF)
    canvas.icon(shape, centre, size + 2, theme.WALL)
    canvas.icon(shape, centre, size - 2 * (size > 9), theme.TEXT if chosen else theme.DIM)
    if looks.loaded[robot]:
        corner = (place.right - size * 0.05, place.top + size * 0.05)
        canvas.icon("square", corner, size // 2 + 3, theme.WALL)
        canvas.icon("square", corner, size // 2, theme.TRUTH)
    if size < _NUMBERED:
        return
    font = Font(round(size * (0.62, 0.5, 0.38, 0.3)[min(3, len(str(robot)) - 1)]), bold=True)
    later = places[robot + 1 :] + ([] if chosen else [places[scene.robot]])
    covered = not chosen and place.inflate(-size // 2, -size // 2).collidelist(later) >= 0
    if room.contains(place) and not covered:
        canvas.text(str(robot), place, font, theme.WALL, "center")
    gauge = Rect(place.x + 1, place.bottom, size - 2, max(3, size // 8))
    colour = theme.BAD if looks.low[robot] else theme.GOOD
    canvas.bar(gauge, looks.charge[robot] / 100, colour, theme.WALL)
