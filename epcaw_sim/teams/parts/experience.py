"""Stage 5, over time: all that a team learns of one warehouse."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import BeliefModel
from epcaw_sim.core.facts import KIND_NAMES, SKILL, STOCK
from epcaw_sim.core.views import Briefing, first_model_of, phrases_of, site_of
from epcaw_sim.teams.parts.confidence import TrackRecord
from epcaw_sim.teams.parts.discrepancies import Estimator, new_history

NO_RULE = 2**30
TRUSTED = 0.8  # a rule has a record verified once it is less likely than this to be still right


class Experience:
    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self.history = new_history(site_of(briefing), briefing.robots)
        self.track_record = TrackRecord()
        # By kind, (robots, values): the age in steps past which a robot distrusts such a record.
        kinds = site_of(briefing).kinds
        self.rules = [np.full((briefing.robots, values), NO_RULE) for values in kinds["values"]]

    def reflect(self) -> dict[int, BeliefModel]:
        """Work the history into each robot's rules, and return the models that it supports."""
        learned = {kind: estimator() for kind, estimator in self._estimators.items()}
        for kind, (drift, _) in learned.items():
            self._make_rules(kind, drift)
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
        """The strictest first."""
        said = []
        for kind, rules in enumerate(self.rules):
            misled = self.history.discrepancies[robot, self.history.rows(kind)].tolist()
            for value, age in enumerate(rules[robot].tolist()):
                if age != NO_RULE:
                    said.append((age, self._names[kind][value] if misled[value] else "other"))
        return [
            f"verify {which} records" + (f" older than {age} steps" if age > 0 else "")
            for age, which in sorted(set(said))
        ]

    def _make_rules(self, kind: int, drift: Array) -> None:
        """For the records that have misled a robot, and then for zones that it hasn't tested."""
        rows = self.history.rows(kind)
        misled = self.history.discrepancies[:, rows] > 0
        if kind == STOCK:
            untested = self.history.log_likelihood[:, rows, 0, 0] == 0
            misled |= untested & misled.any(axis=1, keepdims=True)
        ages = _rounded(-math.log(TRUSTED) / drift) if drift.all() else 0
        self.rules[kind][:] = np.where(misled, ages, NO_RULE)

    @cached_property
    def _names(self) -> list[list[str]]:
        """By kind and value, what a rule calls such records."""
        kinds = range(len(self.rules))
        names = [[f'"{said}"' for said in phrases_of(self._briefing, kind)] for kind in kinds]
        names[STOCK][:-1] = [f"{zone}'s" for zone in self._briefing.zones]
        return names

    @cached_property
    def _estimators(self) -> dict[int, Estimator]:
        site, first = site_of(self._briefing), first_model_of(self._briefing)
        kinds = [kind for kind in range(len(site.kinds)) if kind != SKILL]
        return {kind: Estimator(site, self.history, first, kind) for kind in kinds}


def _rounded(ages: Array) -> Array:
    """To one significant figure, as a person would put it."""
    unit = 10 ** np.floor(np.log10(np.maximum(ages, 1)))
    return np.maximum(1, np.round(ages / unit) * unit).astype(np.int64)
