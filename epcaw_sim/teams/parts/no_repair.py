"""The paper's baseline: one plan for an order, and no second try."""

from dataclasses import replace

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.decision import Decision
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner


class NoRepair(Part):
    """An order whose plan has failed is given up, which frees its robot for the next."""

    def reset(self, planner: Planner, seed: int) -> None:
        self._planned: set[int] = set()  # orders
        self._given_up: list[int] = []  # by these robots, in this step

    def before_planning(self, planner: Planner, robot: int) -> Stage[None]:
        while (holder := planner.views.robots[robot])["order"] in self._planned:
            if holder["load"] == NONE:
                self._given_up.append(robot)
            yield

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        orders, given_up, self._given_up = planner.views.robots["order"], self._given_up, []
        self._planned.update(int(orders[plan.planner]) for plan in decision.plans)
        return replace(decision, refused=[*decision.refused, *given_up]) if given_up else decision
