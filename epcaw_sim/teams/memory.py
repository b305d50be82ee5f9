"""A team's memory of one warehouse, as a JSON file."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.core.facts import SKILL
from epcaw_sim.core.views import Briefing, site_of
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import MEMORY, check_version
from epcaw_sim.files.reading import MEGABYTE, read_text
from epcaw_sim.files.writing import replacing
from epcaw_sim.teams.parts.experience import Experience

_FORMAT, _VERSION = "epcaw-memory", 2
_LIMIT = 256 * MEGABYTE
_ROUNDING = 1e-6
_BY_KIND = ("log_likelihood", "discrepancies")


class KeptExperience:
    """What a team knows of a warehouse: from a file, or if it remembers, from its last episode."""

    experience: Experience

    def __init__(self, file: str | None, remember: bool) -> None:
        self._file, self._remember = file, remember
        self._briefing: Briefing | None = None

    def check(self, briefing: Briefing) -> None:
        """Refuse a file that is of another warehouse."""
        if self._file is not None and not self._goes_on(briefing):
            self._afresh(briefing)

    def start(self, briefing: Briefing) -> None:
        if not self._goes_on(briefing):
            self.experience = self._afresh(briefing)
        self._briefing = briefing

    def save(self, path: Path) -> None:
        if self._briefing is None:
            raise RuntimeError("The team has played no episode, so it has nothing to save.")
        _save(path, self._briefing, self.experience)

    def _goes_on(self, briefing: Briefing) -> bool:
        last = self._briefing if self._remember else None
        return last is not None and _warehouse_of(last) == _warehouse_of(briefing)

    def _afresh(self, briefing: Briefing) -> Experience:
        experience = Experience(briefing)
        if self._file is not None:
            _load(Path(self._file), briefing, experience)
        return experience


def _warehouse_of(briefing: Briefing) -> str:
    """What a memory is good for: this map and these zones, with this many robots."""
    site = site_of(briefing)
    sizes = site.kinds["values"][: SKILL + 1].tolist()  # the kinds that the format began with
    outline = [briefing.robots, briefing.zones, sizes, site.rules.trip]
    cells = [site.cells[name].tolist() for name in ("x", "terrain", "zone")]
    return hashlib.sha256(json.dumps([outline, cells]).encode()).hexdigest()[:16]


def _save(path: Path, briefing: Briefing, experience: Experience) -> None:
    tables = {name: table.tolist() for name, table in _tables(experience).items()}
    content = {"format": _FORMAT, "version": _VERSION, "warehouse": _warehouse_of(briefing)}
    with replacing(path, MEMORY) as draft:
        draft.write_text(json.dumps(content | tables, separators=(",", ":")), encoding="utf-8")


def _load(path: Path, briefing: Briefing, experience: Experience) -> None:
    text = read_text(path, _LIMIT)
    try:
        content = json.loads(text)
        if content["format"] != _FORMAT:
            raise ValueError
        check_version(path, "memory", content["version"], _VERSION)
        if content["warehouse"] != _warehouse_of(briefing):
            raise InputError(f"{path}: this memory is of another map or number of robots.")
        if content["version"] == 1:
            content |= _from_version_1(content, np.diff(experience.history.firsts).tolist())
        for name, table in _tables(experience).items():
            stored = np.array(content[name], table.dtype)
            # A memory may be older than some kinds of fact, of which it then knows nothing.
            known = table[:, : stored.shape[1]] if name in _BY_KIND else table
            known[...] = stored.reshape(known.shape)
            if not np.isfinite(table).all():
                raise ValueError
        curvature = experience.track_record.curvature
        least = np.linalg.eigvalsh(curvature + curvature.T).min()
        if least < -_ROUNDING or experience.history.discrepancies.min() < 0:
            raise ValueError
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise InputError(f"{path}: this is not a team's saved memory, or it is damaged.") from None


def _tables(experience: Experience) -> dict[str, np.ndarray]:
    return {
        "log_likelihood": experience.history.log_likelihood,
        "discrepancies": experience.history.discrepancies,
        "slope": experience.track_record.slope,
        "curvature": experience.track_record.curvature,
    }


def _from_version_1(content: dict[str, Any], sizes: list[int]) -> dict[str, Any]:
    """It padded each kind's values to one length, and kept one tally of all plans.

    That tally is evidence on the constant trait alone.
    """
    expected, had, variance = content["outcomes"]
    tables = {"slope": [had - expected, 0, 0], "curvature": np.diag([variance, 0, 0])}
    for name in _BY_KIND:
        tables[name] = [
            [row for kind, rows in enumerate(kinds) for row in rows[: sizes[kind]]]
            for kinds in content[name]
        ]
    return tables
