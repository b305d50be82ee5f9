"""Fills in the marks of a page, and finds the figures that stand outside them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from docs.figures.catalogue import all_functions
from docs.figures.storage import all_stored
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.tables import TextTable

ROOT = Path(__file__).resolve().parents[2]

_MARK = re.compile(r"<!--=(?P<expression>(?:(?!-->)[^\n])+)-->(?:(?!<!--).)*<!--/-->", re.DOTALL)
_HALF_A_MARK = re.compile(r"<!--(?:=|/-->)")
_BY_HAND = re.compile(r"<!--by-hand: [^\n]+?-->.*?<!--/by-hand-->", re.DOTALL)
_CODE = re.compile(r"^ *```.*?^ *```|`(?:[^`\n]|\n(?!\n))+`", re.DOTALL | re.MULTILINE)
_LINE_OPENING = re.compile(r"(?:\s|>|[-*+] |\d+[.)] )*")  # of a quotation or a list's item
_NUMBER = r"[-+−]?\d(?:[\d,]*\d)?(?:\.\d+)?%?"
_MEASURED = re.compile(rf"{_NUMBER}(?:\s+[a-z]+)?\s+\[{_NUMBER},\s+{_NUMBER}\]|{_NUMBER} ?± ?\d")


class _Expressions(SandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """A row named `items` or `values` comes before the method of that name."""
        return self.getitem(obj, attribute)


_EXPRESSIONS = _Expressions(undefined=jinja2.StrictUndefined)


def all_pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def names_for_marks() -> dict[str, Any]:
    stored = all_stored()
    about = {name: each["about"] for name, each in stored.items()}
    return (
        all_functions() | {name: each["rows"] for name, each in stored.items()} | {"about": about}
    )


def rewritten(page: str, names: Mapping[str, Any]) -> str:
    """A mark inside code is an example, and is left alone."""
    prose = _blanked(_CODE, page)
    if half := _HALF_A_MARK.search(_blanked(_MARK, prose)):
        raise InputError(f"line {_line(page, half)}: a mark lacks its other half.")

    def filled(mark: re.Match[str]) -> str:
        try:
            return _filled(mark, names) if prose[mark.start()] == "<" else mark[0]
        except (jinja2.TemplateError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"line {_line(page, mark)}: {mark['expression']}: {error}") from error

    return _MARK.sub(filled, page)


def typed_figures(page: str) -> list[str]:
    """Those with an interval that are neither generated nor marked as recorded by hand."""
    rest = _blanked(_CODE, _blanked(_MARK, _blanked(_BY_HAND, page)))
    return [f"line {_line(page, found)}: {found[0]}" for found in _MEASURED.finditer(rest)]


def _filled(mark: re.Match[str], names: Mapping[str, Any]) -> str:
    page, expression = mark.string, mark["expression"]
    opening = f"<!--={expression}-->"
    before = page[page.rfind("\n", 0, mark.start()) + 1 : mark.start()]
    value = _EXPRESSIONS.compile_expression(expression, undefined_to_none=False)(names)
    text = _markdown(value) if isinstance(value, TextTable) else str(value)
    if not isinstance(value, TextTable | str | int):
        raise ValueError("this is not text. Write it with a function such as num or pct.")
    if not before and mark[0].startswith(opening + "\n"):
        return f"{opening}\n\n{text}\n\n<!--/-->"
    if _LINE_OPENING.fullmatch(before):
        raise ValueError(
            "Markdown takes a line that begins with a mark for HTML. Put a word first."
        )
    if "\n" in text:
        raise ValueError("a block's opening comment needs a line to itself.")
    if before.lstrip().startswith("|") and "|" in expression:
        raise ValueError("a | would end the table's cell.")
    return f"{opening}{text}<!--/-->"


def _markdown(table: TextTable) -> str:
    """Without padding, so that a figure that changes alters only its own line."""
    rule = ["---" if at < table.text_columns else "--:" for at in range(len(table.header))]
    header, *rows = (f"| {' | '.join(row)} |" for row in (table.header, *table.rows))
    lines = "\n".join([header, f"|{'|'.join(rule)}|", *rows])
    return "\n\n".join(filter(None, [table.title, lines, table.note]))


def _blanked(pattern: re.Pattern[str], page: str) -> str:
    """Of the same length, so that places in it are places in the page."""
    return pattern.sub(lambda found: "#" * len(found[0]), page)


def _line(page: str, found: re.Match[str]) -> int:
    return page.count("\n", 0, found.start()) + 1
