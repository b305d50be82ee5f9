"""How teams, metrics and simulators are told apart, so that no row is given to another."""

import hashlib
import inspect
import json
import sys
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from pickle import PicklingError
from types import CodeType, FunctionType
from typing import Any

import epcaw_sim
from epcaw_sim.errors import InputError
from epcaw_sim.files.reading import is_file
from epcaw_sim.teams.description import Description

_NO_BEARING_ON_ROWS = (
    *("cli", "adapters", "bench", "studies", "exam", "experiments", "episodes"),
    *("rl", "render", "replay", "_data", "__init__.py"),
)


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


@cache
def simulator_fingerprint() -> str:
    """Of all the source that decides a row. A version number would miss edits to a checkout."""
    package = Path(epcaw_sim.__file__).parent
    files = sorted(package.rglob("*.py"), key=Path.as_posix)
    kept = [file for file in files if file.relative_to(package).parts[0] not in _NO_BEARING_ON_ROWS]
    return digest([file.read_text(encoding="utf-8") for file in kept])


def team_outline(name: str, team: Description) -> Any:
    """Settings count however they were spelled, and a file by its content."""
    if (offered := _state(team.fingerprint)) is None:
        raise InputError(f"The fingerprint of {name} must be plain data, such as text or bytes.")
    files, code = map(_file_digest, team.files), map(_users_code, team.code)
    return [team.settings, _state(team.arrays), [*files], [*code], offered]


def users_outline(source: Any, arguments: Mapping[str, Any]) -> Any:
    return [_users_code(source), _state(sorted(arguments.items()))]


def function_outline(code: Any, depth: int = 3) -> Any:
    """Its code and what that refers to, so that the script around it may be edited."""
    if not inspect.isfunction(code) or depth == 0:
        return _object_outline(code, depth)
    named = [code.__globals__[name] for name in _names(code.__code__) if name in code.__globals__]
    used = [value for value in (*_held(code), *named) if not inspect.ismodule(value)]
    given = [function_outline(v, depth - 1) if callable(v) else _state(v) for v in used]
    return [_bytecode(code.__code__), given]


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
        given = [_object_outline(v, depth - 1) if callable(v) else _state(v) for v in _held(code)]
        return [_bytecode(code.__code__), _module_digest(code.__module__), given]
    if inspect.isclass(code):
        methods = [_bytecode(m.__code__) for _, m in inspect.getmembers(code, inspect.isfunction)]
        return [code.__qualname__, _module_digest(code.__module__), methods]
    return [_object_outline(type(code)), _state(getattr(code, "__dict__", None))]


def _held(code: FunctionType) -> list[Any]:
    held = [cell.cell_contents for cell in code.__closure__ or ()]
    return [*held, *(code.__defaults__ or ()), *(code.__kwdefaults__ or {}).values()]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield from _names(value)


def _bytecode(code: CodeType) -> Any:
    """Tells apart the versions of what is defined in a notebook, which has no file."""
    constants = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in code.co_consts]
    plain = [repr(value) for value in constants if not isinstance(value, CodeType)]
    inner = [_bytecode(value) for value in code.co_consts if isinstance(value, CodeType)]
    return [code.co_code.hex(), code.co_names, plain, inner]


def _state(value: Any) -> str | None:
    import joblib  # not at the top: it makes a semaphore, which `epcaw list` has no need of

    try:
        return joblib.hash(value)
    except (PicklingError, TypeError):
        return None


def _module_digest(module: str) -> str | None:
    return _file_digest(getattr(sys.modules.get(module), "__file__", None))


def _file_digest(file: str | None) -> str | None:
    if file is None or not is_file(Path(file)):
        return None
    with Path(file).open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
