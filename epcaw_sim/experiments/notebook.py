"""An evaluation as a notebook shows it."""

from collections.abc import Sequence
from pathlib import Path

from epcaw_sim.experiments.report import template
from epcaw_sim.experiments.store import Failure
from epcaw_sim.experiments.tables import TextTable


def evaluation_html(
    printed: Sequence[TextTable | str], failures: Sequence[Failure], report: Path | None
) -> str:
    """What the command prints. It takes the notebook's fonts and colours."""
    return template("notebook.html.jinja").render(printed=printed, failures=failures, report=report)
