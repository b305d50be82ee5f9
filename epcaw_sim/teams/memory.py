"""A team's memory of one warehouse, as a JSON file."""

import hashlib
import json
from pathlib import Path

import numpy as np

from epcaw_sim.core.facts import SKILL
from epcaw_sim.core.views import Briefing
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import MEMORY, check_version
from epcaw_sim.files.reading import MEGABYTE, read_text
from epcaw_sim.files.writing import replacing
from epcaw_sim.planning.experience import Experience

_FORMAT, _VERSION = "epcaw-memory", 1
_LIMIT = 256 * MEGABYTE


def warehouse_of(briefing: Briefing) -> str:
    """What a memory is good for: this map and these zones, with this many robots."""
    site = briefing._site
    sizes = site.kinds["values"][: SKILL + 1].tolist()  # later kinds have two values, always
    outline = [briefing.robots, briefing.zones, sizes, site.rules.trip]
    cells = [site.cells[name].tolist() for name in ("x", "terrain", "zone")]
    return hashlib.sha256(json.dumps([outline, cells]).encode()).hexdigest()[:16]


def save_experience(path: Path, briefing: Briefing, experience: Experience) -> None:
    tables = {name: table.tolist() for name, table in _tables(experience).items()}
    content = {"format": _FORMAT, "version": _VERSION, "warehouse": warehouse_of(briefing)}
    with replacing(path, MEMORY) as draft:
        draft.write_text(json.dumps(content | tables, separators=(",", ":")), encoding="utf-8")


def load_experience(path: Path, briefing: Briefing, experience: Experience) -> None:
    text = read_text(path, _LIMIT)
    try:
        content = json.loads(text)
        if content["format"] != _FORMAT:
            raise ValueError
        check_version(path, "memory", content["version"], _VERSION)
        if content["warehouse"] != warehouse_of(briefing):
            raise InputError(f"{path}: this memory is of another map or number of robots.")
        for name, table in _tables(experience).items():
            stored = np.array(content[name], table.dtype)
            # A memory may be older than some kinds of fact, of which it then knows nothing.
            known = table[:, : stored.shape[1]] if table.ndim > 1 else table
            known[...] = stored.reshape(known.shape)
            if not np.isfinite(table).all() or (name != "log_likelihood" and table.min() < 0):
                raise ValueError
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise InputError(f"{path}: this is not a team's saved memory, or it is damaged.") from None


def _tables(experience: Experience) -> dict[str, np.ndarray]:
    return {**experience.history._asdict(), "outcomes": experience.outcomes}
