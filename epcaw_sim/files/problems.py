"""Saying what is wrong with a settings file, in the words of the person who wrote it."""

import re
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from epcaw_sim.errors import did_you_mean

Location = tuple[str | int, ...]

_MOST_DETAILS = 100  # a hostile file has a million, and each takes a search for the nearest key

# What people write that TOML forbids: a pattern for the line, and the advice.
_SLIPS = (
    (r"[“”„‘’]", 'Use straight quotes: ".'),
    (r"\\", "Write paths with forward slashes."),
    (r"=\s*[-+]?[0-9.]+[,'’\s][0-9]", "Write numbers like 0.5 and 10000, with no comma or space."),
    (r"(?i)=\s*(true|false|yes|no)\b", "Write true or false, in lower case."),
    (r"^\s*(;|//)|;\s*$", "A comment starts with #, and a line has no semicolon."),
    (r"[^\S \t]", "This line has a special space. Type it again."),
    (r"^```", "Remove the ``` lines."),
    (r"^\s*[\w.]+\s*:", "Write `key = value`."),
    (r"=\s*[^\W\d]", "Put text in quotes."),
)


class Grouped(float):
    """A number written like 10.000, which may mean ten or ten thousand."""


def read_float(text: str) -> float:
    return Grouped(text) if re.fullmatch(r"[1-9][0-9]{0,2}\.000", text) else float(text)


def syntax_advice(text: str, error: ValueError) -> str:
    """A sentence on the line that `error` blames, with a leading space; or nothing."""
    blamed, lines = re.search(r"at line ([0-9]+)", str(error)), text.rstrip().split("\n")
    line = lines[min(int(blamed[1]), len(lines)) - 1 if blamed else -1][:500]
    return next((f" {advice}" for slip, advice in _SLIPS if re.search(slip, line)), "")


def section_of(annotation: Any) -> type[BaseModel] | None:
    """The model that a field holds, by itself or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_of, get_args(annotation))), None)


def problems_of(model_class: type[BaseModel], data: Any, error: ValidationError) -> list[str]:
    by_location: dict[Location, str] = {}
    # A union fails once for each of its types. The type that came closest says the most.
    details = error.errors(include_url=False)[:_MOST_DETAILS]
    for detail in sorted(details, key=lambda detail: detail["type"].endswith("_type")):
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
            section = section_of(section.model_fields[part].annotation) or section
    siblings = list(section.model_fields)
    # In `robot.count` the unknown part is `robot`, but the user thinks of the whole key.
    rest = tuple(given)[:1] if isinstance(given, dict) else ()
    key = _dotted((*location, *rest))
    choices = [known for known in keys_of(model_class) if known.endswith(f".{name}")]
    if did_you_mean(str(name), siblings):
        choices = [
            _dotted((*sections, inner)) for inner in (keys_of(section) if rest else siblings)
        ]
    if not choices:
        return f"{key!r} is not a key. The keys here are: {', '.join(siblings)}."
    hint = did_you_mean(key, choices) or f" Did you mean {choices[0]!r}?"
    return f"{key!r} is not a key.{hint}"


def keys_of(model_class: type[BaseModel]) -> Iterator[str]:
    for name, field in model_class.model_fields.items():
        if section := section_of(field.annotation):
            yield from (f"{name}.{key}" for key in keys_of(section))
        else:
            yield name


def misread(given: Any, read: Any, location: Location = ()) -> Iterator[str]:
    """Values that pydantic took for numbers that their writer may not have meant."""
    if isinstance(given, bool) and not isinstance(read, bool):
        yield f"{_dotted(location)!r} should be a number, not true or false."
    elif isinstance(given, Grouped) and isinstance(read, int):
        yield f"{_dotted(location)!r} is {read}.000. Write {read} or {read}000."
    elif isinstance(given, Mapping) and isinstance(read, dict):
        for key in filter(read.__contains__, given):
            yield from misread(given[key], read[key], (*location, key))
    elif isinstance(given, list | tuple) and isinstance(read, list | tuple):
        for index, (one, other) in enumerate(zip(given, read, strict=False)):
            yield from misread(one, other, (*location, index))


def _dotted(location: Location) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")
