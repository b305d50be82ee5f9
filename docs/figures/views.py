"""Makes a page's table from the stored rows of a study, whose cells are text already."""

from collections.abc import Iterable, Iterator, Mapping

from docs.figures.source import Rows
from epcaw_sim.experiments.tables import TextTable

Row = Mapping[str, str]


def view(rows: Iterable[Row], columns: Mapping[str, str], text_columns: int = 1) -> TextTable:
    """`columns` gives the name of each column that is shown, and its heading on the page."""
    cells = [[row[name] for name in columns] for row in rows]
    return TextTable("", list(columns.values()), cells, text_columns=text_columns)


def labelled(table: Rows, labels: Mapping[str, str]) -> list[Row]:
    """The rows that have a label, in that order, with the label in the column `label`."""
    return [{**table[name], "label": label} for name, label in labels.items()]


def every_row(table: Rows) -> Iterator[Row]:
    """Of a table whose rows are named by one column or by several."""
    for entry in table.values():
        if any(isinstance(each, str) for each in entry.values()):
            yield entry
        else:
            yield from every_row(entry)
