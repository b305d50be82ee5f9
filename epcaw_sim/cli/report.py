"""`epcaw report`"""

from pathlib import Path
from typing import Annotated

import typer

from epcaw_sim.cli.evaluate import show


def report(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The --out of an evaluation or a study.")
    ],
) -> None:
    """Rewrite the tables and the report from stored results, playing nothing."""
    from epcaw_sim.experiments.experiment import rebuild
    from epcaw_sim.studies.catalogue import reporter_of

    show(rebuild(folder, reporter_of))
