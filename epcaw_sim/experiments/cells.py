"""One team in one setting: all that a report needs to know of it, and how it is named."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.engine.simulation import Access
from epcaw_sim.files.settings import TEAM_PREFIX, Table

MAX_EPISODES = 1_000_000


@dataclass(frozen=True)
class Means:
    """What a team had, beyond what its rows show."""

    navigator: str
    plans_from: str
    access: Access  # any but "own" makes it a reference
    uses_filter: bool = False  # it acts on the built-in beliefs, so their scores are its own


@dataclass(frozen=True, eq=False)
class Cell:
    part: str
    scenario: str
    team: str
    varied: Table  # this cell's value of each varied key that bears on it
    seeds: range
    sequence: int
    means: Means
    metrics: tuple[str, ...]  # the names of a user's own
    fingerprint: str  # cells that share one have the same row for a seed, which is played once
    method: str = field(default="", kw_only=True)  # of which the team is one run, if of any

    @cached_property
    def setting(self) -> str:
        """The scenario with its varied keys. Teams are compared within a setting."""
        return label(self.scenario, {k: v for k, v in self.varied.items() if not is_team_key(k)})

    @cached_property
    def variant(self) -> str:
        """The team with its varied keys."""
        return label(self.team, self._team_keys)

    @cached_property
    def method_variant(self) -> str:
        """The same for all the runs of a method. A team by itself is a method with one run."""
        return label(self.method or self.team, self._team_keys)

    @property
    def _team_keys(self) -> Table:
        varied = self.varied.items()
        return {key.rpartition(TEAM_PREFIX)[2]: v for key, v in varied if is_team_key(key)}

    @property
    def title(self) -> str:
        return f"{self.variant} on {self.setting}"


def is_team_key(key: str) -> bool:
    """`team.KEY` goes to every team, and `NAME:team.KEY` to one."""
    return key.rpartition(":")[2].startswith(TEAM_PREFIX)


def label(name: str, keys: Table) -> str:
    values = ", ".join(f"{key}={value_text(value)}" for key, value in keys.items())
    return f"{name} ({values})" if keys else name


def value_text(value: Any) -> str:
    """As `--set` reads it."""
    return str(value) if isinstance(value, str | Path) else toml_text(value)


def toml_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{json.dumps(k)}={toml_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(toml_text, value)) + "]"
    if isinstance(value, np.generic | np.ndarray):
        return toml_text(value.tolist())
    return json.dumps(value, default=str, ensure_ascii=False)
