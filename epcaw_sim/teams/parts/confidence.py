"""Stage 5, over time: how plans have fared corrects the probability stated for the next.

The correction is a Bayesian logistic regression on three traits of a plan, added to its log odds.
Plans and their endings are public, so the team keeps one.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.plans import Plan
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

# The prior on the weight of each trait, tuned on seeds below 1000. The traits are a constant; the
# log odds of a likely plan whose item its planner has not heard of being seen there; and the share
# of the plan's chance that is lost to anything but its assumptions, which is mostly lateness.
_CENTRE = np.array([0.0, -0.5, 1.2])
_PRECISION = np.diag(np.array([0.2, 0.4, 0.5]) ** -2)
_SURE = 1e-3  # no score is taken to be nearer than this to 0 or 1


@dataclass
class TrackRecord:
    """What past plans add to the prior, as a normal approximation of their log-likelihood."""

    slope: Array = field(default_factory=lambda: np.zeros(len(_CENTRE)))  # at the prior's centre
    curvature: Array = field(default_factory=lambda: np.zeros(_PRECISION.shape))

    def shift(self) -> Array:
        """Of the weights from the prior's centre."""
        return np.linalg.solve(_PRECISION + self.curvature, self.slope)

    def chance(self, log_odds: float, traits: Array) -> float:
        return float(expit(log_odds + traits @ (_CENTRE + self.shift())))

    def learn(self, log_odds: float, traits: Array, success: bool) -> None:
        chance = self.chance(log_odds, traits)
        curvature = chance * (1 - chance) * np.outer(traits, traits)
        self.slope += traits * (success - chance) + curvature @ self.shift()
        self.curvature += curvature


class CorrectedConfidence(Part):
    def __init__(self, context: PlanningContext, record: TrackRecord) -> None:
        self._context, self._record = context, record
        self._under_way: dict[int, tuple[float, Array]] = {}  # by robot

    def plan_ended(self, planner: Planner, plan: Plan, success: bool) -> None:
        if plan.robot in self._under_way:
            self._record.learn(*self._under_way.pop(plan.robot), success)

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        if not decision.plans:
            return decision
        return replace(decision, plans=[self._corrected(plan) for plan in decision.plans])

    def _corrected(self, plan: Plan) -> Plan:
        known, score = self._context.known, min(max(plan.probability, _SURE), 1 - _SURE)
        carried = known.robots["load"][plan.planner] == plan.item
        seen = carried or known.sightings["value"][plan.planner, plan.item] == plan.zone
        holds = max(score, math.prod(each.probability for each in plan.assumptions))
        log_odds = float(logit(score))
        traits = np.array([1.0, 0.0 if seen else max(log_odds, 0.0), 1 - score / holds])
        self._under_way[plan.robot] = log_odds, traits
        return replace(plan, probability=self._record.chance(log_odds, traits))
