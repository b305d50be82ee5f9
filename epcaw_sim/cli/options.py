"""The arguments that several subcommands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epcaw_sim.files.writing import Output

if TYPE_CHECKING:
    from epcaw_sim.engine.simulation import Simulation
    from epcaw_sim.teams.protocol import Team

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A shipped name, a TOML file or a bare map file.")
]
TeamName = Annotated[
    str,
    typer.Option(
        "--team",
        metavar="TEAM",
        help="A shipped name, a TOML file, a trained policy's file, or module:attribute.",
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The episode's seed.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a key. Keys under team. go to the team."
    ),
]
LogFile = Annotated[
    Path | None, typer.Option("--log", metavar="FILE", help="Write a log, as gzipped JSON Lines.")
]
SaveFile = Annotated[
    Path | None,
    typer.Option(
        "--save",
        metavar="FILE",
        help="Write a .html page, a .gif, .mp4 or .png, and open no window.",
    ),
]
OpeningStep = Annotated[
    int | None,
    typer.Option("--step", metavar="N", help="Open at this step. A picture or video ends at it."),
]
FromStep = Annotated[
    int | None, typer.Option("--from", metavar="N", help="The first step of a page or video.")
]
ToStep = Annotated[
    int | None, typer.Option("--to", metavar="N", help="The last step of a page or video.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def start_episode(
    scenario: str,
    team: str,
    seed: int,
    assignments: list[str] | None,
    outputs: Iterable[Output] = (),
) -> "tuple[Simulation, Team]":
    """Check every argument, and only then reset, which may have to compile."""
    from epcaw_sim.files.settings import parse_assignments, split_overrides
    from epcaw_sim.scenario.checks import warn_if_no_order_is_due
    from epcaw_sim.scenario.load import load_scenario

    for_scenario, for_team = split_overrides(parse_assignments(assignments or ()))
    loaded = load_scenario(scenario, for_scenario)

    # The engine takes a second to import, which a bad scenario need not wait for.
    from epcaw_sim.teams.episode import start
    from epcaw_sim.teams.load import make_team

    players = make_team(team, for_team)
    simulation = start(loaded, players, seed, outputs)
    warn_if_no_order_is_due(loaded)
    return simulation, players


def without_folders(assignments: list[str] | None) -> list[str]:
    """`--set` words for the command that a file keeps, since files are shared."""
    words = []
    for assignment in assignments or ():
        key, _, value = assignment.partition("=")
        names_file = key.strip().lower().endswith((".file", ".calibrator", ".memory", ".weights"))
        words += ["--set", f"{key}={Path(value).name}" if names_file else assignment]
    return words


def check_showing(save: Path | None) -> None:
    """That the file can be saved, or with none, that a window can be opened."""
    from epcaw_sim.render.export import check_output
    from epcaw_sim.render.window import require_display

    if save is None:
        require_display("Add --save FILE to write a .html page, a .gif, .mp4 or .png instead.")
    else:
        check_output(save)
