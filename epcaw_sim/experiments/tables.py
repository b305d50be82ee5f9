"""Tables and transcripts for people to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1  # the rest are numbers, and are set to the right

    def __str__(self) -> str:
        """Markdown that also reads well in a terminal. No figure is ever wrapped or cut."""
        lines = [[_printable(text) for text in row] for row in (self.header, *self.rows)]
        widths = [max(3, *map(cell_len, column)) for column in zip(*lines, strict=True)]
        left = [index < self.text_columns for index in range(len(widths))]
        rule = [
            ("-" if flush else ":").rjust(w, "-") for w, flush in zip(widths, left, strict=True)
        ]
        lines.insert(1, rule)
        body = ["| " + " | ".join(map(_padded, line, widths, left)) + " |" for line in lines]
        return "\n\n".join(
            filter(None, [_printable(self.title), "\n".join(body), _printable(self.note)])
        )


class ShownCall(NamedTuple):
    """One call to a model."""

    heading: str
    verdict: str
    prompt: str
    reasoning: str
    reply: str


@dataclass(frozen=True)
class Transcript:
    title: str
    note: str
    exchanges: Sequence[ShownCall]


def _padded(text: str, width: int, left: bool) -> str:
    padding = " " * (width - cell_len(text))
    return text + padding if left else padding + text


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).replace("|", "\\|")
