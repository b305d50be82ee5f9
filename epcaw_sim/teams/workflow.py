"""EPC-AW's five stages, which every council goes through."""

from collections.abc import Generator, Sequence
from itertools import compress
from typing import TypeVar

from epcaw_sim.core.plans import read_plan
from epcaw_sim.core.robots import Outcome
from epcaw_sim.teams.councils.protocol import Council, Resolution, Stage
from epcaw_sim.teams.councils.selection import select
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner, context_of

T = TypeVar("T")


class Workflow:
    """For one episode."""

    def __init__(self, planner: Planner, council: Council, parts: Sequence[Part]) -> None:
        self._planner, self._context = planner, context_of(planner)
        self._council, self._parts = council, parts
        self.under_way: dict[int, Resolution] = {}  # by robot

    def _deliberate(self, chair: int) -> Stage[Resolution | None]:
        sitting = self._council.convene(chair)
        # 1. Generate.
        if not (yield from sitting.generate()):
            return None
        # 2. Evaluate, and again whenever a witness has settled a dispute.
        yield from sitting.evaluate()
        while (yield from sitting.settle_disputes()):
            yield from sitting.evaluate()
        # 3. Select.
        if not (ballot := sitting.ballot()).thrift.any():
            return None
        return (yield from sitting.resolve(select(self._council.rule, ballot, self._council.floor)))

    def monitor(self) -> list[int]:
        """4. Monitor: drop the plans that evidence has refuted. Returns their robots."""
        self._context.monitor()
        for robot in self._context.dropped:
            self._refine(robot, success=False)
        self._council.reflect()
        return self._context.dropped

    def _refine(self, robot: int, success: bool) -> None:
        """5. Refine: the council and the parts learn from how a plan ended."""
        resolution = self.under_way.pop(robot)
        self._council.note_ending(resolution, success)
        for part in self._parts:
            part.plan_ended(self._planner, resolution.plan, success)

    def note_endings(self) -> None:
        """Of the plans that the last step ended. Those that others made are adopted."""
        active = self._context.known.plans["active"].tolist()
        for robot in [robot for robot in self.under_way if not active[robot]]:
            self._refine(
                robot, bool(self._context.known.robots["outcome"][robot] == Outcome.DELIVERED)
            )
        for robot in compress(range(len(active)), active):
            if robot not in self.under_way and robot not in self._context.outsiders:
                self.under_way[robot] = Resolution(read_plan(self._context.known.plans[robot]))

    def plan(self, chair: int) -> Stage[Resolution | None]:
        """Stages 1 to 3 for one order, with what the parts do before and after them."""
        context = self._context
        try:
            for part in self._parts:
                yield from _awaited(part.before_planning(self._planner, chair))
            resolution = yield from self._reviewed(chair)
            if resolution is None and context.withdraw_partner(chair):  # it couldn't be in time
                resolution = yield from self._reviewed(chair)
            return resolution
        finally:
            context.unassign(chair)
            context.halt(chair)

    def commit(self, resolution: Resolution) -> None:
        if self._context.commit(resolution.plan):
            self.under_way[resolution.plan.robot] = resolution
            self._context.votes += [resolution.vote] if resolution.vote else []

    def _reviewed(self, chair: int) -> Stage[Resolution | None]:
        if (resolution := (yield from self._deliberate(chair))) is None:
            return None
        for part in self._parts:
            if (yield from _awaited(part.before_commit(self._planner, resolution.plan))):
                return (yield from self._deliberate(chair))
        return resolution


def _awaited(result: Generator[None, None, T] | T) -> Stage[T]:
    """A part's method may be a generator or not."""
    return (yield from result) if isinstance(result, Generator) else result
