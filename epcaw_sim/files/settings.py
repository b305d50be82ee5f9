"""TOML settings: finding and reading files, `extends`, overrides and validation."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any, TypeVar, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ValidationError

from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.files.problems import misread, problems_of, read_float, section_of, syntax_advice
from epcaw_sim.files.reading import MEGABYTE, is_file, located, read_text

Table = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)

TEAM_PREFIX = "team."
MAX_TOML_BYTES = MEGABYTE
MAX_EXTENDS = 32
MAX_KEY_PARTS = 32  # tomllib's time and memory grow with the square of their number
_MAX_PROBLEMS = 5
_MOST_KEYS = 200  # more than any valid table has; searching a larger one would be slow
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_PART}\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)


def find_toml(name: str, shipped_folder: Path, base: Path) -> Path:
    """The shipped file of this name, or else the file at this path from `base`."""
    known = {path.stem: path for path in sorted(shipped_folder.glob("*.toml"))}
    if name in known:
        return known[name]
    if is_file(path := located(name, base)):
        return path
    if name.lower() in known:
        return known[name.lower()]
    hint = did_you_mean(name, known) or f" The shipped names are: {', '.join(known)}."
    raise InputError(f"{name!r} is neither a file nor a shipped name.{hint}")


def read_toml(path: str | Path) -> Table:
    text = read_text(path, MAX_TOML_BYTES)
    if _LONG_KEY.search(text):
        raise InputError(f"{path}: a dotted key is over the limit of {MAX_KEY_PARTS} parts.")
    try:
        table = tomllib.loads(text, parse_float=read_float)
    except RecursionError:
        raise InputError(f"{path}: the values are nested too deeply.") from None
    except ValueError as error:
        advice = syntax_advice(text, error)
        raise InputError(f"{path}: this is not valid TOML. {error}.{advice}") from None
    return {_lowered(key, table): value for key, value in table.items()}


def read_extending(
    path: Path,
    find: Callable[[str, Path], Path],
    prepare: Callable[[Table, Path], Table] = lambda table, path: table,
) -> Table:
    """A file's settings, laid over those of the file that it `extends`, and so on.

    `find(name, folder)` locates the file that a file in `folder` extends. `prepare(table, path)`
    sees each file by itself, to check it or to anchor its relative paths. Tables are merged key by
    key, any other value is replaced, and `description` is not inherited.
    """
    chain = [path]
    tables = []
    while True:
        table = read_toml(path)
        parent = table.pop("extends", None)
        if parent is None and (slips := [key for key in table if _is_misspelt_extends(key)]):
            raise InputError(f"{path}: {slips[0]!r} is not a key. Did you mean 'extends'?")
        tables.append(prepare(table, path))
        if parent is None:
            break
        if not isinstance(parent, str):
            raise InputError(f"{path}: 'extends' should be one name or path, in quotes.")
        try:
            path = find(parent, path.parent)
        except InputError as error:
            raise InputError(f"{path}: 'extends': {error}") from None
        if any(path.samefile(earlier) for earlier in chain):
            names = " -> ".join(file.name for file in (*chain, path))
            raise InputError(f"{chain[0]}: 'extends' goes in a circle: {names}.")
        if len(chain) == MAX_EXTENDS:
            raise InputError(f"{chain[0]}: 'extends' chains more than {MAX_EXTENDS} files.")
        chain.append(path)
    merged: Table = {}
    for table in reversed(tables):
        merged.pop("description", None)
        merged = _merge(merged, table)
    return merged


def parse_assignments(assignments: Iterable[str]) -> Table:
    """`KEY=VALUE` texts as overrides. A value is TOML if it reads as such, or else a string."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{assignment!r} should be KEY=VALUE, such as robots.count=16.")
        overrides[key.strip()] = _parse_value(value.strip())
    return overrides


def split_overrides(overrides: Mapping[str, Any] | None) -> tuple[Table, Table]:
    """The scenario's keys, and the keys under `team.` without that prefix."""
    given = dict(overrides or {})
    own = [key for key in given if str(key).startswith(TEAM_PREFIX)]
    return given, {key.removeprefix(TEAM_PREFIX): given.pop(key) for key in own}


def apply_overrides(data: Mapping[str, Any], overrides: Mapping[str, Any] | None) -> Table:
    """`data` with each dotted key set; `data` itself is unchanged.

    A table is merged into the table that is there, except that an empty one clears it.
    """
    result = dict(data)
    for key, given in (overrides or {}).items():
        if not isinstance(key, str) or not all(key.split(".")):
            raise InputError(f"{key!r} should be a dotted key, such as 'robots.count'.")
        *sections, last = key.split(".")
        table = result
        for spelt in sections:
            section = _as_spelt_in(table, spelt)
            inner = table.get(section, {})
            if not isinstance(inner, dict):
                raise InputError(f"{key!r} can't be set, because {section!r} is not a table.")
            table[section] = dict(inner)
            table = table[section]
        is_collection_text = isinstance(given, str) and given.startswith(("[", "{"))
        value = _parse_value(given) if is_collection_text else _plain(given)
        table.update(
            {_as_spelt_in(table, last): {}} if value == {} else _merge(table, {last: value})
        )
    return result


def validate(model_class: type[Model], data: Mapping[str, Any], where: str) -> Model:
    """The model of `data`, or one InputError that starts with `where` and names each bad key.

    Letter case doesn't matter in a key, nor in a value that is one of a few words.
    """
    data = _in_usual_case(model_class, data)
    try:
        model = model_class.model_validate(data)
    except ValidationError as error:
        problems = problems_of(model_class, data, error)
    else:
        problems = list(misread(data, model.model_dump()))
        if not problems:
            return model
    lines = [f"{where}: {problem}" for problem in problems[:_MAX_PROBLEMS]]
    if len(problems) > _MAX_PROBLEMS:
        lines.append("... and more.")
    raise InputError("\n".join(lines))


def _in_usual_case(annotation: Any, given: Any) -> Any:
    section = section_of(annotation)
    if section and isinstance(given, list):
        return [_in_usual_case(section, one) if isinstance(one, Mapping) else one for one in given]
    if section and isinstance(given, Mapping) and get_origin(annotation) is not dict:
        types = {name: field.annotation for name, field in section.model_fields.items()}
        keys = {key: lower if (lower := _lowered(key, given)) in types else key for key in given}
        return {keys[key]: _in_usual_case(types.get(keys[key]), given[key]) for key in given}
    if isinstance(given, str):
        words = [word for part in get_args(annotation) for word in (part, *get_args(part))]
        return given.strip().lower() if given.strip().lower() in words else given
    return given


def _lowered(key: Any, table: Mapping[str, Any]) -> Any:
    """In lower case, unless that would hide another key of the table."""
    if not isinstance(key, str) or key.islower():
        return key
    return key if key.lower() in table or _as_spelt_in(table, key.lower()) != key else key.lower()


def _as_spelt_in(table: Mapping[str, Any], key: Any) -> Any:
    if key in table or not isinstance(key, str) or len(table) > _MOST_KEYS:
        return key
    return next((known for known in table if str(known).lower() == key.lower()), key)


def _is_misspelt_extends(key: str) -> bool:
    # No model has this key, so `validate` could not suggest it.
    return bool(get_close_matches(key.casefold(), ["extends"], cutoff=0.8))


def _merge(base: Table, top: Table) -> Table:
    merged = dict(base)
    for spelt, value in top.items():
        key = _as_spelt_in(base, spelt)
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _parse_value(text: str) -> Any:
    try:
        table = tomllib.loads(f"value = {text}", parse_float=read_float)
    except (ValueError, RecursionError):
        return text
    return table["value"] if len(table) == 1 else text


def _plain(value: Any) -> Any:
    """A caller's value in the types that a TOML file gives."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value
