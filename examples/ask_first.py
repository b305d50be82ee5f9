"""A hand-written team: ask the peers, then take the best plan. With none, charge or scout.

epcaw eval --teams solo,examples.ask_first:AskFirst --episodes 100 --out results
"""

import numpy as np

from epcaw_sim import Briefing, Choice, Decision, Views

PREFERRED = np.array([Choice.ASK, Choice.PLAN, Choice.CHARGE, Choice.VERIFY, Choice.CONTINUE])


class AskFirst:
    name, control = "ask-first", "plans"

    def reset(self, briefing: Briefing, seed: int) -> None:
        self.actions = np.full(briefing.robots, Choice.CONTINUE)

    def decide(self, views: Views) -> Decision:
        allowed = views.masks.astype(bool)  # (robots, actions)
        allowed[:, Choice.ASK] &= self.actions != Choice.ASK  # it has just had its answers
        self.actions = PREFERRED[allowed[:, PREFERRED].argmax(axis=1)]
        return Decision(self.actions)
