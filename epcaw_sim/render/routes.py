"""A robot's planned route: the shortest way to each stop, round the gates that it believes shut."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import GATE, SHUT
from epcaw_sim.render.scene import Layer, Scene
from epcaw_sim.scenario.cells import drivable

_KEPT = 16  # searches


class DrawnRoutes:
    def __init__(self, terrain: Array) -> None:
        self._open = drivable(terrain)
        self._graph: tuple[tuple[int, ...], csr_array] | None = None
        self._towards: dict[tuple[int, tuple[int, ...]], Array] = {}

    def legs(self, scene: Scene) -> list[list[int]]:
        """The cells from the robot to its next stop, and from each stop to the one after."""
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
        return [
            self._path(start, end, barred) or self._path(start, end, ())
            for start, end in pairwise(cells)
        ]

    def _path(self, start: int, end: int, barred: tuple[int, ...]) -> list[int]:
        if (end, barred) not in self._towards:
            if len(self._towards) >= _KEPT:
                del self._towards[next(iter(self._towards))]
            self._towards[end, barred] = breadth_first_order(self._links(barred), end)[1]
        onward, path = self._towards[end, barred], [start]
        while path[-1] != end and path[-1] >= 0:
            path.append(int(onward[path[-1]]))
        return path if path[-1] == end else []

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
