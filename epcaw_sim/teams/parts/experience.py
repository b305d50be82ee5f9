"""Stage 5, over time: all that a team learns of one warehouse."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, logit

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import BeliefModel
from epcaw_sim.core.facts import KIND_NAMES, SKILL, STOCK
from epcaw_sim.core.views import Briefing, first_model_of, site_of
from epcaw_sim.teams.parts.discrepancies import Estimator, new_history

NO_RULE = 2**30
_ENOUGH = 2  # discrepancies in a zone before a robot makes a rule of them
_TRUSTED = 0.6  # a rule has a record verified once it is less likely than this to be still right
_TRUST = 1.5  # in the scores as they are: the information in six plans at even odds


class Experience:
    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self.history = new_history(site_of(briefing), briefing.robots)
        # Plans and how they end are public, so the team keeps one tally of them.
        self.outcomes = np.zeros(3)  # successes expected, successes had, and their variance
        # (robots, zones): the age in steps past which that robot has that zone's records verified.
        self.rules = np.full((briefing.robots, len(briefing.zones)), NO_RULE)

    def note_outcome(self, probability: float, success: bool) -> None:
        self.outcomes += probability, success, probability * (1 - probability)

    def confidence(self, probability: float) -> float:
        """The probability, with its log odds shifted by how far plans have beaten their scores."""
        expected, had, variance = self.outcomes
        return float(expit(logit(probability) + (had - expected) / (variance + _TRUST)))

    def reflect(self) -> dict[int, BeliefModel]:
        """Work the history into each robot's rules, and return the models that it supports."""
        learned = {kind: estimator() for kind, estimator in self._estimators.items()}
        zones = len(self._briefing.zones)
        ages = _rounded(-math.log(_TRUSTED) / learned[STOCK][0][:, :zones])
        self.rules = np.where(
            self.history.discrepancies[:, STOCK, :zones] >= _ENOUGH, ages, NO_RULE
        )
        drifts: dict[str, Any] = {KIND_NAMES[kind]: drift for kind, (drift, _) in learned.items()}
        errors = {KIND_NAMES[kind]: error.tolist() for kind, (_, error) in learned.items()}
        return {
            robot: BeliefModel(
                drift={name: rows[robot] for name, rows in drifts.items()},
                record_error={name: rows[robot] for name, rows in errors.items()},
            )
            for robot in range(self._briefing.robots)
        }

    def rules_in_words(self, robot: int) -> list[str]:
        ages = self.rules[robot].tolist()
        return [
            f"verify {self._briefing.zones[zone]}'s records older than {age} steps"
            for age, zone in sorted((age, zone) for zone, age in enumerate(ages) if age != NO_RULE)
        ]

    @cached_property
    def _estimators(self) -> dict[int, Estimator]:
        site, first = site_of(self._briefing), first_model_of(self._briefing)
        kinds = [kind for kind in range(len(site.kinds)) if kind != SKILL]
        return {kind: Estimator(site, self.history, first, kind) for kind in kinds}


def _rounded(ages: Array) -> Array:
    """To one significant figure, as a person would put it."""
    unit = 10 ** np.floor(np.log10(np.maximum(ages, 1)))
    return np.maximum(1, np.round(ages / unit) * unit).astype(np.int64)
