"""How a page holds what changes from step to step. `script/data.js` reads it back."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.render.routes import DrawnRoutes, RouteLeg
from epcaw_sim.replay.packing import pack

_BLOCK_BYTES = 16_000_000


def plain(value: Any) -> Any:
    """For JSON, with each named tuple as an object."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {name: plain(part) for name, part in zip(value._fields, value, strict=True)}
    return [plain(part) for part in value] if isinstance(value, tuple | list) else value


class Track:
    """One array at every step, packed as a log's are. Each block goes on from the one before."""

    def __init__(self, dtype: type[np.integer[Any]]) -> None:
        self._dtype, self._before = dtype, np.zeros(1, dtype)
        self._rows: list[Array] = []
        self._blocks: list[tuple[int, str]] = []
        self.characters = 0

    def add(self, row: Any) -> None:
        self._rows.append(np.asarray(row, self._dtype).ravel())
        if len(self._rows) * self._rows[0].nbytes >= _BLOCK_BYTES:
            self._close_block()

    def finish(self) -> dict[str, Any]:
        if self._rows:
            self._close_block()
        return {"width": self._before.size, "bytes": self._before.itemsize, "blocks": self._blocks}

    def _close_block(self) -> None:
        self._blocks.append((len(self._rows), pack(np.array(self._rows) - self._before)))
        self._before, self._rows = self._rows[-1], []
        self.characters += len(self._blocks[-1][1])


class Records:
    """So many records at every step, all with the same fields. Each value is stored once."""

    def __init__(self) -> None:
        self._values: dict[str, dict[Hashable, int]] = defaultdict(dict)
        self._track = Track(np.int32)

    def add(self, records: list[Mapping[str, Hashable]]) -> None:
        numbers = []
        for record in records:
            for name, value in record.items():
                known = self._values[name]
                numbers.append(known.setdefault(value, len(known)))
        self._track.add(numbers)

    def finish(self) -> dict[str, Any]:
        fields = [(name, plain(list(known))) for name, known in self._values.items()]
        return {"fields": fields, "track": self._track.finish()}


class RouteNodes:
    """Every route as a chain of nodes. Routes that run together share the rest of their chain."""

    def __init__(self, routes: DrawnRoutes) -> None:
        self._routes = routes
        self._nodes: dict[tuple[int, tuple[int, ...]], dict[int, int]] = defaultdict(dict)
        self._cells: list[int] = []
        self._next: list[int] = []

    def first_of(self, leg: RouteLeg) -> int:
        """NONE if there is no way."""
        known, fresh, node = self._nodes[leg.end, leg.barred], [], NONE
        for cell in self._routes.cells(leg):
            if (node := known.get(cell, NONE)) != NONE:
                break
            fresh.append(cell)
        for cell in reversed(fresh):
            self._cells.append(cell)
            self._next.append(node)
            node = known[cell] = len(self._cells) - 1
        return node

    def finish(self) -> dict[str, list[int]]:
        """As differences, which are small and compress well."""
        columns = {"cells": self._cells, "next": self._next}
        return {name: np.diff([0, *column]).tolist() for name, column in columns.items()}
