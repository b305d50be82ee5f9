"""`epcaw study`"""

from pathlib import Path
from typing import Annotated

import typer

from epcaw_sim.cli.evaluate import Cluster, Jobs, Out, TimeLimit, carry_out

# Read from the folders' names, because importing the studies would slow every command's start.
_FILES = sorted((Path(__file__).parents[1] / "studies").glob("*/__init__.py"))
_NAMES = ", ".join(file.parent.name for file in _FILES)


def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {_NAMES}.")],
    out: Out,
    quick: Annotated[
        bool, typer.Option("--quick", help="A few short episodes, in under a minute.")
    ] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    time_limit: TimeLimit = None,
) -> None:
    """Run a shipped study, and write its report."""
    from epcaw_sim.studies.catalogue import run_study

    carry_out(lambda: run_study(name, out, quick, jobs, cluster, time_limit), jobs)
