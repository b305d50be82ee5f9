"""`epcaw eval`"""

import signal
import sys
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epcaw_sim.cli.model_options import Budget, OnlyEstimate
from epcaw_sim.cli.options import Assignments
from epcaw_sim.errors import InputError

if TYPE_CHECKING:
    from epcaw_sim.experiments.experiment import Evaluation


class KeptLogs(StrEnum):
    none = "none"
    worst = "worst"
    all = "all"


Out = Annotated[
    Path,
    typer.Option(
        "--out", metavar="DIR", help="The folder for results. A rerun resumes or extends."
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", help="Processes. By default, one for each core."),
]
Cluster = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run on.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option("--time-limit", metavar="SECONDS", help="An episode that takes longer fails."),
]


def evaluate(
    teams: Annotated[
        str,
        typer.Option(
            metavar="A,B",
            help="Teams or policies, or a method's runs as NAME=A+B. Gains are over the first.",
        ),
    ],
    episodes: Annotated[int, typer.Option(metavar="N", help="For each team in each setting.")],
    out: Out,
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SCENARIO]...", help="Names or files. By default, logistics."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="FIRST", help="The first episode's seed.")] = 1000,
    assignments: Assignments = None,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="KEY=V1,V2", help="Try each value of a key.")
    ] = None,
    sequence: Annotated[
        int,
        typer.Option(metavar="N", help="Episodes that a team plays in a row, and may learn from."),
    ] = 1,
    logs: Annotated[KeptLogs, typer.Option(help="Which episodes' logs to keep.")] = KeptLogs.none,
    jobs: Jobs = None,
    cluster: Cluster = None,
    time_limit: TimeLimit = None,
    budget: Budget = None,
    only_estimate: OnlyEstimate = False,
) -> None:
    """Compare teams on the same seeds, and write a report."""
    import epcaw_sim
    from epcaw_sim.files.settings import parse_assignments

    names = team_names(teams)
    overrides, varied = parse_assignments(assignments or ()), _parse_varied(vary or [])
    if only_estimate:
        from epcaw_sim.experiments.design import Design
        from epcaw_sim.experiments.experiment import estimate_in_words

        places = scenarios or ["logistics"]
        design = Design(places, names, episodes, seed, overrides, varied, sequence)
        print(estimate_in_words([design]))
        return
    run = partial(
        epcaw_sim.evaluate,
        scenarios or "logistics",
        teams=names,
        episodes=episodes,
        out=out,
        seed=seed,
        overrides=overrides,
        vary=varied,
        sequence=sequence,
        logs=logs.value,
        jobs=jobs,
        cluster=cluster,
        time_limit=time_limit,
        budget=budget,
    )
    carry_out(run, jobs, budget)


def team_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def carry_out(run: "Callable[[], Evaluation]", jobs: int | None, budget: int | None = None) -> None:
    # SIGTERM must stop the workers, as Ctrl-C does. With one job it should end this process at
    # once, since a team that hangs here in compiled code would never let a handler run.
    usual = signal.getsignal(signal.SIGTERM)
    signal.signal(signal.SIGTERM, usual if jobs == 1 else signal.default_int_handler)
    try:
        evaluation = run()
    except (KeyboardInterrupt, ConnectionError) as error:
        reason = str(error) or "Stopped."
        print(f"epcaw: {reason} Run the same command again to resume.", file=sys.stderr)
        raise typer.Exit(1) from None
    finally:
        signal.signal(signal.SIGTERM, usual)
    show(evaluation)
    if failures := evaluation.failures:
        more = ", with a larger --budget if that was too small for one" * (budget is not None)
        print(
            f"{failures[0].traceback}epcaw: Episodes that failed: {len(failures):,}. "
            f"Run the same command to try them again{more}. The first: {failures[0]}",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def show(evaluation: "Evaluation") -> None:
    print(evaluation, flush=True)
    print(f"The report is {evaluation.report}", file=sys.stderr)


def _parse_varied(texts: list[str]) -> dict[str, list[Any]]:
    """The values are a TOML array's, so they may be lists; bare words are split at commas."""
    from epcaw_sim.files.settings import parse_assignments

    def parse(value: str) -> Any:
        return parse_assignments([f"value={value}"])["value"]

    varied = {}
    for text in texts:
        key, _, values = (part.strip() for part in text.partition("="))
        if not key or not values:
            raise InputError(f"{text!r} should be KEY=V1,V2, such as stock.drift=0,1,4.")
        if key in varied:
            raise InputError(f"{key} is varied twice. Give all its values at once.")
        whole = parse(f"[{values}]")
        varied[key] = whole if isinstance(whole, list) else [parse(v) for v in values.split(",")]
    return varied
