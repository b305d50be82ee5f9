"""From a name, a file or `module:attribute` to a team."""

from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path
from typing import Any

from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import check_version
from epcaw_sim.files.settings import (
    Table,
    apply_overrides,
    find_toml,
    read_extending,
    read_toml,
    validate,
)
from epcaw_sim.files.shipped import shipped
from epcaw_sim.teams.building import aided, language_team, team_of
from epcaw_sim.teams.description import name_of
from epcaw_sim.teams.game.team import agents_team
from epcaw_sim.teams.importing import is_reference, maker, refusing_exit, resolve
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.parts.remedies.calibrator import shipped_calibrators
from epcaw_sim.teams.parts.remedies.settings import RemedySettings
from epcaw_sim.teams.policies import PolicyTeam
from epcaw_sim.teams.protocol import Team, checked_team
from epcaw_sim.teams.settings import TeamSettings


def make_team(team: str | Path = "epcaw", overrides: Mapping[str, Any] | None = None) -> Team:
    """A shipped team by name, a team's TOML file, a trained policy's file, or `module:attribute`.

    `overrides` maps a team file's dotted keys to values, such as `{"council.size": 3}`. A class or
    function named by `module:attribute` is called with them as keyword arguments. It may give a
    team, or a policy for one robot.
    """
    if isinstance(team, str) and is_reference(team):
        return users_team(resolve(team), team, dict(overrides or {}))
    path, keys = _path(team), dict(overrides or {})
    parts = keys.pop("parts", ())
    if needs_model(path, keys):
        table = apply_overrides(read_extending(path, _find, _language_file), keys)
        return language_team(path.stem, validate(LanguageSettings, table, "team overrides"), parts)
    data: Table = {"kind": "trained", "weights": str(path)}
    if is_team_file(path):
        data = read_extending(path, _find, _checked_and_anchored)
    return team_of(
        path, validate(TeamSettings, apply_overrides(data, keys), "team overrides"), parts
    )


def as_team(given: Any, overrides: Table) -> Team:
    """A team object plays as it is. A name, file, class, function or policy makes a new team."""
    if isinstance(given, str | Path):
        return make_team(given, overrides)
    if hasattr(given, "decide") and not isinstance(given, type) and not overrides:
        return checked_team(given)
    return users_team(given, getattr(given, "__name__", name_of(given)), overrides)


def needs_model(team: Any, overrides: Mapping[str, Any] | None = None) -> bool:
    """Whether this names a team file of the kind "llm", which has keys of its own."""
    if not isinstance(team, str | Path) or (isinstance(team, str) and is_reference(team)):
        return False
    path = _path(team)
    if not is_team_file(path):
        return False
    return (overrides or {}).get("kind", read_extending(path, _find).get("kind")) == "llm"


def is_team_file(path: Path) -> bool:
    """Any other file that is given as a team is taken for a trained policy's."""
    return path.suffix.lower() == ".toml"


def users_team(code: Any, reference: str, arguments: Table) -> Team:
    """A new team from a user's team or policy: a class, a function that makes one, or an object."""
    ours = {key: arguments[key] for key in arguments if key.lower().split(".")[0] == "remedies"}
    remedies = validate(TeamSettings, apply_overrides({}, ours), "team overrides").remedies
    make = maker(code, reference, {key: arguments[key] for key in arguments if key not in ours})
    with refusing_exit(reference):
        made = make()
    if hasattr(made, "play") and not hasattr(made, "decide") and not hasattr(made, "act"):
        return aided(agents_team(name_of(made), made, make), remedies)
    is_policy = hasattr(made, "act") and not hasattr(made, "decide")
    for needed in ("reset",) if is_policy else ("decide", "reset", "control"):
        if not hasattr(made, needed):
            raise InputError(
                f"{reference} has no `{needed}`. A team has `control`, `reset` and `decide`; "
                "a policy for one robot has `reset` and `act`; an agent of a text game has `play`."
            )
    return aided(PolicyTeam(name_of(made), made, make) if is_policy else made, remedies)


def shipped_teams() -> dict[str, str]:
    """Each shipped team's description, by name."""
    paths = sorted(shipped("agents").glob("*.toml"))
    return {path.stem: read_toml(path).get("description", "") for path in paths}


def _path(team: str | Path) -> Path:
    return team if isinstance(team, Path) else _find(team, Path())


def _find(name: str, folder: Path) -> Path:
    return find_toml(name, shipped("agents"), folder)


def _check_file(table: Table, path: Path) -> None:
    check_version(path, "team file", table.get("version"), TeamSettings().version)
    if "parts" in table:
        raise InputError(
            f"{path}: a file can't name code to run. Give it as --set team.parts=MODULE:PART."
        )


def _language_file(table: Table, path: Path) -> Table:
    _check_file(table, path)
    settings = validate(LanguageSettings, table, str(path))
    folders = {"prompts": settings.prompts, "cache": settings.cache}
    named = {key: name for key, name in folders.items() if isinstance(name, str)}
    anchored = {key: (path.parent / expanduser(name)).absolute() for key, name in named.items()}  # noqa: PTH111
    return apply_overrides(table, anchored | _calibrator_file(settings.remedies, path))


def _checked_and_anchored(table: Table, path: Path) -> Table:
    _check_file(table, path)
    settings = validate(TeamSettings, table, str(path))
    if is_reference(settings.council.selection):
        raise InputError(
            f"{path}: a file can't name code to run. "
            f"Give it as --set team.council.selection={settings.council.selection} instead."
        )
    files = {"memory": settings.memory, "weights": settings.weights}
    anchored = {key: (path.parent / name).absolute() for key, name in files.items() if name}
    return apply_overrides(table, anchored | _calibrator_file(settings.remedies, path))


def _calibrator_file(remedies: RemedySettings, path: Path) -> Table:
    if remedies.calibrator.lower() in shipped_calibrators():
        return {}
    return {"remedies.calibrator": (path.parent / remedies.calibrator).absolute()}
