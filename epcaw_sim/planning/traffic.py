"""Collision-free moves by priority inheritance with backtracking (PIBT; Okumura et al., 2019).

Robots choose in order of priority. One that wants an occupied cell makes the occupant choose next,
and takes its own second choice if the occupant can't get out of the way.
"""

from typing import Annotated

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, fields
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner

# `cells` are the ones that it could be on after this step, its own among them, best first.
MOVER = fields(
    cell="i4", priority="f8", cells=("i4", (5,)), choices="i4", tried="i4", next="i4", pusher="i4"
)
_SQUARE = fields(now="i2", next="i2")  # the robot on a cell, and the one that will be


class Traffic(Bundle):
    movers: Annotated[Array, MOVER, "robots"]
    squares: Annotated[Array, _SQUARE, "cells"]  # empty between steps
    ranking: Annotated[Array, "i8", "robots"]  # by priority; kept, since a step changes it little


def clear_traffic(traffic: Traffic) -> None:
    traffic.movers.view(np.uint8)[:] = 0
    traffic.squares[:] = NONE, NONE
    traffic.ranking[:] = np.arange(traffic.ranking.shape[-1])


@inner
def settle(traffic: Traffic) -> None:
    """Set each mover's `next`. One with a single choice stays, and the others go round it."""
    movers, squares, ranking = traffic.movers, traffic.squares, traffic.ranking
    for index in range(len(movers)):
        mover = movers[index]
        mover.tried, mover.next, squares[mover.cell].now = 0, NONE, index
        if mover.choices == 1:
            mover.next, squares[mover.cell].next = mover.cell, index
    for place in range(1, len(ranking)):
        while place > 0 and movers[ranking[place]].priority > movers[ranking[place - 1]].priority:
            ranking[place], ranking[place - 1] = ranking[place - 1], ranking[place]
            place -= 1
    for place in range(len(ranking)):
        if movers[ranking[place]].next == NONE:
            _push(movers, squares, ranking[place])
    for index in range(len(movers)):
        squares[movers[index].cell].now = squares[movers[index].next].next = NONE


@inner
def _push(movers: Array, squares: Array, index: int) -> None:
    movers[index].pusher = NONE
    while index != NONE:
        mover = movers[index]
        if mover.tried == mover.choices:
            # It stays, which takes the cell back from its pusher, who must choose again.
            mover.next, squares[mover.cell].next = mover.cell, index
            index = mover.pusher
            continue
        cell = mover.cells[mover.tried]
        mover.tried += 1
        occupant = squares[cell].now
        swaps = occupant != NONE and occupant != index and movers[occupant].next == mover.cell
        if squares[cell].next != NONE or swaps:
            continue
        mover.next, squares[cell].next = cell, index
        if occupant == NONE or movers[occupant].next != NONE:
            return
        movers[occupant].pusher, index = index, occupant
