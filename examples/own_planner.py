"""A planning team from public names alone. It asks nobody, and so plays much as `solo` does.

epcaw eval --teams solo,examples.own_planner:Greedy --episodes 100 --out results
"""

from epcaw_sim import Briefing, Decision, Plan, Planner, Views


class Greedy:
    name, control = "greedy", "cells"

    def reset(self, briefing: Briefing, seed: int) -> None:
        self.planner = Planner(briefing, seed)

    def decide(self, views: Views) -> Decision:
        self.planner.observe(views)
        self.planner.monitor()  # drops the plans that evidence has refuted
        for robot in self.planner.unplanned():
            plans = self.planner.candidates(robot, count=4)
            if plans:
                self.planner.commit(max(plans, key=lambda plan: worth(plan, views)))
        return self.planner.drive()


def worth(plan: Plan, views: Views) -> float:
    """A short plan leaves time for another if it fails, and a peer has better things to do."""
    time_left = views.robots["deadline"][plan.planner] - views.step
    spare = 1 - 0.7 * plan.duration / time_left
    return plan.probability * spare * (1.0 if plan.robot == plan.planner else 0.5)
