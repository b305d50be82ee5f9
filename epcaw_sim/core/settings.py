"""TOML settings: finding and reading files, `extends`, overrides and validation."""

import reprlib
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any, TypeVar, get_args

import numpy as np
from pydantic import BaseModel, ValidationError

from epcaw_sim.core.errors import InputError, did_you_mean
from epcaw_sim.core.files import MEGABYTE, is_file, read_text

Table = dict[str, Any]
Location = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

MAX_TOML_BYTES = MEGABYTE
MAX_EXTENDS = 32
_MAX_PROBLEMS = 5


def find_toml(name: str, shipped_folder: Path, base: Path) -> Path:
    """The shipped file of this name, or else the file at this path from `base`."""
    known = {path.stem: path for path in sorted(shipped_folder.glob("*.toml"))}
    if name in known:
        return known[name]
    if is_file(base / name):
        return base / name
    hint = did_you_mean(name, known) or f" The shipped names are: {', '.join(known)}."
    raise InputError(f"{name!r} is neither a file nor a shipped name.{hint}")


def read_toml(path: str | Path) -> Table:
    text = read_text(path, MAX_TOML_BYTES)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path}: the values are nested too deeply.") from None
    except ValueError as error:
        hint = " Write paths with forward slashes." if "\\" in text else ""
        raise InputError(f"{path}: this is not valid TOML. {error}.{hint}") from None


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
        for section in sections:
            inner = table.get(section, {})
            if not isinstance(inner, dict):
                raise InputError(f"{key!r} can't be set, because {section!r} is not a table.")
            table[section] = dict(inner)
            table = table[section]
        is_collection_text = isinstance(given, str) and given.startswith(("[", "{"))
        value = _parse_value(given) if is_collection_text else _plain(given)
        table.update({last: {}} if value == {} else _merge(table, {last: value}))
    return result


def validate(model_class: type[Model], data: Mapping[str, Any], where: str) -> Model:
    """The model of `data`, or one InputError that starts with `where` and names each bad key."""
    try:
        model = model_class.model_validate(data)
    except ValidationError as error:
        problems = _problems(model_class, data, error)
    else:
        problems = [
            f"{_dotted(location)!r} should be a number, not true or false."
            for location in _booleans_read_as_numbers(data, model.model_dump(), ())
        ]
        if not problems:
            return model
    lines = [f"{where}: {problem}" for problem in problems[:_MAX_PROBLEMS]]
    if len(problems) > _MAX_PROBLEMS:
        lines.append(f"... and {len(problems) - _MAX_PROBLEMS} more.")
    raise InputError("\n".join(lines))


def _section_of(annotation: Any) -> type[BaseModel] | None:
    """The model that a field holds, by itself or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_of, get_args(annotation))), None)


def _is_misspelt_extends(key: str) -> bool:
    # No model has this key, so `validate` could not suggest it.
    return bool(get_close_matches(key.casefold(), ["extends"], cutoff=0.8))


def _merge(base: Table, top: Table) -> Table:
    merged = dict(base)
    for key, value in top.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _parse_value(text: str) -> Any:
    try:
        table = tomllib.loads(f"value = {text}")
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


def _problems(model_class: type[BaseModel], data: Any, error: ValidationError) -> list[str]:
    by_location: dict[Location, str] = {}
    # A union fails once for each of its types. The type that came closest says the most.
    for detail in sorted(error.errors(), key=lambda detail: detail["type"].endswith("_type")):
        location = _locate(data, detail["loc"])
        given = detail["input"]
        if detail["type"] == "extra_forbidden":
            problem = _unknown_key(model_class, location, given)
        elif detail["type"] == "missing":
            location = (*location, detail["loc"][-1])
            problem = f"{_dotted(location)!r} is required."
        elif detail["type"] in ("model_type", "dict_type"):
            problem = f"{_dotted(location)!r} should be a table of keys, not {reprlib.repr(given)}."
        else:
            reason = detail["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
            subject = f"{_dotted(location)!r} is {reprlib.repr(given)}: " if location else ""
            problem = f"{subject}{reason}."
        by_location.setdefault(location, problem)
    enclosing = {location[:-1] for location in by_location if location}
    return [problem for location, problem in by_location.items() if location not in enclosing]


def _locate(data: Any, parts: Location) -> Location:
    """The parts of pydantic's location that are in the data; the rest name a union's types."""
    found = []
    for part in parts:
        in_table = isinstance(data, Mapping) and part in data
        in_list = isinstance(data, list | tuple) and part in range(len(data))
        if in_table or in_list:
            found.append(part)
            data = data[part]
    return tuple(found)


def _unknown_key(model_class: type[BaseModel], location: Location, given: Any) -> str:
    *sections, name = location
    section = model_class
    for part in sections:
        if isinstance(part, str) and part in section.model_fields:
            section = _section_of(section.model_fields[part].annotation) or section
    siblings = list(section.model_fields)
    # In `robot.count` the unknown part is `robot`, but the user thinks of the whole key.
    rest = tuple(given)[:1] if isinstance(given, dict) else ()
    key = _dotted((*location, *rest))
    choices = [known for known in _keys(model_class) if known.endswith(f".{name}")]
    if did_you_mean(str(name), siblings):
        choices = [_dotted((*sections, inner)) for inner in (_keys(section) if rest else siblings)]
    if not choices:
        return f"{key!r} is not a key. The keys here are: {', '.join(siblings)}."
    hint = did_you_mean(key, choices) or f" Did you mean {choices[0]!r}?"
    return f"{key!r} is not a key.{hint}"


def _keys(model_class: type[BaseModel]) -> Iterator[str]:
    for name, field in model_class.model_fields.items():
        if section := _section_of(field.annotation):
            yield from (f"{name}.{key}" for key in _keys(section))
        else:
            yield name


def _booleans_read_as_numbers(given: Any, read: Any, location: Location) -> Iterator[Location]:
    if isinstance(given, bool) and not isinstance(read, bool):
        yield location
    elif isinstance(given, Mapping) and isinstance(read, dict):
        for key in filter(read.__contains__, given):
            yield from _booleans_read_as_numbers(given[key], read[key], (*location, key))
    elif isinstance(given, list | tuple) and isinstance(read, list | tuple):
        for index, (one, other) in enumerate(zip(given, read, strict=False)):
            yield from _booleans_read_as_numbers(one, other, (*location, index))


def _dotted(location: Location) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")
