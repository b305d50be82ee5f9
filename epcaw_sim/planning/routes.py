"""Shortest distances, in a bounded cache of one field for each source and set of barred gates."""

from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import GATE, OPEN
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.rows import fill
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner

UNREACHABLE = 65535
ALL_GATES = 2**62 - 1  # a set of gates is a number with one bit for each
_SPARE_FIELDS = 160  # for the planner, beside the one that each robot drives by
_MOST_BYTES = 128 * 2**20

_HINTS, _LEGS = 2039, 1021  # primes

_KEY = fields(source="i8", barred="i8", used="i8")
_LEG = fields(source="i4", end="i4", barred="i8", moves="i8", gates="i8")


class Routes(Bundle):
    distances: Annotated[Array, "u2", "fields, cells"]
    keys: Annotated[Array, _KEY, "fields"]
    hints: Annotated[Array, "i2", "hints"]  # by a key's hash, the row that last held it
    legs: Annotated[Array, _LEG, "legs"]  # by their hashes, some that have been worked out
    queue: Annotated[Array, "i4", "cells + 1"]  # scratch
    uses: Annotated[Record, fields(count="i8")]  # look-ups so far


def new_routes(
    site: Site, robots: int, most_bytes: int = _MOST_BYTES, batch: int | None = None
) -> Routes:
    """`most_bytes` is for each world."""
    cells = len(site.cells)
    count = min(robots + _SPARE_FIELDS, max(4, min(most_bytes, _MOST_BYTES) // (2 * cells)))
    routes = Routes.zeros(
        batch,
        {"fields": count, "cells": cells, "cells + 1": cells + 1, "hints": _HINTS, "legs": _LEGS},
    )
    routes.keys["source"] = routes.legs["source"] = NONE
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
    keys, hint = routes.keys, _hash(source, 0, barred) % _HINTS
    row = routes.hints[hint]
    if keys[row].source != source or keys[row].barred != barred:
        row = routes.hints[hint] = _find(site, routes, source, barred)
    routes.uses.count += 1
    keys[row].used = routes.uses.count
    return row


@inner
def leg(site: Site, routes: Routes, source: int, end: int, barred: int) -> tuple[int, int]:
    """The moves between two cells, and the set of gates on the way, the source left out."""
    kept = routes.legs[_hash(source, end, barred) % _LEGS]
    if kept.source != source or kept.end != end or kept.barred != barred:
        distances = routes.distances[field(site, routes, source, barred)]
        kept.source, kept.end, kept.barred, kept.moves = source, end, barred, distances[end]
        kept.gates = 0 if barred == ALL_GATES else _gates_on_route(site, distances, end)
    return kept.moves, kept.gates


@inline
def _hash(source: int, end: int, barred: int) -> int:
    return 7919 * source + 31 * end + 271 * (barred % 1_000_003)


@inner
def _find(site: Site, routes: Routes, source: int, barred: int) -> int:
    keys, oldest = routes.keys, 0
    for row in range(len(keys)):
        if keys[row].source == source and keys[row].barred == barred:
            return row
        if keys[row].used < keys[oldest].used:
            oldest = row
    keys[oldest].source, keys[oldest].barred = source, barred
    _flood(site, routes.distances[oldest], routes.queue, source, barred)
    return oldest


@inner
def _flood(site: Site, distances: Array, queue: Array, source: int, barred: int) -> None:
    """Written without branches on what a cell holds, which a processor can't foresee."""
    fill(distances, UNREACHABLE)
    _mark_gates(site, distances, barred, 0)  # as if they had been reached
    distances[source], queue[0], head, tail = 0, source, 0, 1
    while head < tail:
        here = queue[head]
        head += 1
        further, beside = min(distances[here] + 1, UNREACHABLE - 1), site.cells[here].next
        # All four are read before any is written, or each read would wait for the last write.
        north, east = _look(distances, here, beside[0]), _look(distances, here, beside[1])
        south, west = _look(distances, here, beside[2]), _look(distances, here, beside[3])
        tail = _reach(distances, queue, tail, north, further)
        tail = _reach(distances, queue, tail, east, further)
        tail = _reach(distances, queue, tail, south, further)
        tail = _reach(distances, queue, tail, west, further)
    _mark_gates(site, distances, barred, UNREACHABLE)
    distances[source] = 0


@inline
def _look(distances: Array, here: Any, beside: Any) -> tuple[int, int]:
    """A neighbour and its distance so far. A cell stands in for one that it lacks."""
    there = here if beside == NONE else beside
    return there, distances[there]


@inline
def _reach(distances: Array, queue: Array, tail: int, seen: tuple[int, int], moves: int) -> int:
    """Queue a neighbour that is new, and return the queue's new end."""
    there, known = seen
    queue[tail], distances[there] = there, min(known, moves)
    return tail + (known == UNREACHABLE)


@inner
def _mark_gates(site: Site, distances: Array, chosen: int, moves: int) -> None:
    gates = site.kinds[GATE]
    for fact in range(gates.first, gates.first + gates.count):
        if chosen & gate_bit(site, fact):
            distances[site.facts[fact].cell] = moves


@inner
def _gates_on_route(site: Site, distances: Array, cell: int) -> int:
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
                break
    return gates
