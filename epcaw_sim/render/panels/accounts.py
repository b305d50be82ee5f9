"""The headline: where the ledger, the robot, the posterior and the truth each put the item."""

from functools import partial

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import HEADING, LABEL, SMALL, Canvas, columns, cut, width_of
from epcaw_sim.render.scene import Layer, Scene

HEIGHT = 62


def draw_accounts(canvas: Canvas, scene: Scene, rect: Rect, brief: bool = False) -> None:
    """If `brief`, there is one card for the belief or the posterior, whichever is on the map."""
    order = (Layer.LEDGER, Layer.BELIEF, Layer.POSTERIOR, Layer.TRUTH)
    layers = [layer for layer in order if layer in scene.look.layers]
    if brief:
        layers.remove(Layer.BELIEF if scene.look.layer is Layer.POSTERIOR else Layer.POSTERIOR)
    for layer, card in zip(layers, columns(rect, len(layers), 6), strict=True):
        shown = layer is scene.look.layer
        canvas.box(card, theme.mix(theme.PANEL, layer.colour, 0.12 * shown), 8)
        if shown:
            canvas.box(card, layer.colour, 8, 1)
        canvas.buttons.append((card, partial(setattr, scene.look, "layer", layer)))
        room = card.inflate(-18, -10)
        row = cut(room, "top", 16)
        canvas.icon(layer.value, cut(row, "left", 13, gap=5).center, 13, layer.colour)
        canvas.text(_title(scene, layer), row, LABEL, layer.colour)
        place, detail, agrees = _account(scene, layer)
        row = cut(room, "top", 21)
        if agrees is not None:
            mark, colour = ("tick", theme.GOOD) if agrees else ("cross", theme.BAD)
            canvas.icon(mark, cut(row, "right", 13, gap=3).center, 13, colour)
        canvas.text(place, row, HEADING if width_of(place, HEADING) <= row.width else LABEL)
        canvas.text(detail, room, SMALL, theme.DIM)


def _title(scene: Scene, layer: Layer) -> str:
    titles = {
        Layer.LEDGER: "The ledger says",
        Layer.BELIEF: f"Robot {scene.robot} believes",
        Layer.POSTERIOR: "The posterior",
        Layer.TRUTH: "The truth",
    }
    return titles[layer]


def _account(scene: Scene, layer: Layer) -> tuple[str, str, bool | None]:
    """The place, a line about it, and whether it is the true one."""
    name, guess = scene.header.items[scene.item], scene.guess(layer)
    if not scene.shelved:
        return scene.whereabouts, name, None
    if guess is None:
        return "no idea", f"no lead on {name}", None
    fact = scene.frame.facts[scene.item]
    details = {
        Layer.LEDGER: f"record {scene.step - fact['counted']} steps old",
        Layer.BELIEF: f"{guess[1]}% sure" + " (stated)" * (scene.source == "stated"),
        Layer.POSTERIOR: f"{guess[1]}% on all evidence",
        Layer.TRUTH: f"where {name} is",
    }
    judged = layer is not Layer.TRUTH and not scene.look.blind
    place = scene.header.kinds[0].values[guess[0]]
    return place, details[layer], bool(guess[0] == fact["truth"]) if judged else None
