"""One moment of an episode, seen through one robot's eyes."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.frame import Frame
from epcaw_sim.render import theme
from epcaw_sim.render.event_index import EventIndex, FailureEvent, latest

LEAD = 15  # percent: a likeliest place with less is no better than a guess
NOTABLE = 10  # percent, from which the map marks a zone's rack and gives its chance
SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 240)  # steps a second
_SHORT = 100  # steps: an episode so short starts slowly


def first_speed(steps: int) -> int:
    return 4 if steps <= _SHORT else 8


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
    failure: FailureEvent | None = None  # one that was jumped to
    blind: bool = False  # show only what the robot knows
    transcript: bool = False  # show a model's calls in place of the map
    call: int | None = None  # the index of one that was jumped to
    scroll: int = 0  # lines of it

    @property
    def layers(self) -> tuple[Layer, ...]:
        return (Layer.LEDGER, Layer.BELIEF) if self.blind else tuple(Layer)


class Scene:
    """`position` is a step, with a fraction while robots glide to the next."""

    def __init__(
        self, event_index: EventIndex, look: Look, position: float, frame: Frame | None = None
    ) -> None:
        frame_store, last = event_index.frame_store, len(event_index.frame_store) - 1
        self.event_index, self.look, self.header = event_index, look, frame_store.header
        self.step = min(int(position), last)
        self.frame = frame or frame_store.frame(self.step)
        self.glide = position - self.step if self.step < last else 0.0
        chosen = event_index.spotlight(self.step) if look.robot is None else look.robot
        self.robot = min(chosen, self.header.robots - 1)
        self.row = self.frame.robots[self.robot]

    def through(self, look: Look) -> "Scene":
        """The same step, seen another way."""
        return Scene(self.event_index, look, self.step, self.frame)

    @cached_property
    def next_cells(self) -> Array:
        return self.event_index.frame_store.frame(self.step + (self.glide > 0)).robots["cell"]

    @property
    def item(self) -> int:
        """The item that the cards and the map are about."""
        chosen = self.look.item
        return self.wanted if chosen is None or chosen >= len(self.header.items) else chosen

    @cached_property
    def wanted(self) -> int:
        """The item that the robot wants, or else the one that it last wanted."""
        for item in (self.row["load"], self.row["item"]):
            if item != NONE:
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
    def target(self) -> tuple[int, int]:
        """The item that the robot is on its way to pick, and the zone; or NONE twice."""
        item, zone = int(self.row["item"]), int(self.row["zone"])
        waiting = item != NONE and self.frame.facts["record"][item] != NONE
        return (item, zone) if waiting else (NONE, NONE)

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

    def all_chances(self, layer: Layer, kind: int) -> Array:
        """(accounts, values, facts) percents. Each robot has a belief, and the rest are shared."""
        if layer is not Layer.BELIEF:
            return self.chances(layer, kind)[None].astype(np.uint8)
        entry, block = self.header.kinds[kind], self.header.blocks[kind]
        shape = self.header.robots, len(entry.values), len(entry.facts)
        return self.frame.beliefs[:, block].reshape(shape)

    def facts_of(self, kind: int) -> Array:
        first = sum(len(entry.facts) for entry in self.header.kinds[:kind])
        return self.frame.facts[first : first + len(self.header.kinds[kind].facts)]
