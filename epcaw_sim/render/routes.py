"""A robot's planned route: the shortest way to each stop, round the gates that it believes shut."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import GATE, SHUT
from epcaw_sim.render.scene import Layer, Scene
from epcaw_sim.scenario.cells import drivable


class RouteLeg(NamedTuple):
    start: int
    end: int
    barred: tuple[int, ...]  # cells


class DrawnRoutes:
    def __init__(self, terrain: Array, kept: int = 16) -> None:
        """It remembers the last `kept` searches."""
        self._open, self._kept = drivable(terrain), kept
        self._graph: tuple[tuple[int, ...], csr_array] | None = None
        self._towards: dict[tuple[int, tuple[int, ...]], Array] = {}

    def legs(self, scene: Scene) -> list[list[int]]:
        """The cells from the robot to its next stop, and from each stop to the one after."""
        return [list(self.cells(leg)) for leg in self.stages(scene)]

    def stages(self, scene: Scene) -> list[RouteLeg]:
        """Where the gates that it believes shut leave no way, a leg goes through them."""
        row, header = scene.row, scene.header
        if row["load"] != NONE:
            stops = [row["charger"], row["dock"]]
        elif NONE not in (row["item"], row["zone"]):
            stops = [row["charger"], header.stands[row["item"]][row["zone"]], row["dock"]]
        else:
            return []
        barred: tuple[int, ...] = ()
        if len(header.kinds) > GATE and header.kinds[GATE].cells:
            shut = np.flatnonzero(scene.chances(Layer.BELIEF, GATE)[SHUT] > 50)
            barred = tuple(header.kinds[GATE].cells[gate] for gate in shut)
        cells = [int(cell) for cell in (row["cell"], *stops) if cell != NONE]
        legs = (RouteLeg(start, end, barred) for start, end in pairwise(cells))
        return [leg if self._is_open(leg) else leg._replace(barred=()) for leg in legs]

    def cells(self, leg: RouteLeg) -> Iterator[int]:
        """None, if there is no way."""
        if self._is_open(leg):
            cell, onward = leg.start, self._onward(leg)
            yield cell
            while cell != leg.end:
                yield (cell := int(onward[cell]))

    def _is_open(self, leg: RouteLeg) -> bool:
        return leg.start == leg.end or self._onward(leg)[leg.start] >= 0

    def _onward(self, leg: RouteLeg) -> Array:
        """From each cell, the next on the way to the leg's end."""
        key = leg.end, leg.barred
        found = self._towards.pop(key, None)
        if found is None:
            found = breadth_first_order(self._links(leg.barred), leg.end)[1]
        if len(self._towards) >= self._kept:
            del self._towards[next(iter(self._towards))]
        self._towards[key] = found
        return found

    def _links(self, barred: tuple[int, ...]) -> csr_array:
        if self._graph is None or self._graph[0] != barred:
            free, index = self._open.copy(), np.arange(self._open.size).reshape(self._open.shape)
            free.flat[list(barred)] = False
            down, along = (
                index[:-1][free[:-1] & free[1:]],
                index[:, :-1][free[:, :-1] & free[:, 1:]],
            )
            one, other = np.append(down, along), np.append(down + free.shape[1], along + 1)
            pairs = np.append(one, other), np.append(other, one)
            self._graph = barred, csr_array((np.ones(2 * len(one)), pairs), (free.size, free.size))
        return self._graph[1]
