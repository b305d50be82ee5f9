"""What a team is given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import kind_named
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.radio import Radio
from epcaw_sim.core.robots import ROBOT
from epcaw_sim.core.site import Site, block, facts_of, items_of
from epcaw_sim.core.supervisor import Supervisor

# A reward may hold a score against the truth.
_PUBLIC = np.dtype((ROBOT.type, ROBOT[[name for name in ROBOT.names or () if name != "reward"]]))


@dataclass(frozen=True, eq=False)
class Briefing:
    """What every robot knows before an episode starts. A cell's index is y × width + x."""

    robots: int
    steps: int
    zones: tuple[str, ...]
    products: tuple[str, ...]
    facts: tuple[str, ...]  # each fact's name; the first are the items
    outsiders: tuple[int, ...]  # robots that are not the team's: their actions are ignored
    starts: tuple[int, ...]  # the cell where each robot starts
    observation_slices: Mapping[str, slice]
    _site: Site
    _model: Record  # MODEL that every robot starts with
    _phrases: tuple[tuple[str, ...], ...]  # by kind, how a sentence says each value

    @property
    def terrain(self) -> Array:
        """(height, width) Terrain"""
        return self._site.cells["terrain"].reshape(-1, self._site.rules.width)

    @property
    def cell_zones(self) -> Array:
        """(height, width); -1 outside every zone"""
        return self._site.cells["zone"].reshape(-1, self._site.rules.width)

    @property
    def racks(self) -> Array:
        """(items, zones) the cell where the item lies if it is in that zone"""
        return self._site.shelves["rack"]

    @property
    def stands(self) -> Array:
        """(items, zones) a cell to pick it from"""
        return self._site.shelves["stand"]

    @cached_property
    def docks(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.terrain == Terrain.DOCK).tolist())

    @property
    def trip(self) -> float:
        """Steps in a trip, the unit of a scenario's durations."""
        return float(self._site.rules.trip)

    def items_of(self, product: int) -> range:
        check_index(product, len(self.products), "product")
        return items_of(self._site, product)

    def facts_of(self, kind: str) -> range:
        """Indices into `facts`, in the order of that kind's beliefs and records."""
        return range(len(self.facts))[facts_of(self._site, kind_named(kind))]

    def distances(self, cell: int, avoid: Iterable[int] = ()) -> Array:
        """(cells,) the fewest moves from `cell` that enter none of `avoid`; infinite if none do."""
        neighbours, avoided = self._site.cells["next"], list(avoid)
        for each in (cell, *avoided):
            check_index(each, len(neighbours), "cell")
        moves = np.nonzero((neighbours != NONE) & ~np.isin(neighbours, avoided))
        ends = moves[0].astype(np.int32), neighbours[moves]
        graph = csr_array((np.ones(len(moves[0])), ends), shape=(len(neighbours),) * 2)
        return dijkstra(graph, indices=cell, unweighted=True)


@dataclass(frozen=True, eq=False)
class Views:
    """What the robots know now. The arrays are read-only and live: copy what you keep.

    Robots, plans and records are public. Row r of a belief, and evidence with robot r, is that
    robot's alone until it is sent.
    """

    step: int
    masks: Array  # (robots, actions): 1 for each action that is allowed
    evidence: Array  # what was sensed or posted to the ledger in the last step
    radio: Radio
    supervisor: Supervisor
    _site: Site
    _knowledge: Knowledge
    _observe: Callable[[], list[dict[str, Array]]]

    @property
    def robots(self) -> Array:
        """Each robot's cell, battery, strong, outcome, load, order, product, dock and deadline."""
        return self._knowledge.robots.view(_PUBLIC)

    def observations(self) -> list[dict[str, Array]]:
        """Each robot's observation, as the PettingZoo environment gives it."""
        return self._observe()

    def beliefs(self, kind: str = "stock") -> Array:
        """(robots, facts, values)"""
        return block(self._site, self._knowledge.beliefs, kind_named(kind))

    def records(self, kind: str = "stock") -> Array:
        """The ledger: each fact's claimed value, the step of its count, and who has reserved it."""
        return self._knowledge.ledger[facts_of(self._site, kind_named(kind))]


# The same things in the form that compiled code takes, which changes from release to release. So
# they are functions here, and no part of the public classes.


def site_of(given: Briefing | Views) -> Site:
    return given._site


def knowledge_of(views: Views) -> Knowledge:
    return views._knowledge


def first_model_of(briefing: Briefing) -> Record:
    return briefing._model


def phrases_of(briefing: Briefing, kind: int) -> tuple[str, ...]:
    return briefing._phrases[kind]
