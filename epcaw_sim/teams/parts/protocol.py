"""What a part of a planning team is."""

from collections.abc import Generator

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.plans import Plan
from epcaw_sim.teams.toolkit import Planner


class Part:
    """Joins a planning team's loop. Override the moments that you need; they come in this order.

    `before_planning` and `before_commit` may be generators. Each `yield` then holds that order
    back for a step, as to wait for a message or an answer.
    """

    def reset(self, planner: Planner, seed: int) -> None:
        """The team's first step of an episode has come, and `planner` is a new one."""

    def plan_ended(self, planner: Planner, plan: Plan, success: bool) -> None:
        """A plan was carried out, ran out of time, or was dropped."""

    def observe(self, planner: Planner) -> None:
        """Every step, before the plans are monitored: take in evidence, send, and learn."""

    def before_planning(self, planner: Planner, robot: int) -> Generator[None, None, None] | None:
        """The council is about to sit on this robot's order."""
        return None

    def before_commit(self, planner: Planner, plan: Plan) -> Generator[None, None, bool] | bool:
        """The council has chosen. True has it sit once more, on what the robots know by then."""
        return False

    def before_driving(self, planner: Planner) -> None:
        """This step's plans are made, so it is known which robots are idle."""

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        """The last word on the team's decision."""
        return decision
