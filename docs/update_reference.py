"""Rewrite what the manual takes from the code: `python -m docs.update_reference`.

That is the table of scenario keys, the tables of summary fields, and the signatures in api.md.
The words around a signature are written by hand, and a new public name needs some.
"""

import inspect
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from pettingzoo import ParallelEnv

import epcaw_sim
from epcaw_sim.core.radio import Radio
from epcaw_sim.core.supervisor import Supervisor
from epcaw_sim.episodes.game import Game
from epcaw_sim.episodes.replay import Replay
from epcaw_sim.experiments.experiment import Evaluation
from epcaw_sim.rl.parallel import WarehouseEnv
from epcaw_sim.scenario.schema import Settings
from epcaw_sim.teams.loop import PlannerTeam
from epcaw_sim.tracking.fields import FIELDS, names_in

START = "<!-- keys -->"
END = "<!-- end of keys -->"
SCHEMA = Settings.model_json_schema()

Schema = dict[str, Any]

_TYPES = {"integer": "integer", "number": "number", "string": "text", "boolean": "true or false"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}

# The classes whose members api.md lists, each by the heading of its section.
_PUBLIC = ("Team", "Briefing", "Views", "Planner", "Part", "Turn", "GameEnv")
_CLASSES: dict[str, type] = {
    "Environment": WarehouseEnv,
    "Planning team": PlannerTeam,
    **{kind.__name__: kind for kind in (Replay, Evaluation, Radio, Supervisor, Game)},
    **{name: getattr(epcaw_sim, name) for name in _PUBLIC},
}
# PettingZoo and `Team` document these, except `findings`, which is for the shipped studies.
_UNLISTED = {WarehouseEnv: dir(ParallelEnv), PlannerTeam: ["reset", "decide", "findings"]}
_CALL = re.compile(r"`([\w.]+)\([^`]*\)`")


def with_current_keys(page: str) -> str:
    header = ["| Key | Default | Values | Meaning |", "|---|---|---|---|"]
    table = "\n".join([*header, *_rows(SCHEMA, "")])
    return f"{page[: page.index(START)]}{START}\n\n{table}\n\n{page[page.index(END) :]}"


def with_current_fields(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        rows = "".join(f"| `{name}` | {FIELDS[name].meaning} |\n" for name in names_in(found[2]))
        return f"{found[1]}\n| Field | Meaning |\n|---|---|\n{rows}"

    return re.sub(r"(<!-- fields: (.+) -->\n)(?:\n(?:\|.*\n)+)?", table, page)


def with_current_signatures(page: str) -> str:
    """Each `name(...)` is a method of its section's class, or else a name in `epcaw_sim`."""

    def signed(heading: str, text: str) -> str:
        def call(found: re.Match[str]) -> str:
            owner = _CLASSES.get(heading)
            path = found[1].split(".")
            code = reduce(getattr, path, owner if owner and hasattr(owner, path[0]) else epcaw_sim)
            return f"`{found[1]}{_signature(code)}`"

        return _CALL.sub(call, text)

    return "".join(signed(heading, text) for heading, text in _sections(page))


def missing_names(page: str) -> list[str]:
    """The public names, and the members of the listed classes, that api.md leaves out."""
    public = [name for name in epcaw_sim.__all__ if name != "calibration"]
    public += [f"calibration.{name}" for name in epcaw_sim.calibration.__all__]
    for thing in (getattr(epcaw_sim, name) for name in epcaw_sim.__all__):
        if inspect.isclass(thing) and issubclass(thing, Enum):
            public += thing.__members__
    missing = [name for name in public if not _is_named(name, page)]
    sections = dict(_sections(page))
    for heading, kind in _CLASSES.items():
        text = sections.get(heading, "")
        missing += [f"{heading}.{name}" for name in _members(kind) if not _is_named(name, text)]
    return missing


def _sections(page: str) -> Iterator[tuple[str, str]]:
    """Each heading, with the text from there to the next."""
    for text in re.split(r"^(?=#+ )", page, flags=re.MULTILINE):
        yield text.partition("\n")[0].lstrip("# "), text


def _is_named(name: str, text: str) -> bool:
    return f"`{name}`" in text or f"`{name}(" in text


def _members(kind: type) -> list[str]:
    """Its own fields, properties and methods."""
    names = [each.name for each in fields(kind)] if is_dataclass(kind) else []
    for name, member in vars(kind).items():
        if inspect.isfunction(member) or isinstance(member, property | cached_property):
            names.append(name)
    return [name for name in names if name[0] != "_" and name not in _UNLISTED.get(kind, ())]


def _signature(code: Callable[..., Any]) -> str:
    """With the defaults, and without the types."""
    factories = {
        each.name: each.default_factory()
        for each in (fields(code) if is_dataclass(code) else ())
        if each.default_factory is not MISSING
    }
    bare = [
        each.replace(annotation=each.empty, default=factories.get(name, each.default))
        for name, each in inspect.signature(code).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(bare)).replace("'", '"')


def _rows(section: Schema, prefix: str) -> Iterator[str]:
    for name, field in section["properties"].items():
        if "$ref" in field:
            yield from _rows(_definition(field), f"{prefix}{name}.")
            continue
        default = "required" if name in section.get("required", []) else _default(field)
        yield f"| `{prefix}{name}` | {default} | {_values(field)} | {field['description']} |"
        if "$ref" in field.get("items", {}):
            yield from _rows(_definition(field["items"]), f"{prefix}{name}[].")


def _definition(field: Schema) -> Schema:
    return SCHEMA["$defs"][field["$ref"].rpartition("/")[2]]


def _default(field: Schema) -> str:
    return "unset" if field.get("default") is None else f"`{json.dumps(field['default'])}`"


def _values(field: Schema) -> str:
    if "anyOf" in field:
        return ", or ".join(_values(one) for one in field["anyOf"] if one.get("type") != "null")
    if "const" in field or "enum" in field:
        choices = field.get("enum") or [field["const"]]
        return " or ".join(f"`{json.dumps(choice)}`" for choice in choices)
    if "$ref" in field:
        return "table"
    if field.get("format") == "date":
        return "date"
    if "prefixItems" in field:
        return "pair"
    if field["type"] == "array":
        length = f" of {field['minItems']} to {field['maxItems']}" if "maxItems" in field else ""
        return f"list{length}: {_values(field['items'])}"
    if field["type"] == "object":
        return f"table: {_values(field['additionalProperties'])}"
    if "minimum" in field and "maximum" in field:
        return f"{_TYPES[field['type']]} {field['minimum']:,.15g}–{field['maximum']:,.15g}"
    bounds = [f"{sign} {field[key]:,.15g}" for key, sign in _BOUNDS.items() if key in field]
    return f"{_TYPES[field['type']]} {', '.join(bounds)}".strip()


UPDATES = {
    "scenarios.md": with_current_keys,
    "metrics.md": with_current_fields,
    "api.md": with_current_signatures,
}

if __name__ == "__main__":
    for name, update in UPDATES.items():
        path = Path(__file__).with_name(name)
        path.write_text(update(path.read_text("utf-8")), "utf-8")
