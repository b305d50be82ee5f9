"""Draws a Chart with matplotlib. Only workers import this."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from epcaw_sim.experiments.charts import Chart, Panel, Series

# Okabe and Ito's colours, with Tol's wine and indigo in place of the yellow that is faint on
# white. Each series also has a marker of its own, so that colour is never the only cue.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#332288")
_MARKERS = "osD^vPX<>"
_REFERENCE_COLOURS = ("#000000", "#8A8A8A")
_FILLS = ("#0072B2", "#E69F00", "#882255", "#56B4E9", "#332288", "#009E73", "#BBBBBB", "#555555")
_SIDEWAYS = ("intervals", "groups", "stacks")
_DODGE = 2.5  # points
_WIDTH = 10  # inches, for three panels
_STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.hspace": 0.06,
    "figure.constrained_layout.wspace": 0.04,
    "grid.color": "#E4E4E4",
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "epcaw",
}
_LOCK = threading.Lock()  # styles are global, and a cluster's worker may have several threads


def draw(chart: Chart, teams: Sequence[str]) -> tuple[bytes, bytes]:
    """As SVG and as PDF. A team looks the same in every chart that is given the same `teams`."""
    with _styled():
        figure, svg, pdf = _figure(chart, teams), io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        figure.set_layout_engine("none")  # laying out takes as long as drawing
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return svg.getvalue(), pdf.getvalue()


def draw_as(chart: Chart, form: str) -> bytes:
    """In one of matplotlib's formats, such as png."""
    with _styled():
        _figure(chart, chart.names).savefig(picture := io.BytesIO(), format=form, dpi=150)
    return picture.getvalue()


@contextmanager
def _styled() -> Iterator[None]:
    with _LOCK, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _figure(chart: Chart, teams: Sequence[str]) -> Figure:
    count, sideways = len(chart.panels), chart.kind in _SIDEWAYS
    columns = 2 if count == 4 else min(3, count)
    rows = math.ceil(count / columns)
    words = [p.x for panel in chart.panels for s in panel.series for p in s.points]
    categories = [word for word in dict.fromkeys(words) if isinstance(word, str)]
    row = 0.42 if chart.kind == "groups" else 0.27  # inches
    height = 0.85 + row * len(categories) if sideways else 3.1
    size = (6.5 if count == 1 else _WIDTH, rows * height + 0.7)
    figure = Figure(figsize=size, layout="constrained")
    alike = len({panel.y_label for panel in chart.panels}) == 1
    grid = figure.subplots(
        rows, columns, sharex=sideways and alike, sharey=sideways or alike, squeeze=False
    ).ravel()
    legend: dict[str, Any] = {}
    for index, (axes, panel) in enumerate(zip(grid, chart.panels, strict=False)):
        axes.set_title(_wrapped(panel.title, 110 // columns))
        measure = panel.y_label or chart.y_label
        if sideways:
            legend |= _draw_sideways(axes, chart, panel, categories, teams)
            axes.set_xlabel(measure)
        else:
            legend |= _draw_upright(axes, chart, panel, categories, teams)
            axes.set_xlabel(panel.x_label or chart.x_label)
            axes.set_ylabel(measure if index % columns == 0 or not alike else "")
    if chart.kind == "stacks":
        room = 0.1 + 0.15 * columns if any(panel.ends for panel in chart.panels) else 0.05
        for axes in grid:
            axes.set_xmargin(room)
        grid[0].set_xlim(left=min(0, *(axes.dataLim.x0 for axes in grid[:count])))
    for unused in grid[count:]:
        unused.remove()
    if legend:
        names = [_wrapped(name, 45) for name in legend]
        fit = max(1, int(size[0] * 13 / (7 + max(min(45, len(name)) for name in legend))))
        lines = math.ceil(len(names) / fit)
        figure.set_figheight(size[1] + 0.2 * (lines - 1))
        figure.legend(
            legend.values(), names, loc="outside upper center", ncols=math.ceil(len(names) / lines)
        )
    if chart.footnote:
        note = _wrapped(chart.footnote, int(16 * size[0]))
        figure.supxlabel(note, fontsize=7.5, color="#555555")
    return figure


def _draw_sideways(
    axes: Axes, chart: Chart, panel: Panel, categories: list[str], teams: Sequence[str]
) -> dict[str, Any]:
    legend: dict[str, Any] = {}
    starts, ends = np.zeros(len(categories)), np.zeros(len(categories))
    for place, (series, fill) in enumerate(zip(panel.series, cycle(_FILLS))):
        at = np.array([categories.index(str(point.x)) for point in series.points], int)
        value, low, high = _values(series)
        if chart.kind == "stacks":
            value = np.nan_to_num(value)
            base = np.where(value < 0, starts[at], ends[at])
            legend[series.name] = axes.barh(
                at, value, 0.7, base, color=fill, edgecolor="white", linewidth=0.6
            )
            starts[at] += np.minimum(value, 0)
            ends[at] += np.maximum(value, 0)
        else:
            look: dict[str, Any] = _look(series, teams) | {"linestyle": "none"}
            errors = (value - low, high - value)
            if chart.kind == "groups":
                rows = at + 0.7 * ((place + 0.5) / len(panel.series) - 0.5)
                legend[series.name] = axes.errorbar(value, rows, xerr=errors, **look)
            else:
                axes.errorbar(value, at, xerr=errors, capsize=2, **look)
    for category, words in panel.ends.items():
        row = categories.index(category)
        axes.annotate(
            words, (ends[row], row), (4, 0), textcoords="offset points", va="center", size=8
        )
    if panel.zero:
        axes.axvline(0, color="#555555", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(categories)), [_wrapped(name, 40) for name in categories])
    axes.set_ylim(len(categories) - 0.4, -0.6)
    axes.tick_params(axis="x", labelbottom=True)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    return legend


def _draw_upright(
    axes: Axes, chart: Chart, panel: Panel, categories: list[str], teams: Sequence[str]
) -> dict[str, Any]:
    legend = {}
    drawn = [series for series in panel.series if not np.isnan(_values(series)[0]).all()]
    for place, series in enumerate(drawn):
        x = [categories.index(p.x) if isinstance(p.x, str) else p.x for p in series.points]
        (value, low, high), look = _values(series), _look(series, teams)
        colour, moved = look["color"], axes.transData
        if chart.kind == "scatter" or categories:
            look["linestyle"] = "none"
        if chart.kind == "lines":  # side by side, so that intervals at one x don't hide each other
            axes.update_datalim(np.c_[x * 3, np.r_[value, low, high]])
            shift = _DODGE * (3 if categories else 1) * (place - (len(drawn) - 1) / 2)
            moved = offset_copy(moved, axes.get_figure(root=True), x=shift, units="points")
        if chart.kind == "curves":
            axes.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0)
            look["markevery"] = max(1, len(x) // 7)
        else:
            axes.vlines(x, low, high, colour, linewidth=0.9, alpha=0.6, transform=moved)
        (legend[series.name],) = axes.plot(x, value, linewidth=1.3, transform=moved, **look)
        if chart.kind == "reliability":
            sizes = np.array([point.statements for point in series.points], float)
            area = 170 * sizes / sizes.sum()  # square points
            axes.scatter(x, value, area, colour, marker=look["marker"], linewidths=0, alpha=0.7)
    if chart.kind == "reliability":
        axes.plot([0, 1], [0, 1], color="#555555", linewidth=1, linestyle=":", zorder=0)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    elif categories:
        axes.set_xticks(range(len(categories)), [_wrapped(name, 14) for name in categories])
        axes.set_xlim(-0.5, len(categories) - 0.5)
    elif all(isinstance(point.x, int) for series in panel.series for point in series.points):
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    if panel.zero:
        axes.axhline(0, color="#555555", linewidth=0.8)
    axes.grid()
    return legend


def _values(series: Series) -> Any:
    """(3, points): values, lows and highs."""
    return np.reshape([point.y for point in series.points], (-1, 3)).T


def _look(series: Series, teams: Sequence[str]) -> dict[str, Any]:
    index = teams.index(series.name)
    colours = _REFERENCE_COLOURS if series.reference else _COLOURS
    look = {"color": colours[index % len(colours)], "marker": _MARKERS[index % len(_MARKERS)]}
    return look | {"linestyle": "--", "markerfacecolor": "white"} if series.reference else look


def _wrapped(text: str, width: int) -> str:
    """Control characters would make the SVG invalid."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(printable, width, max_lines=3, placeholder=" …", break_on_hyphens=False)
