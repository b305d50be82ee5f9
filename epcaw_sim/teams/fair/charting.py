"""The map that one robot draws from its own windows, and its routes on that map."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from typing import TypeAlias

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.engine.observation import CHANNELS

Spot: TypeAlias = tuple[int, int]  # x and y
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # in the order of the moves
_WALL, _RACK, _CHARGER, _ROBOT = map(CHANNELS.index, ("wall", "rack", "charger", "robot"))
_LONGEST_SIDE = 2000
_MOST_TRIED = 3000  # cells, in the search for one route


class Sketch:
    """Cells that it has not seen are taken to be floor."""

    def __init__(self) -> None:
        self.size = [1, 1]
        self.solid: set[Spot] = set()
        self.chargers: set[Spot] = set()
        self._visited: set[Spot] = set()

    def measure(self, shares: Sequence[Sequence[float]]) -> None:
        """An observation gives x and y as shares of the map, whose denominators show its size."""
        for pair in shares:
            for axis, share in enumerate(pair):
                cells = share * self.size[axis]
                if abs(cells - round(cells)) > 0.25 / _LONGEST_SIDE:
                    parts = Fraction(share).limit_denominator(_LONGEST_SIDE).denominator
                    self.size[axis] = math.lcm(self.size[axis], parts)
                    self.solid, self.chargers, self._visited = set(), set(), set()

    def spot(self, shares: Sequence[float], origin: Spot = (0, 0)) -> Spot:
        x, y = (round(share * side) for share, side in zip(shares, self.size, strict=True))
        return origin[0] + x, origin[1] + y

    def look(self, window: Array, here: Spot) -> list[Spot]:
        """Add what the window shows, and return where it shows other robots."""
        if here not in self._visited:
            self._visited.add(here)
            self.solid.update(_marked(window[_WALL] + window[_RACK], here))
            self.chargers.update(_marked(window[_CHARGER], here))
        return _marked(window[_ROBOT], here)

    def route(self, here: Spot, goal: Spot, reach: int, barred: Collection[Spot]) -> list[Spot]:
        """By A*, to within `reach` of the goal, last cell first. Empty if it finds no way."""
        came, moves, queue = {here: here}, {here: 0}, [(0, 0, here)]
        while queue and len(came) < _MOST_TRIED:
            spot = heappop(queue)[2]
            if distance(spot, goal) <= reach:
                cells = []
                while spot != here:
                    cells.append(spot)
                    spot = came[spot]
                return cells
            for near in around(spot):
                shorter = moves[spot] + 1 < moves.get(near, math.inf)
                if shorter and near not in self.solid and near not in barred:
                    came[near], moves[near], left = spot, moves[spot] + 1, distance(near, goal)
                    heappush(queue, (moves[near] + left, left, near))
        return []


def distance(one: Spot, other: Spot) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def around(spot: Spot) -> list[Spot]:
    return [(spot[0] + dx, spot[1] + dy) for dx, dy in STEPS]


def _marked(channel: Array, centre: Spot) -> list[Spot]:
    radius = len(channel) // 2
    return [
        (centre[0] + x - radius, centre[1] + y - radius) for y, x in np.argwhere(channel).tolist()
    ]
