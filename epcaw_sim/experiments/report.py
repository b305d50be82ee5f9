"""A report: one HTML file that needs nothing else, and each figure as a PDF beside its data."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from epcaw_sim import __version__
from epcaw_sim.experiments.charts import Chart
from epcaw_sim.experiments.manifest import Manifest
from epcaw_sim.experiments.saving import save, write_csv
from epcaw_sim.experiments.store import REPORT, Failure
from epcaw_sim.experiments.tables import TextTable, Transcript
from epcaw_sim.experiments.workers import Died, Workers
from epcaw_sim.files.formats import Format
from epcaw_sim.files.writing import writing

# `epcaw report` doesn't know an experiment's inputs, and a stock list is a CSV file too.
_POINTS = Format("a figure's points", lambda path: b"y_label" in path.read_bytes()[:100])


@dataclass(frozen=True)
class LinkTable:
    header: Sequence[str]
    links: Sequence[Sequence[tuple[str, str]]]  # by row: each cell's words, and any address


@dataclass(frozen=True)
class Chapter:
    title: str
    text: str
    items: Sequence[TextTable | Chart | LinkTable | Transcript]


@dataclass(frozen=True)
class Report:
    title: str
    introduction: str = ""
    chapters: Sequence[Chapter] = ()
    printed: Sequence[TextTable | str] = ()  # what the command prints
    files: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)  # CSV, by name


def tables_of(chapters: Sequence[Chapter]) -> list[TextTable]:
    return [item for chapter in chapters for item in chapter.items if isinstance(item, TextTable)]


def write_report(
    folder: Path, report: Report, manifest: Manifest, failures: Sequence[Failure], workers: Workers
) -> None:
    for name, rows in report.files.items():
        write_csv(folder / name, rows)
    items = [item for chapter in report.chapters for item in chapter.items]
    charts = [item for item in items if isinstance(item, Chart) and not item.empty]
    page = template("report.html.jinja").render(
        report=report,
        pictures=_save_figures(folder / "figures", charts, workers),
        manifest=manifest,
        failures=failures,
        version=__version__,
    )
    save(folder / REPORT, page.encode(errors="replace"))


def _save_figures(folder: Path, charts: Sequence[Chart], workers: Workers) -> dict[str, str]:
    """Returns each chart's SVG in base 64, by name. Drawing is slow, so the workers share it."""
    with writing(folder):
        folder.mkdir(exist_ok=True)
    by_team = (chart.names for chart in charts if chart.kind != "groups")
    pictures, usual = {}, next(by_team, list[str]())
    for chart, drawn in workers.run(partial(_draw, usual=usual), charts):
        if isinstance(drawn, Died):
            raise RuntimeError(f"The worker that drew the figure {chart.name} died.")
        svg, pdf = drawn
        pictures[chart.name] = b64encode(svg).decode()
        write_csv(folder / f"{chart.name}.csv", chart.rows(), _POINTS)
        save(folder / f"{chart.name}.pdf", pdf)
    return pictures


def _draw(chart: Chart, usual: list[str]) -> tuple[bytes, bytes]:
    from epcaw_sim.experiments.drawing import draw  # matplotlib takes half a second to import

    # A team keeps the look of its place in the first chart. Newcomers take the places left free.
    shown = chart.names
    newcomers = iter([name for name in shown if name not in usual])
    places = [name if name in shown else next(newcomers, name) for name in usual]
    return draw(chart, [*places, *newcomers])


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("epcaw_sim.experiments", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda item: isinstance(item, TextTable)
    return environment.get_template(name)
