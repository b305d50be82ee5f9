"""A report: one HTML file that needs nothing else, and each figure as a PDF beside its data."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2

from epcaw_sim import __version__
from epcaw_sim.experiments.charts import Chart
from epcaw_sim.experiments.recipes import simulator_fingerprint
from epcaw_sim.experiments.running import Failure
from epcaw_sim.experiments.store import REPORT
from epcaw_sim.experiments.tables import TextTable, write_csv
from epcaw_sim.experiments.workers import Died, Workers
from epcaw_sim.files.writing import replacing


@dataclass(frozen=True)
class Chapter:
    title: str
    text: str
    items: Sequence[TextTable | Chart]


@dataclass(frozen=True)
class Report:
    title: str
    introduction: str = ""
    chapters: Sequence[Chapter] = ()
    printed: Sequence[TextTable | str] = ()  # what the command prints


def write_report(
    folder: Path, report: Report, command: str, failures: Sequence[Failure], workers: Workers
) -> None:
    items = [item for chapter in report.chapters for item in chapter.items]
    charts = [item for item in items if isinstance(item, Chart) and not item.empty]
    page = _template().render(
        report=report,
        pictures=_save_figures(folder / "figures", charts, workers),
        command=command,
        failures=failures,
        version=f"epcaw-sim {__version__}, simulator {simulator_fingerprint()[:8]}",
    )
    with replacing(folder / REPORT) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _save_figures(folder: Path, charts: Sequence[Chart], workers: Workers) -> dict[str, str]:
    """Returns each chart's SVG in base 64, by name. Drawing is slow, so the workers share it."""
    folder.mkdir(exist_ok=True)
    pictures, usual = {}, charts[0].names if charts else []
    for chart, drawn in workers.run(partial(_draw, usual=usual), charts):
        if isinstance(drawn, Died):
            raise RuntimeError(f"The worker that drew the figure {chart.name} died.")
        svg, pdf = drawn
        pictures[chart.name] = b64encode(svg).decode()
        write_csv(folder / f"{chart.name}.csv", chart.rows())
        with replacing(folder / f"{chart.name}.pdf") as draft:
            draft.write_bytes(pdf)
    return pictures


def _draw(chart: Chart, usual: list[str]) -> tuple[bytes, bytes]:
    from epcaw_sim.experiments.drawing import draw  # matplotlib takes half a second to import

    # A team keeps the look of its place in the first chart. Newcomers take the places left free.
    shown = chart.names
    newcomers = iter([name for name in shown if name not in usual])
    places = [name if name in shown else next(newcomers, name) for name in usual]
    return draw(chart, [*places, *newcomers])


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("epcaw_sim.experiments", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda item: isinstance(item, TextTable)
    return environment.get_template("report.html.jinja")
