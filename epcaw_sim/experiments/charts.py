"""Figures as plain data. The same numbers are drawn and saved as CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from epcaw_sim.experiments.statistics import Estimate

ChartKind = Literal["intervals", "groups", "stacks", "lines", "curves", "reliability", "scatter"]


class Point(NamedTuple):
    x: float | str  # a word is a category
    y: Estimate
    statements: int | None = None  # how many are behind it


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    reference: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    series: Sequence[Series]
    y_label: str = ""  # if the panels measure different things
    zero: bool = False  # draw the line of no difference
    x_label: str = ""  # in place of the chart's
    ends: Mapping[str, str] = field(default_factory=dict)  # by category, words after its stack


@dataclass(frozen=True)
class Chart:
    """`intervals`, `groups` and `stacks` lie on their side: x is a category, down the page.

    In `groups`, every series has an interval for each category.
    """

    name: str  # of its files
    title: str
    caption: str
    kind: ChartKind
    x_label: str
    y_label: str
    panels: Sequence[Panel]
    footnote: str = ""  # is drawn in the figure, so that the PDF carries it too

    @property
    def empty(self) -> bool:
        return all(math.isnan(row["value"]) for row in self.rows())

    @property
    def names(self) -> list[str]:
        """Of the series, with references last."""
        series = [series for panel in self.panels for series in panel.series]
        return list(dict.fromkeys(s.name for s in sorted(series, key=lambda s: s.reference)))

    def rows(self) -> Iterator[dict[str, Any]]:
        for panel in self.panels:
            for series in panel.series:
                for point in series.points:
                    where = {"panel": panel.title, "series": series.name}
                    axes = {
                        "x_label": panel.x_label or self.x_label,
                        "y_label": panel.y_label or self.y_label,
                    }
                    yield (
                        where
                        | axes
                        | {"x": point.x, **point.y._asdict(), "statements": point.statements}
                    )
