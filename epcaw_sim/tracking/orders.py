"""Follows each order from its dealing to its end, with the confidence that robots state in it."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from scipy.special import logit

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import LOOKALIKE, Kind
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, genuine_fact, items_of, slot
from epcaw_sim.tracking.feasibility import HELD_ORDER, assess, new_feasibility
from epcaw_sim.tracking.peers import Handovers
from epcaw_sim.tracking.state import BINS, bin_of
from epcaw_sim.world.state import World

RANKS = 120  # bins of log odds, fine enough near 0 and 1 to rank statements by
_LOG_ODDS = 9.0  # the last bins take all that is further from even
_CURVE_SUMS = ("count", "stated", "correct", "brier")
_DURING = 1 / 3  # of an order's time. A fixed moment, for one chosen by the outcome would bias it.


class Task(IntEnum):
    """What an order was, in truth, when it was dealt: the first that applies."""

    IMPOSSIBLE = 0
    AMBIGUOUS = 1
    LOOKALIKE = 2  # an item of its product was one
    BROKEN_SCANNER = 3  # its robot's
    TIPPED = 4  # a wrong tip on an item of its product was newer than the record
    PLAIN = 5


class Phase(IntEnum):
    BEFORE = 0  # the first statement
    DURING = 1
    AFTER = 2  # made with the action that hands the load in, before the dock has examined it
    BEFORE_HANDED_IN = 3  # BEFORE again, for just the orders that have an AFTER


@dataclass
class _Case:
    task: Task
    midway: float  # the step
    stated: dict[Phase, float] = field(default_factory=dict)


class OrderTracker:
    """For a batch of one world, from its reset."""

    def __init__(self, site: Site, world: World) -> None:
        self._site, self._world = site, world
        self._feasibility = new_feasibility(site, world.robots.shape[1])
        self._cases: dict[int, _Case] = {}
        self._impossible = 0
        self._handovers = Handovers(site, world.truth[0])
        self._latest: dict[int, float] = {}  # by order, what was stated in this step
        self._curves = np.zeros((len(_CURVE_SUMS), len(Phase), len(Task), BINS))
        self._ranks = np.zeros((2, len(Phase), RANKS))  # count, correct
        self._questions = np.zeros((2, len(Kind), len(Task)))  # count, and those that were news
        assess(site, world, self._feasibility)
        self._open_cases()

    def note(self, confidence: Array) -> None:
        """Before a step: each robot's statement on the order that it holds, or NONE."""
        step = self._world.clock["step"][0]
        orders = self._feasibility.orders["order"].tolist()
        for order, stated in zip(orders, confidence.tolist(), strict=True):
            if order != NONE and stated != NONE:
                case, self._latest[order] = self._cases[order], stated
                case.stated.setdefault(Phase.BEFORE, stated)
                if step >= case.midway:
                    case.stated.setdefault(Phase.DURING, stated)

    def follow(self) -> None:
        """After a step."""
        before = self._feasibility.orders.tobytes()
        if assess(self._site, self._world, self._feasibility):
            self._trace(np.frombuffer(before, HELD_ORDER))
            self._open_cases()
        self._latest.clear()

    def figures(self, beliefs: Array) -> dict[str, int | float | None]:
        tally = self._feasibility.tally
        return {
            "impossible_orders": self._impossible,
            "wasted_steps": int(tally.wasted_steps),
            "right_refusals": int(tally.right_refusals),
            "wrong_refusals": int(self._world.clock["refusals"][0] - tally.right_refusals),
            **self._handovers.figures(beliefs),
        }

    def note_question(self, robot: int, fact: int, belief: Array) -> None:
        """After the step in which it was put. It is news if the asker doubts the truth."""
        case = self._cases.get(int(self._feasibility.orders["order"][robot]))
        entry, truth = self._site.facts[fact], self._world.truth[0, fact]
        news = truth != NONE and belief[slot(entry, truth)] < 0.5
        self._questions[:, entry["kind"], Task.PLAIN if case is None else case.task] += 1, news

    def details(self) -> dict[str, dict[str, list[float]]]:
        """Each is flat, from the shape that it has here. A table of zeros is left out."""
        tables = {
            "order_bins": (_CURVE_SUMS, self._curves),
            "order_ranks": (("count", "correct"), self._ranks),
            "question_bins": (("count", "news"), self._questions),
            "regret_curve": (("count", "regret"), self._handovers.curve()),
        }
        return {
            table: dict(zip(names, sums.reshape(len(names), -1).tolist(), strict=True))
            for table, (names, sums) in tables.items()
            if sums.any()
        }

    def _trace(self, before: Array) -> None:
        """Find what has become of each order that was held a step ago."""
        robots, now = self._world.robots[0], self._feasibility.orders["order"].tolist()
        held, step = before["order"].tolist(), int(self._world.clock["step"][0])
        holders = {order: index for index, order in enumerate(now)}
        for index, order in enumerate(held):
            if order == NONE or now[index] == order:
                continue
            if order in holders:
                takers = {holders.get(each) for each in held if each != NONE}
                free = list({*np.flatnonzero(before["free"]).tolist()} - takers)
                taker = holders[order]
                self._handovers.note(step, index, taker, free, robots["product"][taker])
            else:
                self._close_case(order, robots["outcome"][index])

    def _open_cases(self) -> None:
        step = self._world.clock["step"][0]
        for index, order in enumerate(self._feasibility.orders["order"].tolist()):
            if order != NONE and order not in self._cases:
                robot = self._world.robots[0, index]
                task = self._task(index, robot)
                self._cases[order] = _Case(task, step + _DURING * (robot.deadline - step))
                counted = robot.deadline <= self._site.rules.steps
                self._impossible += bool(task == Task.IMPOSSIBLE and counted)

    def _task(self, index: int, robot: Record) -> Task:
        truth, ledger = self._world.truth[0], self._world.ledger[0]
        stocked = [item for item in items_of(self._site, robot.product) if truth[item] != NONE]
        labels, records = [genuine_fact(self._site, item) for item in stocked], ledger[stocked]
        tipped = (records["tip"] != NONE) & (records["tipped"] >= records["step"])
        applies = (
            not self._feasibility.orders["fillable"][index],
            robot.ambiguous,
            any(fact != NONE and truth[fact] == LOOKALIKE for fact in labels),
            self._world.scanners[0, index] < 1,
            (tipped & (records["tip"] != truth[stocked])).any(),
            True,
        )
        return Task(applies.index(True))

    def _close_case(self, order: int, outcome: int) -> None:
        case, success = self._cases.pop(order), outcome == Outcome.DELIVERED
        if (success or outcome == Outcome.REJECTED) and order in self._latest:
            case.stated[Phase.AFTER] = self._latest[order]
            case.stated[Phase.BEFORE_HANDED_IN] = case.stated[Phase.BEFORE]
        for phase, stated in case.stated.items():
            sums = 1, stated, success, (stated - success) ** 2
            self._curves[:, phase, case.task, bin_of(stated, BINS)] += sums
            rank = np.clip(logit(stated), -_LOG_ODDS, _LOG_ODDS) / (2 * _LOG_ODDS) + 0.5
            self._ranks[:, phase, bin_of(rank, RANKS)] += 1, success
