"""What a folder's experiment is. With the stored episodes, that is all that a report needs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel, model_validator

from epcaw_sim.experiments.cells import MAX_EPISODES, Cell, Means


@dataclass(frozen=True)
class Manifest:
    command: str  # that repeats the experiment
    version: str  # of the epcaw-sim that played it
    simulator: str  # the fingerprint of its source
    cells: Sequence[Cell]
    study: str = ""  # empty for an evaluation
    quick: bool = False
    suite: str = ""  # of the benchmark, if it is a run of one
    overrides: Mapping[str, Any] = field(default_factory=dict)  # of the suite's scenarios


class _StoredCell(BaseModel):
    part: str
    scenario: str
    team: str
    varied: dict[str, Any]
    seeds: tuple[int, int, int]  # the first, the last, and how many make a sequence
    means: Means
    metrics: tuple[str, ...]
    fingerprint: str
    method: str = ""

    @model_validator(mode="after")
    def _check_seeds(self) -> "_StoredCell":
        first, last, sequence = self.seeds
        count = last - first + 1
        if not (0 <= first <= last < 2**63 - 1 and 1 <= sequence <= count <= MAX_EPISODES):
            raise ValueError("the seeds are out of range")
        return self

    def cell(self) -> Cell:
        first, last, sequence = self.seeds
        fields: dict[str, Any] = {"seeds": range(first, last + 1), "sequence": sequence}
        return Cell(**(dict(self) | fields))


class _StoredManifest(BaseModel):
    command: str
    version: str
    simulator: str
    cells: list[_StoredCell]
    study: str
    quick: bool
    suite: str = ""
    overrides: dict[str, Any] = {}


def manifest_text(manifest: Manifest) -> str:
    cells = [
        {name: getattr(cell, name) for name in _StoredCell.model_fields}
        | {"seeds": [cell.seeds[0], cell.seeds[-1], cell.sequence], "means": asdict(cell.means)}
        for cell in manifest.cells
    ]
    return json.dumps(vars(manifest) | {"cells": cells}, default=_plain)


def parse_manifest(content: Any) -> Manifest:
    """Raises ValueError if it is damaged."""
    stored = _StoredManifest.model_validate(content)
    fields: dict[str, Any] = {"cells": [cell.cell() for cell in stored.cells]}
    return Manifest(**(dict(stored) | fields))


def _plain(value: Any) -> Any:
    """A varied value that JSON lacks, as it is shown in tables."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
