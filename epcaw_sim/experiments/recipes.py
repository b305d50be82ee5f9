"""How a worker makes a fresh team, and how two teams are told apart."""

import hashlib
import inspect
import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from pickle import PicklingError
from types import CodeType
from typing import Any

import joblib

import epcaw_sim
from epcaw_sim.engine.simulation import Access
from epcaw_sim.files.reading import is_file
from epcaw_sim.files.settings import Table, apply_overrides
from epcaw_sim.teams.councils.language import LanguageTeam
from epcaw_sim.teams.description import access_of, describe, name_of
from epcaw_sim.teams.importing import is_reference
from epcaw_sim.teams.llm.settings import UPKEEP
from epcaw_sim.teams.load import make_team, users_team
from epcaw_sim.teams.loop import PlannerTeam
from epcaw_sim.teams.parts.remedies.part import RemediedTeam
from epcaw_sim.teams.protocol import Team, unaided
from epcaw_sim.teams.trained import TrainedTeam

_NO_BEARING_ON_ROWS = ("cli", "experiments", "render", "replay", "rl", "_data")


@dataclass(frozen=True)
class Entrant:
    """A team as it is entered in an experiment."""

    source: Any  # a shipped name, a file, module:attribute, or a user's class, function or object
    name: str | None = None  # in results, in place of the team's own
    overrides: Mapping[str, Any] = field(default_factory=dict)  # without the prefix `team.`


@dataclass(frozen=True)
class Means:
    """What a team had, beyond what its rows show."""

    navigator: str
    plans_from: str
    access: Access  # any but "own" makes it a reference


@dataclass(frozen=True, eq=False)
class Recipe:
    """A team from a name or a file travels ready-made, so that workers don't need the file."""

    code: Any  # module:attribute, or what `users_team` takes
    arguments: Table
    name: str
    control: str
    means: Means
    remembers: bool | None  # None for a user's code, which may or may not
    fingerprint: str

    def make(self) -> Team:
        if isinstance(self.code, str):
            return make_team(self.code, self.arguments)
        return users_team(self.code, self.name, self.arguments)


def recipe_for(source: Any, overrides: Table) -> Recipe:
    """Makes the team once, so that a bad name or key is refused before anything runs."""
    if isinstance(source, str | Path):
        team = make_team(source, overrides)
    else:
        team = users_team(source, getattr(source, "__name__", name_of(source)), overrides)
    name, control, means = name_of(team), team.control, _means(unaided(team))
    if isinstance(source, Path) or (isinstance(source, str) and not is_reference(source)):
        inner = unaided(team)
        remembers = isinstance(inner, PlannerTeam) and inner.settings.remember
        outline = [_outline(inner, source, overrides), _remedies(team)]
        return Recipe(team, {}, name, control, means, remembers, digest(outline))
    outline = [_users_code(source), _state(sorted(overrides.items())), _remedies(team)]
    return Recipe(source, overrides, name, control, means, None, digest(outline))


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


@cache
def simulator_fingerprint() -> str:
    """Of all the source that decides a row. A version number would miss edits to a checkout."""
    package = Path(epcaw_sim.__file__).parent
    files = sorted(package.glob("*/**/*.py"), key=Path.as_posix)
    kept = [file for file in files if file.relative_to(package).parts[0] not in _NO_BEARING_ON_ROWS]
    return digest([file.read_text(encoding="utf-8") for file in kept])


def _means(team: Team) -> Means:
    own = describe(team)
    return Means(own.navigator, own.plans_from, access_of(team))


def _outline(team: Team, source: str | Path, overrides: Table) -> Any:
    """A planner is known by its settings, however spelled, and a network by its weights."""
    if isinstance(team, TrainedTeam):
        header = team.weights.header
        return [list(header.inputs), _state(dict(team.weights.stripped().arrays)), team.greedy]
    if isinstance(team, LanguageTeam):
        return [team.language.model_dump(mode="json", exclude=UPKEEP), team.prompts.texts]
    if not isinstance(team, PlannerTeam):
        return [type(team).__name__, _file_digest(source), repr(apply_overrides({}, overrides))]
    settings = team.settings
    rule = settings.council.selection
    return [
        settings.model_dump(mode="json", exclude={"description", "memory", "remedies"}),
        _file_digest(settings.memory),
        is_reference(rule) and _users_code(rule),
    ]


def _remedies(team: Team) -> Any:
    """A calibrator is known by its content, and not by where it lies."""
    if not isinstance(team, RemediedTeam):
        return None
    fitted = team.calibrator and team.calibrator.model_dump(mode="json")
    return [team.remedies.model_dump(mode="json", exclude={"calibrator"}), fitted]


def _users_code(source: Any) -> Any:
    """Its name and the text of its module; and for what has no file, its code and its state."""
    if not isinstance(source, str):
        return _object_outline(source)
    return [source, _module_digest(source.split(":")[0])]


def _object_outline(code: Any, depth: int = 3) -> Any:
    if depth == 0:
        return None  # a function may hold itself
    if isinstance(code, partial):
        return [_object_outline(code.func, depth), _state((code.args, code.keywords))]
    if inspect.ismethod(code):
        return [_object_outline(part, depth) for part in (code.__func__, code.__self__)]
    if inspect.isfunction(code):
        held = [cell.cell_contents for cell in code.__closure__ or ()]
        held += [*(code.__defaults__ or ()), *(code.__kwdefaults__ or {}).values()]
        given = [_object_outline(v, depth - 1) if callable(v) else _state(v) for v in held]
        return [_bytecode(code.__code__), _module_digest(code.__module__), given]
    if inspect.isclass(code):
        methods = [_bytecode(m.__code__) for _, m in inspect.getmembers(code, inspect.isfunction)]
        return [code.__qualname__, _module_digest(code.__module__), methods]
    return [_object_outline(type(code)), _state(getattr(code, "__dict__", None))]


def _bytecode(code: CodeType) -> Any:
    """Tells apart the versions of what is defined in a notebook, which has no file."""
    plain = [repr(value) for value in code.co_consts if isinstance(value, int | float | str)]
    inner = [_bytecode(value) for value in code.co_consts if isinstance(value, CodeType)]
    return [code.co_code.hex(), code.co_names, plain, inner]


def _state(value: Any) -> str | None:
    try:
        return joblib.hash(value)
    except (PicklingError, TypeError):
        return None


def _module_digest(module: str) -> str | None:
    return _file_digest(getattr(sys.modules.get(module), "__file__", None))


def _file_digest(file: str | Path | None) -> str | None:
    if file is None or not is_file(Path(file)):
        return None
    with Path(file).open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
