"""Which orders are being planned. A sitting may last several steps, and outlive its order."""

from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.protocol import Council, Resolution, Stage, Unfinished
from epcaw_sim.teams.workflow import Workflow


class Agenda:
    def __init__(self, context: PlanningContext, council: Council, workflow: Workflow) -> None:
        self._context, self._council, self._workflow = context, council, workflow
        self._sittings: dict[int, tuple[int, Stage[Resolution | None]]] = {}  # by chair, with order
        self._pause_until = [0] * context.briefing.robots
        self._retry_at = [0] * context.briefing.robots

    @property
    def in_session(self) -> bool:
        return bool(self._sittings)

    def advance(self, dropped: list[int]) -> None:
        """Open a sitting for each order that needs a plan, and commit to what is resolved."""
        step, unplanned = self._context.views.step, self._context.unplanned()
        for robot in dropped:
            self._retry_at[robot] = 0
        if not unplanned and not self._sittings:
            return
        orders = self._context.known.robots["order"].tolist()
        for chair, (order, _) in list(self._sittings.items()):
            if chair not in unplanned or orders[chair] != order:
                self._sittings.pop(chair)[1].close()
        for chair in unplanned:
            rested = step >= max(self._pause_until[chair], self._retry_at[chair])
            if rested and chair not in self._sittings:
                self._sittings[chair] = orders[chair], self._workflow.plan(chair)
        for turn in self._council.turns(sorted(self._sittings)):
            results = self._council.hold([self._sittings[chair][1] for chair in turn])
            for chair, result in zip(turn, results, strict=True):
                if not isinstance(result, Unfinished):
                    self._adjourn(chair, result)

    def _adjourn(self, chair: int, resolution: Resolution | None) -> None:
        step = self._context.views.step
        self._sittings.pop(chair)[1].close()
        self._pause_until[chair] = step + self._council.pause
        if resolution is None:
            self._retry_at[chair] = step + self._council.retry
        else:
            self._workflow.commit(resolution)
