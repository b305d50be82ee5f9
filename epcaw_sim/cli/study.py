"""`epcaw study`"""

from typing import Annotated

import typer

from epcaw_sim.cli.evaluate import Cluster, Jobs, Out, carry_out


def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help="paper: test EPC-AW's claims.")],
    out: Out,
    quick: Annotated[
        bool, typer.Option("--quick", help="A few short episodes, in under a minute.")
    ] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Run a shipped study, and write its report."""
    from epcaw_sim.experiments.studies import run_study

    carry_out(lambda: run_study(name, out, quick, jobs, cluster))
