"""Words on the map: where each account puts the item, and the zones' names. None overlaps."""

from collections import defaultdict
from typing import TypeAlias

import pygame
from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import LABEL, STRONG, TINY, Canvas, cut, width_of
from epcaw_sim.render.content.accounts import card
from epcaw_sim.render.scene import NOTABLE, Layer, Scene
from epcaw_sim.render.viewport import Projection

Pins: TypeAlias = dict[int, list[tuple[Layer, str]]]  # by zone: the accounts that put it there

_ROW = 18  # pixels, for each account in a pin
_CORNERS = ("topleft", "midtop", "topright", "bottomleft", "midbottom", "bottomright", "center")
_AROUND = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1))


def draw_zones(
    canvas: Canvas,
    scene: Scene,
    view: Projection,
    zones: list[Rect],
    pins: Pins,
    busy: list[Rect],
    route: list[Rect],
) -> list[Rect]:
    """Name each zone, and outline the racks where the item may be. Returns the room taken.

    `zones` are bounding boxes in cells; `busy` are in pixels, and words keep clear of them.
    They keep off the `route` too, if there is room.
    """
    layer, room = scene.look.layer, Rect(view.room)
    percents = [percent * (percent >= NOTABLE) for percent in scene.shading.tolist()]
    taken = [*busy, *(_rack(scene, view, zone) for zone in pins)]
    for zone, percent in enumerate(percents):
        if percent or (scene.item, zone) == scene.target:
            rack = _rack(scene, view, zone)
            canvas.icon("outline", rack.center, rack.width - 2, layer.colour)
    for zone in sorted(range(len(zones)), key=lambda zone: -percents[zone]):
        box = Rect(view.corner(*zones[zone].topleft), (0, 0))
        box.union_ip(Rect(view.corner(*zones[zone].bottomright), (0, 0)))
        _name_zone(canvas, scene, zone, percents[zone], box.clip(room), taken, route)
    return taken


def draw_pins(
    canvas: Canvas, scene: Scene, view: Projection, pins: Pins, taken: list[Rect], route: list[Rect]
) -> None:
    """They keep off the route too, if there is room."""
    for zone, accounts in pins.items():
        rack, room = _rack(scene, view, zone), Rect(view.room)
        if room.collidepoint(rack.center):
            _draw_pin(canvas, accounts, rack, room, taken, route)


def _rack(scene: Scene, view: Projection, zone: int) -> Rect:
    return view.square(scene.header.racks[scene.item][zone], max(12, int(view.cell) + 2))


def pins_of(scene: Scene) -> Pins:
    pins = defaultdict(list)
    for layer in scene.look.layers:
        wanted = layer is not Layer.POSTERIOR or scene.look.layer is layer
        if wanted and (said := card(scene, layer)).zone != NONE:
            pins[said.zone].append((layer, said.pin))
    return pins


def _draw_pin(
    canvas: Canvas,
    accounts: list[tuple[Layer, str]],
    rack: Rect,
    room: Rect,
    taken: list[Rect],
    route: list[Rect],
) -> None:
    first = accounts[0][0]
    width = 26 + max(width_of(words, LABEL) for _, words in accounts)
    size = Rect(0, 0, width, 4 + _ROW * len(accounts))
    box = _free_place(size, rack, room, taken + route) or _free_place(size, rack, room, taken)
    if box is not None:
        taken.append(box)
        pygame.draw.line(canvas.surface, first.colour, rack.center, box.center, 2)
        canvas.box(box, theme.WALL, 5)
        canvas.box(box, first.colour, 5, 1)
        rows = box.inflate(-8, -4)
        for layer, words in accounts:
            row = cut(rows, "top", _ROW)
            canvas.icon(layer.value, cut(row, "left", 13, gap=3).center, 12, layer.colour)
            canvas.text(words, row, LABEL, layer.colour)
    canvas.icon("square", rack.center, rack.width + 2, theme.WALL)
    canvas.icon(first.value, rack.center, rack.width - 3, first.colour)


def _free_place(box: Rect, rack: Rect, room: Rect, taken: list[Rect]) -> Rect | None:
    for gap in (5, 24, 48):
        for dx, dy in _AROUND:
            box.centerx = rack.centerx + dx * ((rack.width + box.width) // 2 + gap)
            box.centery = rack.centery + dy * ((rack.height + box.height) // 2 + gap)
            box.clamp_ip(room)
            if box.collidelist(taken) < 0:
                return box
    return None


def _name_zone(
    canvas: Canvas,
    scene: Scene,
    zone: int,
    percent: int,
    box: Rect,
    taken: list[Rect],
    route: list[Rect],
) -> None:
    """In the first corner of the zone that is free, as large as will fit."""
    name = scene.header.zones[zone]
    uncertain = scene.look.layer in (Layer.BELIEF, Layer.POSTERIOR)
    wordings = [f"{name} {percent}%", name] if percent and uncertain else [name]
    fonts = (STRONG, LABEL, TINY) if box.width > 130 else (LABEL, TINY)
    inner = box.inflate(-4, -3)
    for words in wordings:
        for font in fonts:
            size = Rect(0, 0, width_of(words, font) + 6, font.line - 1)
            places = (size.move_to(**{corner: getattr(inner, corner)}) for corner in _CORNERS)
            free = [at for at in places if inner.contains(at) and at.collidelist(taken) < 0]
            if free:
                place = next((at for at in free if at.collidelist(route) < 0), free[0])
                taken.append(place.inflate(2, 2))
                canvas.box(place, theme.PANEL, 4)
                canvas.text(words, place, font, theme.TEXT if percent else theme.DIM, "center")
                return
