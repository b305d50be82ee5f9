"""A council of robots: the order's holder chairs its nearest peers, and every word goes by radio.

With a delay a sitting spans steps, and with none it ends in the step that it began. A council of
one says nothing, and is the baseline.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.plans import Plan, write_plan
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.protocol import Resolution, Stage, Unfinished
from epcaw_sim.teams.councils.selection import Rule
from epcaw_sim.teams.councils.settings import CouncilSettings, RefineSettings
from epcaw_sim.teams.councils.sitting import Minutes, RadioSitting
from epcaw_sim.teams.councils.slate import PlanCode

_RETRY = 0.1  # trips


class RadioCouncil:
    def __init__(
        self,
        settings: CouncilSettings,
        refine: RefineSettings,
        rule: Rule,
        context: PlanningContext,
    ) -> None:
        self.rule, self.floor = rule, settings.floor
        self.pause, self.retry = 0, 1 + int(_RETRY * context.briefing.trip)
        self._settings, self._refine, self._context = settings, refine, context
        self.code = PlanCode(context.site, context.briefing.robots)
        self._resolved: list[Plan | None] = []  # by each sitting that ended in this step
        self._minutes = [Minutes() for _ in range(context.briefing.robots)]

    def convene(self, chair: int) -> RadioSitting:
        minutes, witness = self._minutes[chair], self._refine.witness
        return RadioSitting(self._context, self._settings, self.code, chair, minutes, witness)

    def turns(self, chairs: list[int]) -> list[list[int]]:
        return [[chair] for chair in chairs]

    def hold(
        self, sittings: Sequence[Stage[Resolution | None]]
    ) -> list[Resolution | Unfinished | None]:
        (sitting,) = sittings
        try:
            next(sitting)
        except StopIteration as end:
            self._resolved.append(end.value and end.value.plan)
            if self._refine.constraints and end.value and end.value.overruled:
                self._constrain(end.value.overruled)
            return [end.value]
        return [Unfinished()]

    def note_ending(self, resolution: Resolution, success: bool) -> None:
        """The team's parts draw the lessons."""

    def reflect(self) -> None:
        """Its one lesson is drawn as a sitting ends."""

    def rules_of(self, robot: int) -> list[str]:
        return []

    def report(self, decision: Decision) -> Decision:
        """A witness in a later sitting of this step may have changed what a chair believes."""
        earlier, self._resolved = self._resolved[:-1], []
        if not (earlier and self._refine.witness and self._settings.network is None):
            return decision
        plans = [self._restated(plan) if plan in earlier else plan for plan in decision.plans]
        return replace(decision, plans=plans)

    def _restated(self, plan: Plan) -> Plan:
        record = np.zeros(1, CANDIDATE)[0]
        write_plan(plan, record)
        return self._context.stated(record)

    def _constrain(self, overruled: Plan) -> None:
        """Its chair plans on that record no more, until the next count."""
        counted = self._context.known.ledger["step"][overruled.item]
        self._context.commitments.bans[overruled.planner, overruled.item] = overruled.zone, counted
