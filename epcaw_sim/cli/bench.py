"""`epcaw bench`"""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from epcaw_sim.cli.evaluate import Cluster, Jobs, TimeLimit, carry_out, team_names
from epcaw_sim.cli.model_options import Budget, OnlyEstimate
from epcaw_sim.errors import InputError


def bench(
    name: Annotated[
        str | None, typer.Argument(metavar="[SUITE]", help="teams-v1 or agents-v1.")
    ] = None,
    teams: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Teams, or a method's runs as NAME=A+B. With none, the shipped scores are shown.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="By default, named after the suite and teams. A rerun resumes."
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Five seeds of each task, for a first look.")
    ] = False,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A key of the team, or of how it sees."),
    ] = None,
    verify: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Check a result against its logs.")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    time_limit: TimeLimit = None,
    budget: Budget = None,
    only_estimate: OnlyEstimate = False,
) -> None:
    """Score teams on a frozen suite, beside the shipped ones; or check such a result."""
    if verify is not None:
        if name or teams or out or quick or assignments or cluster:
            raise InputError("--verify takes the folder of a result, and no option but --jobs.")
        return _verify(verify, jobs)
    if name is None:
        raise InputError("Name a suite, teams-v1 or agents-v1, or give --verify DIR.")

    from epcaw_sim.bench.running import suite_estimate, suite_experiment
    from epcaw_sim.bench.suites import suite_named
    from epcaw_sim.experiments.experiment import conduct
    from epcaw_sim.experiments.notable import plain_name
    from epcaw_sim.files.settings import parse_assignments

    suite, keys = suite_named(name), parse_assignments(assignments or ())
    if teams is None:
        if out or keys or only_estimate:
            raise InputError("Say which teams are to play, with --teams.")
        return _show_shipped(name, quick)
    if only_estimate:
        return print(suite_estimate(suite, team_names(teams), quick, keys))
    folder = out or Path(plain_name(f"{name} {teams}") + "-quick" * quick)
    experiment = suite_experiment(suite, team_names(teams), quick, keys, folder)
    run = partial(conduct, experiment, folder, jobs, cluster, "all", True, time_limit, budget)
    carry_out(run, jobs, budget)


def _show_shipped(name: str, quick: bool) -> None:
    from epcaw_sim.bench.report import contents_table, suite_report
    from epcaw_sim.bench.scoring import Scoreboard
    from epcaw_sim.bench.suites import SUITES

    report = suite_report(Scoreboard(SUITES[name], quick, []), {})
    print(contents_table(SUITES[name], keys=False), *report.printed, sep="\n\n")


def _verify(folder: Path, jobs: int | None) -> None:
    from epcaw_sim.bench.verifying import verify_result

    checked = verify_result(folder, jobs)
    print(checked, file=sys.stderr if checked.problems else sys.stdout)
    if checked.problems:
        raise typer.Exit(1)
