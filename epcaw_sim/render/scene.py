"""One moment of an episode, seen through one robot's eyes."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.events import Event
from epcaw_sim.render import theme
from epcaw_sim.render.event_index import EventIndex, latest

LEAD = 15  # percent: a likeliest place with less is no better than a guess


class Layer(Enum):
    """Whose account of the hidden facts the map shows. The value names its icon too."""

    TRUTH = "truth"
    LEDGER = "ledger"
    BELIEF = "belief"
    POSTERIOR = "posterior"

    @property
    def colour(self) -> theme.Colour:
        return getattr(theme, self.name)


@dataclass
class Look:
    """What the user has chosen to see. With no robot or item chosen, the scene picks them."""

    layer: Layer = Layer.BELIEF
    robot: int | None = None
    item: int | None = None
    failure: Event | None = None  # one that was jumped to
    blind: bool = False  # show only what the robot knows
    transcript: bool = False  # show a model's calls in place of the map
    call: int | None = None  # the index of one that was jumped to
    scroll: int = 0  # lines of it

    @property
    def layers(self) -> tuple[Layer, ...]:
        return (Layer.LEDGER, Layer.BELIEF) if self.blind else tuple(Layer)


class Scene:
    """`position` is a step, with a fraction while robots glide to the next."""

    def __init__(self, event_index: EventIndex, look: Look, position: float) -> None:
        frame_store, last = event_index.frame_store, len(event_index.frame_store) - 1
        self.event_index, self.look, self.header = event_index, look, frame_store.header
        self.step = min(int(position), last)
        self.frame = frame_store.frame(self.step)
        self.glide = position - self.step if self.step < last else 0.0
        self.next_cells = frame_store.frame(self.step + (self.glide > 0)).robots["cell"]
        chosen = event_index.spotlight(self.step) if look.robot is None else look.robot
        self.robot = min(chosen, self.header.robots - 1)
        self.row = self.frame.robots[self.robot]

    @cached_property
    def item(self) -> int:
        """The item that the robot wants, or else the one that it last wanted."""
        for item in (self.look.item, self.row["load"], self.row["item"]):
            if item is not None and 0 <= item < len(self.header.items):
                return int(item)
        if self.row["product"] != NONE:
            items, records = self.header.items_of(self.row["product"]), self.frame.facts["record"]
            sure = self.chances(Layer.BELIEF, 0)[:-1].max(axis=0)
            return max(items, key=lambda item: (records[item] != NONE, sure[item]))
        last = latest(self.event_index.plans[self.robot], self.step)
        return 0 if last is None else last.plan.item

    @property
    def shelved(self) -> bool:
        """Whether the item is neither carried nor shipped, which every robot knows."""
        return bool(self.frame.facts["record"][self.item] != NONE)

    @property
    def whereabouts(self) -> str:
        """Of an item that is not shelved."""
        carriers = np.flatnonzero(self.frame.robots["load"] == self.item)
        return f"on robot {carriers[0]}" if len(carriers) else "shipped"

    @property
    def source(self) -> str:
        return "stated" if self.frame.tally["stated"] else "built-in"

    @property
    def shading(self) -> Array:
        """(zones,) the percent chance that the item is in each, by the layer on the map."""
        return self.chances(self.look.layer, 0)[:-1, self.item] * self.shelved

    def chances(self, layer: Layer, kind: int) -> Array:
        """(values, facts) percents."""
        entry, block = self.header.kinds[kind], self.header.blocks[kind]
        count, values = len(entry.facts), len(entry.values)
        if layer in (Layer.BELIEF, Layer.POSTERIOR):
            frame = self.frame
            vector = frame.posterior if layer is Layer.POSTERIOR else frame.beliefs[self.robot]
            return vector[block].reshape(values, count)
        held = self.facts_of(kind)["truth" if layer is Layer.TRUTH else "record"]
        return 100 * (np.arange(values)[:, None] == held)

    def facts_of(self, kind: int) -> Array:
        first = sum(len(entry.facts) for entry in self.header.kinds[:kind])
        return self.frame.facts[first : first + len(self.header.kinds[kind].facts)]

    def guess(self, layer: Layer) -> tuple[int, int] | None:
        """The item's likeliest place and its percent, if it is shelved and one stands out."""
        chances = self.chances(layer, 0)[:, self.item]
        place = int(chances.argmax())
        return (place, int(chances[place])) if self.shelved and chances[place] >= LEAD else None
