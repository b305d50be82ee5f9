"""Reads the manifest of version 1 of the results, which epcaw-sim 0.1.0 wrote.

Of a cell it has only a title, such as `epcaw (council.size=2) on tiny (stock.drift=4)`. The rest is
worked out from the command that made the folder, and from the cell's rows.
"""

import re
import shlex
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from epcaw_sim.experiments.cells import Means, is_team_key, value_text
from epcaw_sim.files.settings import TEAM_PREFIX, Table, parse_assignments

FIRST_RELEASE = "0.1.0"

_PLANNERS = (
    *("solo", "consistency", "epcaw", "epcaw-ips", "epcaw-plus", "gossip", "network", "careful"),
    *("central", "oracle"),
)
_UNKNOWN = "not recorded"
_QUOTED_KEY = re.compile(r"""(?:'([^']*)'|"([^"]*)"): """)


class _FirstCell(BaseModel):
    part: str
    title: str
    seeds: Any
    fingerprint: str


class _FirstManifest(BaseModel):
    command: str
    simulator: str
    cells: list[_FirstCell]


def upgraded(content: Any, rows_of: Callable[[str], Iterable[Table]]) -> Table:
    """As version 2 has it. `rows_of` takes a fingerprint. Raises ValueError if it is damaged."""
    old = _FirstManifest.model_validate(content)
    words = shlex.split(old.command) if old.command.startswith("epcaw ") else []
    keys = _team_keys(old.command, words)
    short = {_short(key) for key in keys}
    scenarios = {str(row["scenario"]) for cell in old.cells for row in rows_of(cell.fingerprint)}
    cells: list[Table] = []
    teams_with: dict[str, list[str]] = {key: [] for key in short}  # in the order of their entry
    for cell in old.cells:
        variant, scenario, varied = _split(cell.title, scenarios)
        team, own = _unlabelled(variant, "|".join(map(re.escape, short))) if keys else (variant, {})
        for key, value in own.items():
            if team not in teams_with[key]:
                teams_with[key].append(team)
            # Either one key goes to every team, or each of several goes to the team that it names.
            alike = [each for each in keys if _short(each) == key]
            varied[alike[min(teams_with[key].index(team), len(alike) - 1)]] = value
        named = {"scenario": scenario, "team": team, "varied": varied, "metrics": []}
        cells.append(dict(cell) | named | {"means": _means(list(rows_of(cell.fingerprint)))})
    study = "".join(words[2:3]) if words[1:2] == ["study"] else ""
    quick = bool(study) and words[-1] == "--quick"
    return dict(old) | {"version": FIRST_RELEASE, "cells": cells, "study": study, "quick": quick}


def _team_keys(command: str, words: list[str]) -> list[str]:
    """The varied keys that go to teams, in the order of those teams."""
    if words:
        given = [text.partition("=")[0] for flag, text in pairwise(words) if flag == "--vary"]
    else:  # a call from Python, which need not parse: a team may be spelled <lambda>
        given = ["".join(key) for key in _QUOTED_KEY.findall(command.rpartition(", vary={")[2])]
    teams = command[command.find("teams") :]

    def place(key: str) -> int:
        found = re.search(rf"[ ,'\"[{{]{re.escape(key.rpartition(':')[0])}[ ,'\"\]]", teams)
        return found.start() if found else 0

    return sorted(filter(is_team_key, given), key=place)


def _short(key: str) -> str:
    return key.rpartition(TEAM_PREFIX)[2]


def _split(title: str, scenarios: Collection[str]) -> tuple[str, str, Table]:
    """The team's variant, the scenario and its varied keys. Any of them may hold the word "on"."""
    readings = []
    for joint in re.finditer(r"(?= on )", title):
        variant, setting = title[: joint.start()], title[joint.start() + len(" on ") :]
        readings += [(variant, setting, {}), (variant, *_unlabelled(setting, r"[\w.]+"))]
    if not readings:
        raise ValueError("a title names no scenario")
    known = [each for each in readings if {each[1], PurePath(each[1]).stem} & set(scenarios)]
    # Of a path, the stem leaves out all that follows a dot, which may be a key's.
    return max(reversed(known or readings), key=lambda each: (each[1] in scenarios, len(each[2])))


def _unlabelled(text: str, key: str) -> tuple[str, Table]:
    """Undoes `label`, given a pattern for the keys."""
    found = re.fullmatch(rf"(.*) \(((?:{key})=.*)\)", text, re.DOTALL)
    if found is None:
        return text, {}
    pairs = (pair.partition("=") for pair in re.split(rf", (?=(?:{key})=)", found[2]))
    return found[1], {name: _value(value) for name, _, value in pairs}


def _value(text: str) -> Any:
    value = parse_assignments([f"value={text}"])["value"]
    return value if value_text(value) == text else text


def _means(rows: list[Table]) -> Means:
    """A reference states the posterior or the truth as its belief, so its scores give it away."""
    shipped = bool(rows) and rows[0]["team"] in _PLANNERS
    navigator = "built-in" if shipped else _UNKNOWN
    stated = bool(rows) and all(row["belief_source"] == "stated" for row in rows)
    if stated and all(row.get("gap") == 0 for row in rows):
        return Means(navigator, "the exact posterior", "posterior")
    if stated and all(row.get("brier") == 0 for row in rows):
        return Means(navigator, "the truth", "truth")
    return Means(navigator, "its robots' own beliefs" if shipped else _UNKNOWN, "own", shipped)
