"""Where the ledger, the robot, the posterior and the truth each put an item.

An account is three whole numbers, so that a page can hold one for every robot, item and step.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.frame import Header
from epcaw_sim.render.scene import LEAD, Layer, Scene

CARDS = (Layer.LEDGER, Layer.BELIEF, Layer.POSTERIOR, Layer.TRUTH)  # from left to right

# A place from 0 up is a value of the stock. Below `_CARRIED` come the other robots in turn.
_NO_IDEA, _SHIPPED, _CARRIED = -1, -2, -3


class Mark(IntEnum):
    NONE = 0
    RIGHT = 1
    WRONG = 2


class _Detail(IntEnum):
    """What the line under the place is about. Its code holds a figure too."""

    GUESS = 0  # a percent; the record's age, for the ledger; the item, for the truth
    STATED_GUESS = 1
    NO_LEAD = 2  # the item
    OFF_THE_RACKS = 3  # the item


class Card(NamedTuple):
    title: str
    place: str
    detail: str
    mark: Mark
    zone: int  # where its pin goes on the map, or NONE
    pin: str


def account_codes(scene: Scene, layer: Layer, chances: Array) -> Array:
    """(…, items, 3) each item's place, mark and detail, from (…, places, items) percents."""
    facts, loads = scene.facts_of(0), scene.frame.robots["load"]
    items, shelved = np.arange(len(facts)), facts["record"] != NONE
    away = np.full(len(items), _SHIPPED)
    away[loads[loads != NONE]] = _CARRIED - np.flatnonzero(loads != NONE)
    top = chances.max(axis=-2)
    guess, leads = chances.argmax(axis=-2), shelved & (top >= LEAD)
    place = np.where(leads, guess, np.where(shelved, _NO_IDEA, away))
    judged = leads & (layer is not Layer.TRUTH and not scene.look.blind)
    mark = judged * np.where(guess == facts["truth"], Mark.RIGHT, Mark.WRONG)
    figures = {Layer.LEDGER: scene.step - facts["counted"], Layer.TRUTH: items}
    told = _Detail.STATED_GUESS if scene.source == "stated" else _Detail.GUESS
    about = np.where(leads, told, np.where(shelved, _Detail.NO_LEAD, _Detail.OFF_THE_RACKS))
    figure = np.where(leads, figures.get(layer, top), items)
    return np.stack([place, mark, figure * len(_Detail) + about], axis=-1).astype(np.int32)


def card(scene: Scene, layer: Layer) -> Card:
    codes = account_codes(scene, layer, scene.chances(layer, 0))
    place, mark, detail = codes[scene.item].tolist()
    words, pin = detail_words(scene.header, layer, detail)
    zone = place if 0 <= place < len(scene.header.zones) else NONE
    title = card_title(layer, scene.robot)
    return Card(title, place_words(scene.header, place), words, Mark(mark), zone, pin)


def card_title(layer: Layer, robot: int) -> str:
    titles = {
        Layer.LEDGER: "The ledger says",
        Layer.BELIEF: f"Robot {robot} believes",
        Layer.POSTERIOR: "The posterior",
        Layer.TRUTH: "The truth",
    }
    return titles[layer]


def place_words(header: Header, place: int) -> str:
    if place >= 0:
        return header.kinds[0].values[place]
    return {_NO_IDEA: "no idea", _SHIPPED: "shipped"}.get(place, f"on robot {_CARRIED - place}")


def detail_words(header: Header, layer: Layer, detail: int) -> tuple[str, str]:
    """For the card, and for the pin."""
    figure, about = divmod(detail, len(_Detail))
    if about == _Detail.OFF_THE_RACKS:
        return header.items[figure], ""
    if about == _Detail.NO_LEAD:
        return f"no lead on {header.items[figure]}", ""
    match layer:
        case Layer.LEDGER:
            return f"record {figure} steps old", layer.value
        case Layer.TRUTH:
            return f"where {header.items[figure]} is", layer.value
        case Layer.POSTERIOR:
            return f"{figure}% on all evidence", f"{layer.value} {figure}%"
    stated = " (stated)" if about == _Detail.STATED_GUESS else ""
    return f"{figure}% sure{stated}", f"{layer.value} {figure}%"
