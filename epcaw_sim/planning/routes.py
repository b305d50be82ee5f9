"""Shortest distances, in a bounded cache of one field for each source and set of barred gates."""

from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import GATE, OPEN
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner

UNREACHABLE = 65535
ALL_GATES = 2**62 - 1  # a set of gates is a number with one bit for each
_SPARE_FIELDS = 96  # for the planner, beside the one that each robot drives by
_MOST_BYTES = 128 * 2**20

_KEY = fields(source="i8", barred="i8", used="i8")


class Routes(Bundle):
    distances: Annotated[Array, "u2", "fields, cells"]
    keys: Annotated[Array, _KEY, "fields"]
    queue: Annotated[Array, "i4", "cells"]  # scratch
    uses: Annotated[Record, fields(count="i8")]  # look-ups so far


def new_routes(
    site: Site, robots: int, most_bytes: int = _MOST_BYTES, batch: int | None = None
) -> Routes:
    """`most_bytes` is for each world."""
    cells = len(site.cells)
    count = min(robots + _SPARE_FIELDS, max(4, min(most_bytes, _MOST_BYTES) // (2 * cells)))
    routes = Routes.zeros(batch, {"fields": count, "cells": cells})
    routes.keys["source"] = NONE
    return routes


@inline
def gate_bit(site: Site, fact: Any) -> int:
    return 1 << int(fact - site.kinds[GATE].first)


@inner
def believed_shut(site: Site, belief: Array) -> int:
    gates, barred = site.kinds[GATE], 0
    for fact in range(gates.first, gates.first + gates.count):
        if belief[slot(site.facts[fact], OPEN)] < 0.5:
            barred |= gate_bit(site, fact)
    return barred


@inner
def field(site: Site, routes: Routes, source: int, barred: int) -> int:
    """The row of routes.distances that holds the moves from `source` to every cell.

    The row that has gone unused the longest makes way, so a caller may hold a few at once.
    """
    barred &= (1 << site.kinds[GATE].count) - 1
    routes.uses.count += 1
    oldest = 0
    for row in range(len(routes.keys)):
        key = routes.keys[row]
        if key.source == source and key.barred == barred:
            key.used = routes.uses.count
            return row
        if key.used < routes.keys[oldest].used:
            oldest = row
    key = routes.keys[oldest]
    key.source, key.barred, key.used = source, barred, routes.uses.count
    _flood(site, routes.distances[oldest], routes.queue, source, barred)
    return oldest


@inner
def _flood(site: Site, distances: Array, queue: Array, source: int, barred: int) -> None:
    for cell in range(len(distances)):
        distances[cell] = UNREACHABLE
    distances[source], queue[0], head, tail = 0, source, 0, 1
    while head < tail:
        here = queue[head]
        head += 1
        further = min(distances[here] + 1, UNREACHABLE - 1)
        for direction in range(4):
            there = site.cells[here].next[direction]
            if there != NONE and distances[there] == UNREACHABLE:
                cell = site.cells[there]
                if cell.terrain != Terrain.GATE or not barred & gate_bit(site, cell.fact):
                    distances[there], queue[tail] = further, there
                    tail += 1


@inner
def gates_on_route(site: Site, distances: Array, cell: int) -> int:
    """The set of gates on a shortest route from `cell` to the field's source, that one left out."""
    gates = 0
    while 0 < distances[cell] < UNREACHABLE - 1:
        here = site.cells[cell]
        if here.terrain == Terrain.GATE:
            gates |= gate_bit(site, here.fact)
        for direction in range(4):
            there = here.next[direction]
            if there != NONE and distances[there] < distances[cell]:
                cell = there
    return gates
