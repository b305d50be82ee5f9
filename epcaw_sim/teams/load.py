"""From a name, a file or `module:attribute` to a team."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from epcaw_sim.core.errors import InputError, did_you_mean
from epcaw_sim.core.settings import (
    Table,
    apply_overrides,
    find_toml,
    read_extending,
    read_toml,
    validate,
)
from epcaw_sim.core.shipped import shipped
from epcaw_sim.planning.selection import RULES, Rule
from epcaw_sim.teams.importing import is_reference, resolve
from epcaw_sim.teams.planner import PlannerTeam
from epcaw_sim.teams.protocol import Team
from epcaw_sim.teams.random import RandomTeam
from epcaw_sim.teams.settings import TeamSettings

TEAM_PREFIX = "team."


def make_team(team: str | Path = "epcaw", overrides: Mapping[str, Any] | None = None) -> Team:
    """A shipped team by name, a team's TOML file, or `module:attribute`.

    `overrides` maps a team file's dotted keys to values, such as `{"council.size": 3}`. A class or
    function named by `module:attribute` is called with them as keyword arguments.
    """
    if isinstance(team, str) and is_reference(team):
        return _users_team(team, dict(overrides or {}))
    path = team if isinstance(team, Path) else _find(team, Path())
    data = apply_overrides(read_extending(path, _find, _checked_and_anchored), overrides)
    settings = validate(TeamSettings, data, "team overrides")
    if settings.kind == "random":
        return RandomTeam(path.stem)
    return PlannerTeam(path.stem, settings, _rule(settings.council.selection))


def shipped_teams() -> dict[str, str]:
    """Each shipped team's description, by name."""
    paths = sorted(shipped("agents").glob("*.toml"))
    return {path.stem: read_toml(path).get("description", "") for path in paths}


def split_overrides(overrides: Mapping[str, Any] | None) -> tuple[Table, Table]:
    """The scenario's keys, and the keys under `team.` without that prefix."""
    given = dict(overrides or {})
    own = [key for key in given if str(key).startswith(TEAM_PREFIX)]
    return given, {key.removeprefix(TEAM_PREFIX): given.pop(key) for key in own}


def _find(name: str, folder: Path) -> Path:
    return find_toml(name, shipped("agents"), folder)


def _checked_and_anchored(table: Table, path: Path) -> Table:
    version = table.get("version")
    if isinstance(version, int) and version > TeamSettings().version:
        raise InputError(f"{path}: this team file is from a newer epcaw-sim. Upgrade to read it.")
    settings = validate(TeamSettings, table, str(path))
    if is_reference(settings.council.selection):
        raise InputError(
            f"{path}: a file can't name code to run. "
            f"Give it as --set team.council.selection={settings.council.selection} instead."
        )
    if settings.memory is None:
        return table
    return apply_overrides(table, {"memory": (path.parent / settings.memory).absolute()})


def _rule(name: str) -> Rule:
    if is_reference(name):
        return resolve(name)
    if name not in RULES:
        hint = did_you_mean(name, RULES) or f" The rules are: {', '.join(RULES)}."
        raise InputError(f"There is no selection rule named {name!r}.{hint}")
    return RULES[name]


def _users_team(reference: str, arguments: Table) -> Team:
    team = resolve(reference)
    if isinstance(team, type) or (callable(team) and not hasattr(team, "decide")):
        team = team(**arguments)
    elif arguments:
        raise InputError(f"{reference} is already a team, so it takes no team.* keys.")
    for needed in ("control", "reset", "decide"):
        if not hasattr(team, needed):
            raise InputError(f"{reference} is not a team: it has no `{needed}`.")
    return team
