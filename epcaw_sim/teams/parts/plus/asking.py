"""Before it plans, a robot asks its nearest peers whether they know anything fresher."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import arrival, nearest_members
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.parts.plus.trust import Trust
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_COUNCIL = 8  # the robot and those who may answer, however large the team
_MOST_ITEMS = 6
_SETTLED = 0.95  # it does not ask about what it believes this firmly
_FRESHER = 0.1  # trips by which an answer must be newer than what the robot has
_PATIENCE = 0.1  # trips that it will wait for answers


class Asking(Part):
    def __init__(self, context: PlanningContext, trust: Trust) -> None:
        self._context, self._trust = context, trust

    def before_planning(self, planner: Planner, robot: int) -> Stage[None]:
        context, views, rules = self._context, planner.views, self._context.site.rules
        if 2 * views.radio.delay > _PATIENCE * rules.trip:
            return
        claims, peers = self._doubts(planner, robot), nearest_members(context, robot, _COUNCIL)[1:]
        if not len(claims) or not len(peers):
            return
        held = context.testimony(np.array([robot]), claims)[0]["step"]
        since = np.where(held == NONE, 0, held + 1 + int(_FRESHER * rules.trip))
        wanted = since <= views.step
        claims, since = claims[wanted], since[wanted]
        if not len(claims):
            return
        bits = rules.evidence_bits[[0, 1, -1]].tolist()  # of a fact, a value and a step
        numbers = views.radio.tell(robot, Topic.FRESHER, np.column_stack([claims, since]), bits)
        heard = (yield from arrival(context, numbers))[:, peers].T
        answers, believed = context.testimony(peers, claims), self._trust.believed
        speaks = heard & (answers["step"] >= since) & believed[peers[:, None], answers["robot"]]
        if speaks.any():
            senders = peers[np.nonzero(speaks)[0]]
            yield from arrival(context, planner.views.radio.share(senders, answers[speaks], robot))

    def _doubts(self, planner: Planner, robot: int) -> Array:
        """(claims, 2): the best plan's assumptions, and the likeliest place of each wanted item."""
        views, holder = planner.views, planner.views.robots[robot]
        assumed = [each for plan in planner.candidates(robot, 1) for each in plan.assumptions]
        claims = [(each.fact, each.value) for each in assumed if each.probability < _SETTLED]
        if holder.load == NONE:
            places, records = views.beliefs()[robot], views.records()["value"]
            stocked = [i for i in planner.briefing.items_of(holder.product) if records[i] != NONE]
            unsure = [item for item in stocked[:_MOST_ITEMS] if places[item].max() < _SETTLED]
            claims += [(item, int(places[item].argmax())) for item in unsure]
        return np.array(list(dict.fromkeys(claims)), np.int64).reshape(-1, 2)
