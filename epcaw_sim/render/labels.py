"""Words on the map: where each account puts the item, and the zones' names. None overlaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pygame
from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import LABEL, STRONG, TINY, Canvas, cut, width_of
from epcaw_sim.render.content.accounts import card
from epcaw_sim.render.scene import NOTABLE, Layer, Scene
from epcaw_sim.render.viewport import Projection

_ROW = 18  # pixels, for each account in a pin
_CORNERS = ("topleft", "midtop", "topright", "bottomleft", "midbottom", "bottomright", "center")
_AROUND = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1))


class MapLabels:
    """They keep clear of what is `busy`, and off the `route` too if there is room.

    The pins have the first choice of place, though they are drawn last.
    """

    def __init__(
        self, canvas: Canvas, scene: Scene, view: Projection, busy: list[Rect], route: list[Rect]
    ) -> None:
        self._canvas, self._scene, self._view, self._route = canvas, scene, view, route
        self._room = Rect(view.room)
        self._pins: dict[int, list[tuple[Layer, str]]] = defaultdict(list)  # by zone
        for layer in scene.look.layers:
            wanted = layer is not Layer.POSTERIOR or scene.look.layer is layer
            if wanted and (said := card(scene, layer)).zone != NONE:
                self._pins[said.zone].append((layer, said.pin))
        self._taken = [*busy, *map(self._rack, self._pins)]
        seen = (zone for zone in self._pins if self._room.collidepoint(self._rack(zone).center))
        self._boxes = {zone: self._take(self._places_for_pin(zone)) for zone in seen}

    def draw_zones(self, zones: list[Rect]) -> None:
        """Name each, and outline the racks where the item may be. `zones` are boxes, in cells."""
        scene, view = self._scene, self._view
        percents = [percent * (percent >= NOTABLE) for percent in scene.shading.tolist()]
        for zone, percent in enumerate(percents):
            if percent or (scene.item, zone) == scene.target:
                rack = self._rack(zone)
                self._canvas.icon("outline", rack.center, rack.width - 2, scene.look.layer.colour)
        for zone in sorted(range(len(zones)), key=lambda zone: -percents[zone]):
            box = Rect(view.corner(*zones[zone].topleft), (0, 0))
            box.union_ip(Rect(view.corner(*zones[zone].bottomright), (0, 0)))
            self._name_zone(zone, percents[zone], box.clip(self._room))

    def draw_pins(self) -> None:
        canvas = self._canvas
        for zone, box in self._boxes.items():
            rack, first = self._rack(zone), self._pins[zone][0][0]
            if box is not None:
                pygame.draw.line(canvas.surface, first.colour, rack.center, box.center, 2)
                canvas.box(box, theme.WALL, 5)
                canvas.box(box, first.colour, 5, 1)
                rows = box.inflate(-8, -4)
                for layer, words in self._pins[zone]:
                    row = cut(rows, "top", _ROW)
                    canvas.icon(layer.value, cut(row, "left", 13, gap=3).center, 12, layer.colour)
                    canvas.text(words, row, LABEL, layer.colour)
            canvas.icon("square", rack.center, rack.width + 2, theme.WALL)
            canvas.icon(first.value, rack.center, rack.width - 3, first.colour)

    def _rack(self, zone: int) -> Rect:
        cell = self._scene.header.racks[self._scene.item][zone]
        return self._view.square(cell, max(12, int(self._view.cell) + 2))

    def _take(self, places: Iterable[Rect]) -> Rect | None:
        """The first that is free, and off the route if any is."""
        free = [place for place in places if place.collidelist(self._taken) < 0]
        if not free:
            return None
        best = next((place for place in free if place.collidelist(self._route) < 0), free[0])
        self._taken.append(best.inflate(2, 2))
        return best

    def _places_for_pin(self, zone: int) -> Iterator[Rect]:
        rack, accounts = self._rack(zone), self._pins[zone]
        width = 26 + max(width_of(words, LABEL) for _, words in accounts)
        box = Rect(0, 0, width, 4 + _ROW * len(accounts))
        for gap in (5, 24, 48):
            for dx, dy in _AROUND:
                box.centerx = rack.centerx + dx * ((rack.width + box.width) // 2 + gap)
                box.centery = rack.centery + dy * ((rack.height + box.height) // 2 + gap)
                yield box.clamp(self._room)

    def _name_zone(self, zone: int, percent: int, box: Rect) -> None:
        """In the first corner of the zone that is free, as large as will fit."""
        name, colour = self._scene.header.zones[zone], theme.TEXT if percent else theme.DIM
        uncertain = self._scene.look.layer in (Layer.BELIEF, Layer.POSTERIOR)
        wordings = [f"{name} {percent}%", name] if percent and uncertain else [name]
        fonts = (STRONG, LABEL, TINY) if box.width > 130 else (LABEL, TINY)
        inner = box.inflate(-4, -3)
        for words in wordings:
            for font in fonts:
                size = Rect(0, 0, width_of(words, font) + 6, font.line - 1)
                places = (size.move_to(**{corner: getattr(inner, corner)}) for corner in _CORNERS)
                if place := self._take(filter(inner.contains, places)):
                    self._canvas.box(place, theme.PANEL, 4)
                    self._canvas.text(words, place, font, colour, "center")
                    return
