"""How every benchmark gives its results: tables of named rows, printed or saved as JSON."""

import argparse
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import stats

from epcaw_sim.experiments.statistics import Estimate

Figure = Estimate | float
Table = Mapping[str, Mapping[str, Figure]]  # by row, and then by column
Tables = Iterable[tuple[str, Table]]  # each with its name


def mean_of(values: Sequence[float] | np.ndarray) -> Estimate:
    """With its 95% interval, by Student's t."""
    mean, margin = np.mean(values), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return Estimate(mean, mean - margin, mean + margin)


def figure(found: Figure, unit: str = "") -> str:
    """Three significant digits, or all of a whole number's; then any range."""
    if isinstance(found, Estimate):
        return f"{figure(found.value, unit)} ({figure(found.low)} to {figure(found.high)})"
    whole = isinstance(found, int) or abs(found) >= 99.95
    return (f"{found:,.0f}" if whole else f"{found:#.3g}") + unit


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the tables too, unrounded")
    return parser


def report(tables: Tables, file: Path | None) -> None:
    """Each table is printed in Markdown as soon as it has been measured."""
    saved = {}
    for name, table in tables:
        columns = list(dict.fromkeys(column for row in table.values() for column in row))
        lines = [[name, *columns], ["---"] * (1 + len(columns))]
        for label, row in table.items():
            lines.append([label, *(figure(row[each]) if each in row else "" for each in columns)])
        print(*(f"| {' | '.join(line)} |\n" for line in lines), sep="", flush=True)
        saved[name] = {label: _plain(row) for label, row in table.items()}
    if file:
        file.write_text(json.dumps(saved), encoding="utf-8")


def _plain(row: Mapping[str, Figure]) -> dict[str, object]:
    return {
        key: each._asdict() if isinstance(each, Estimate) else each for key, each in row.items()
    }
