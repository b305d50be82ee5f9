"""Rewrite the tables of scenario keys and summary fields: `python -m docs.update_keys`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from epcaw_sim.scenario.schema import Settings
from epcaw_sim.tracking.fields import FIELDS, names_in

PAGE = Path(__file__).with_name("scenarios.md")
METRICS = Path(__file__).with_name("metrics.md")
START = "<!-- keys: written by update_keys.py -->"
END = "<!-- end of keys -->"
SCHEMA = Settings.model_json_schema()

Schema = dict[str, Any]

_TYPES = {"integer": "integer", "number": "number", "string": "text", "boolean": "true or false"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def with_current_keys(page: str) -> str:
    header = ["| Key | Default | Values | Meaning |", "|---|---|---|---|"]
    table = "\n".join([*header, *_rows(SCHEMA, "")])
    return f"{page[: page.index(START)]}{START}\n\n{table}\n\n{page[page.index(END) :]}"


def with_current_fields(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        rows = "".join(f"| `{name}` | {FIELDS[name].meaning} |\n" for name in names_in(found[2]))
        return f"{found[1]}\n| Field | Meaning |\n|---|---|\n{rows}"

    return re.sub(r"(<!-- fields: (.+) -->\n)(?:\n(?:\|.*\n)+)?", table, page)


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
    bounds = [f"{sign} {field[key]:,.15g}" for key, sign in _BOUNDS.items() if key in field]
    return f"{_TYPES[field['type']]} {', '.join(bounds)}".strip()


if __name__ == "__main__":
    PAGE.write_text(with_current_keys(PAGE.read_text("utf-8")), "utf-8")
    METRICS.write_text(with_current_fields(METRICS.read_text("utf-8")), "utf-8")
