"""All that drawing needs: a header for what never changes, and a frame for each step.

Nothing here is compiled or knows the rules, so that a log plays at once, and after they change.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.events import Event


def _columns(code: str, names: str) -> np.dtype[Any]:
    return np.dtype([(name, code) for name in names.split()])


# Item, zone and charger are those of the robot's plan, and action is what it last asked to do.
ROBOT_ROW = _columns(
    "<i4", "cell battery load order product dock deadline outcome action item zone charger"
)
FACT_ROW = _columns("<i4", "truth record counted")
SCORE_ROW = _columns("<f4", "brier log_loss confidence accuracy gap")
BIN_ROW = _columns("<f4", "count stated correct")
TALLY_ROW = _columns("<i8", "orders on_time bits stated")
PERCENT = np.dtype("u1")
CONFIDENCE_BINS = 10
LEAST_PERCENT = 5  # less is kept as 0: too faint to draw, and its drift would double a log's size


@dataclass(frozen=True)
class FactKind:
    name: str
    facts: tuple[str, ...]
    values: tuple[str, ...]
    cells: tuple[int, ...]  # of each fact; empty for facts with no place on the map


class FactPlace(NamedTuple):
    name: str
    values: tuple[str, ...]
    entries: slice  # of a vector of probabilities


@dataclass(frozen=True)
class Header:
    """A cell's index is y × width + x."""

    scenario: str
    team: str
    seed: int
    steps: int
    width: int
    terrain: tuple[int, ...]  # of each cell
    cell_zones: tuple[int, ...]  # -1 outside every zone
    products: tuple[str, ...]
    firsts: tuple[int, ...]  # each product's first item, and then the number of items
    kinds: tuple[FactKind, ...]  # stock first
    racks: tuple[tuple[int, ...], ...]  # (items, zones) the cell where the item would lie
    stands: tuple[tuple[int, ...], ...]  # (items, zones) a cell to pick it from
    strong: tuple[bool, ...]  # of each robot
    battery: int  # when full
    own_posteriors: bool = False  # its frames have them, as they have since 0.2.0

    @property
    def height(self) -> int:
        return len(self.terrain) // self.width

    @property
    def robots(self) -> int:
        return len(self.strong)

    @property
    def items(self) -> tuple[str, ...]:
        return self.kinds[0].facts

    @property
    def zones(self) -> tuple[str, ...]:
        return self.kinds[0].values[:-1]

    def items_of(self, product: int) -> range:
        return range(self.firsts[product], self.firsts[product + 1])

    @cached_property
    def blocks(self) -> tuple[slice, ...]:
        """Each kind's part of a vector of probabilities, which is shaped (values, facts)."""
        ends = np.cumsum([len(kind.facts) * len(kind.values) for kind in self.kinds]).tolist()
        return tuple(map(slice, [0, *ends], ends))

    @cached_property
    def facts(self) -> tuple[FactPlace, ...]:
        return tuple(
            FactPlace(name, kind.values, slice(block.start + index, block.stop, len(kind.facts)))
            for kind, block in zip(self.kinds, self.blocks, strict=True)
            for index, name in enumerate(kind.facts)
        )

    @cached_property
    def arrays(self) -> dict[str, tuple[np.dtype[Any], tuple[int, ...]]]:
        """The type and shape of each array of a frame."""
        vector = self.blocks[-1].stop
        return {
            "robots": (ROBOT_ROW, (self.robots,)),
            "facts": (FACT_ROW, (len(self.facts),)),
            "beliefs": (PERCENT, (self.robots, vector)),
            "posterior": (PERCENT, (vector,)),
            "scores": (SCORE_ROW, (self.robots, len(self.kinds))),
            "bins": (BIN_ROW, (2, CONFIDENCE_BINS)),
            "tally": (TALLY_ROW, ()),
        } | ({"own_posterior": (PERCENT, (self.robots, vector))} if self.own_posteriors else {})


@dataclass(frozen=True, eq=False)
class Frame:
    """The warehouse after `step` steps. Probabilities are whole percents; -1 stands for none."""

    step: int
    events: tuple[Event, ...]
    robots: Array  # (robots,) ROBOT_ROW
    facts: Array  # (facts,) FACT_ROW
    beliefs: Array  # (robots, vector); those stated with the last decision, if any were
    posterior: Array  # (vector,)
    scores: Array  # (robots, kinds) SCORE_ROW
    bins: Array  # (2, bins) BIN_ROW: sums so far, for top guesses at stock and for plans
    tally: Record  # TALLY_ROW: counts so far; `stated` is of steps with stated beliefs
    own_posterior: Array | None = None  # (robots, vector)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and all(
            value == vars(other)[name]
            if name == "events"
            else np.array_equal(value, vars(other)[name])
            for name, value in vars(self).items()
        )


class Reel(NamedTuple):
    """Consecutive frames, with their arrays stacked along a first axis."""

    first: int
    arrays: dict[str, Array]
    events: list[Event]

    def frame(self, step: int) -> Frame:
        events = tuple(event for event in self.events if event.step == step)
        rows = {name: array[step - self.first] for name, array in self.arrays.items()}
        return Frame(step, events, **rows)
