"""The headline: where the ledger, the robot, the posterior and the truth each put the item."""

from functools import partial

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import HEADING, LABEL, SMALL, Canvas, columns, cut, width_of
from epcaw_sim.render.content.accounts import CARDS, Mark, card
from epcaw_sim.render.scene import Layer, Scene

HEIGHT = 62


def draw_accounts(canvas: Canvas, scene: Scene, rect: Rect, brief: bool = False) -> None:
    """If `brief`, there is one card for the belief or the posterior, whichever is on the map."""
    layers = [layer for layer in CARDS if layer in scene.look.layers]
    if brief:
        layers.remove(Layer.BELIEF if scene.look.layer is Layer.POSTERIOR else Layer.POSTERIOR)
    for layer, box in zip(layers, columns(rect, len(layers), 6), strict=True):
        shown, said = layer is scene.look.layer, card(scene, layer)
        canvas.box(box, theme.mix(theme.PANEL, layer.colour, 0.12 * shown), 8)
        if shown:
            canvas.box(box, layer.colour, 8, 1)
        canvas.buttons.append((box, partial(setattr, scene.look, "layer", layer)))
        room = box.inflate(-18, -10)
        row = cut(room, "top", 16)
        canvas.icon(layer.value, cut(row, "left", 13, gap=5).center, 13, layer.colour)
        canvas.text(said.title, row, LABEL, layer.colour)
        row = cut(room, "top", 21)
        if said.mark is not Mark.NONE:
            canvas.verdict(said.mark is Mark.RIGHT, cut(row, "right", 13, gap=3).center, 13)
        canvas.text(said.place, row, HEADING if width_of(said.place, HEADING) <= row.w else LABEL)
        canvas.text(said.detail, room, SMALL, theme.DIM)
