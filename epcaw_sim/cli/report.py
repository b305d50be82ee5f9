"""`epcaw report`"""

from pathlib import Path
from typing import Annotated

import typer

from epcaw_sim.cli.evaluate import show


def report(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The --out of an evaluation, a study or a suite.")
    ],
) -> None:
    """Rewrite the tables and the report from stored results, playing nothing."""
    from epcaw_sim.bench.running import suite_reporter
    from epcaw_sim.experiments.experiment import rebuild
    from epcaw_sim.studies.catalogue import reporter_of

    show(rebuild(folder, lambda m: suite_reporter(folder, m) if m.suite else reporter_of(m)))
