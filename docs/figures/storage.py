"""The files in `rows/`: one for each source, with a line for each figure or row of a table."""

import json
import math
import platform
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from docs.figures.source import Rows, Source
from epcaw_sim import __version__
from epcaw_sim.experiments.fingerprints import simulator_fingerprint
from epcaw_sim.experiments.statistics import Estimate

FOLDER = Path(__file__).with_name("rows")


def store(source: Source, rows: Rows, sample: Rows) -> None:
    about = {
        "command": source.command,
        "version": __version__,
        "simulator": simulator_fingerprint(),
        "processor": _processor(),
        "date": datetime.now(UTC).date().isoformat(),
    }
    text = _text(_plain({"about": about, "rows": rows, "sample": sample}), "")
    (FOLDER / f"{source.name}.json").write_text(text + "\n", encoding="utf-8", newline="\n")


def all_stored() -> dict[str, dict[str, Any]]:
    """By source: its `about`, `rows` and `sample` of episodes."""
    return {
        file.stem: json.loads(file.read_text(encoding="utf-8"), object_hook=_revived)
        for file in sorted(FOLDER.glob("*.json"))
    }


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    return named[1] if named else platform.processor() or platform.machine()


def _plain(value: Any) -> Any:
    """What strict JSON can hold."""
    if isinstance(value, Estimate):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    return None if isinstance(value, float) and math.isnan(value) else value


def _revived(entries: dict[str, Any]) -> Any:
    if tuple(entries) != Estimate._fields:
        return entries
    return Estimate(*(math.nan if number is None else number for number in entries.values()))


def _text(value: Any, indent: str) -> str:
    """Whatever holds only single values takes one line."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if not any(isinstance(part, dict | list) for part in parts):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _text(each, inner) for each in value) + f"\n{indent}]"
    lines = (f"{inner}{_text(key, inner)}: {_text(each, inner)}" for key, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
