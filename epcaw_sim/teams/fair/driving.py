"""The fair reference under `cells` control: one robot, which remembers only what it observed."""

import math
from collections.abc import Mapping

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.choices import RadioAction
from epcaw_sim.core.robots import ACTIONS, FIRST_MOVE, Action, Outcome
from epcaw_sim.engine.observation import CHANNELS, LEAD_SIZE
from epcaw_sim.teams.fair.charting import Sketch, Spot, around, distance

_LOW, _FULL = 0.6, 0.95  # shares of a battery at which an idle robot starts and stops charging
_SCAN_EVERY = 6  # steps, while it carries nothing
_AVOID_FOR = 60  # steps, of a shut gate or a broken charger
_DETOUR = 10  # moves that are added to a lead's distance, so that a near long shot doesn't win
_PATIENCE = 0.5  # the chance of trying again, and not stepping aside, when it was blocked


class Fetcher:
    """Fetches from its best lead. With no order it charges, or roams and scans.

    Its memory follows from its observations alone, so it can advise a robot that doesn't obey.
    """

    def __init__(self, slices: Mapping[str, slice], chance: np.random.Generator) -> None:
        self._slices, self._chance = slices, chance
        self._sketch, self._route = Sketch(), list[Spot]()
        self._goal: Spot | None = None  # of the route
        self._roaming_to: Spot | None = None
        self._avoided: dict[Spot, int] = {}  # until which step
        self._step = self._scanned = 0
        self._mask: list[int] = []
        self._informed = False  # it has asked since its order came or its last lead failed

    def act(self, observation: Mapping[str, Array]) -> int:
        self._take_in(observation)
        if self._read("loaded")[0]:
            dock = self._sketch.spot(self._read("to_dock"), self._here)
            return self._do(Action.INTERACT) if self._here == dock else self._towards(dock, 0)
        if self._may_ask() and not self._informed:
            return RadioAction.ASK
        if (rack := self._best_lead()) and distance(self._here, rack) <= 1:
            return self._do(Action.INTERACT)
        charger = None if rack else self._charger()
        if charger == self._here:
            return self._do(Action.INTERACT)
        if self._may(Action.SCAN) and self._step - self._scanned > _SCAN_EVERY:
            return Action.SCAN
        if rack:
            return self._towards(rack, 1)
        return self._towards(charger, 0) if charger else self._roam()

    def _read(self, name: str) -> list[float]:
        return self._vector[self._slices[name]].tolist()

    def _may(self, action: int) -> bool:
        return bool(self._mask[action])

    def _may_ask(self) -> bool:
        # Messages repeat the actions 1 + 2ⁿ times, so only radio actions leave a remainder.
        return len(self._mask) % ACTIONS > 0 and self._may(RadioAction.ASK)

    def _do(self, action: Action) -> int:
        return action if self._may(action) else Action.WAIT

    def _take_in(self, observation: Mapping[str, Array]) -> None:
        could_ask = self._may_ask()
        self._vector, self._mask = observation["observation"], observation["action_mask"].tolist()
        self._step, sketch = self._step + 1, self._sketch
        self._leads = self._vector[self._slices["belief_leads"]].reshape(-1, LEAD_SIZE).tolist()
        position = self._read("position")
        sketch.measure([position, self._read("to_dock"), *(lead[1:3] for lead in self._leads)])
        self._here = sketch.spot(position)
        flat = "window" in self._slices
        window = self._vector[self._slices["window"]] if flat else observation["window"]
        side = math.isqrt(window.size // len(CHANNELS))
        self._robots = sketch.look(window.reshape(-1, side, side), self._here)
        self._outcome = outcome = self._read("outcome").index(1)
        if outcome == Outcome.SCANNED:
            self._scanned = self._step
        if outcome == Outcome.CHARGER_BROKEN:
            self._avoided[self._here] = self._step + _AVOID_FOR
        moves = self._mask[FIRST_MOVE : FIRST_MOVE + 4]
        self._open = [spot for spot, free in zip(around(self._here), moves, strict=True) if free]
        # With no move allowed, its battery is flat. Otherwise a gate is shut.
        for spot in set(around(self._here) if self._open else ()) - {*self._open} - sketch.solid:
            self._avoided[spot] = self._step + _AVOID_FOR
        self._avoided = {spot: until for spot, until in self._avoided.items() if until > self._step}
        asked = could_ask and outcome == Outcome.WAITED  # which is how asking shows
        failed = outcome in (Outcome.ABSENT, Outcome.TOO_HEAVY) or not self._read("has_order")[0]
        self._informed = (self._informed or asked) and not failed

    def _best_lead(self) -> Spot | None:
        here, weak = self._here, not self._read("strong")[0]
        dock, found, best = self._sketch.spot(self._read("to_dock"), here), None, 0.0
        for lead, heavy in zip(self._leads, self._read("belief_heavy"), strict=True):
            available, *offset, chance = lead
            rack = self._sketch.spot(offset, here)
            moves = distance(here, rack) + distance(rack, dock) + _DETOUR
            if (merit := available * chance * (1 - weak * heavy) / moves) > best:
                found, best = rack, merit
        return found

    def _charger(self) -> Spot | None:
        """The nearest that it knows of, if it needs one."""
        if self._read("battery")[0] >= (_FULL if self._outcome == Outcome.CHARGED else _LOW):
            return None
        usable = self._sketch.chargers - self._avoided.keys() - {*self._robots}
        return min(sorted(usable), key=lambda spot: distance(self._here, spot), default=None)

    def _roam(self) -> int:
        goal = self._roaming_to
        if goal is None or goal in self._sketch.solid or (goal == self._goal and not self._route):
            x, y = self._chance.integers(self._sketch.size).tolist()
            goal = self._roaming_to = x, y
        return self._towards(goal, 1)

    def _towards(self, goal: Spot, reach: int) -> int:
        if not self._open:
            return Action.WAIT
        route, sketch = self._route, self._sketch
        if route and route[-1] == self._here:
            route.pop()
        passable = route and route[-1] in self._open and route[-1] not in self._robots
        if goal != self._goal or not passable or not sketch.solid.isdisjoint(route):
            near = [spot for spot in self._robots if distance(spot, self._here) <= 2]
            barred = {*near, *self._avoided, *around(self._here)} - {goal}
            barred -= {*self._open} - {*near}
            self._goal, self._route = goal, sketch.route(self._here, goal, reach, barred)
        yields = self._outcome == Outcome.BLOCKED and self._chance.random() > _PATIENCE
        if self._route and self._route[-1] in self._open and not yields:
            ahead = self._route[-1]
        else:
            ahead = self._open[self._chance.integers(len(self._open))]
        return FIRST_MOVE + around(self._here).index(ahead)
