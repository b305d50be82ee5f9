"""A part that joins a shipped team: idle robots scan the zones that have waited longest.

epcaw run --team gossip --set team.parts=examples.patrol:Patrol
"""

import numpy as np

from epcaw_sim import Part, Planner


class Patrol(Part):
    def reset(self, planner: Planner, seed: int) -> None:
        self.visited = np.full(len(planner.briefing.zones), -1000.0)  # the step, for each zone

    def before_driving(self, planner: Planner) -> None:
        briefing, views = planner.briefing, planner.views
        for robot in planner.idle():
            moves = briefing.distances(views.robots["cell"][robot])[briefing.stands[0]]
            zone = np.argmax((views.step - self.visited) / (moves + 5))
            planner.send(robot, zone)
            self.visited[zone] = views.step
