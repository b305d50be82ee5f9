"""`epcaw calibrate`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from epcaw_sim.cli.options import (
    Assignments,
    ScenarioName,
    TeamName,
    start_episode,
    without_folders,
)
from epcaw_sim.cli.output import tracked
from epcaw_sim.errors import InputError

_MOST_EPISODES = 10_000


def calibrate(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The calibrator, such as c.json.")],
    scenario: ScenarioName = "logistics",
    team: TeamName = "epcaw",
    episodes: Annotated[int, typer.Option(metavar="N", help="Episodes to fit on.")] = 100,
    seed: Annotated[int, typer.Option(metavar="FIRST", help="Keep clear of those of eval.")] = 0,
    assignments: Assignments = None,
) -> None:
    """Fit a trajectory calibrator to a team's episodes, for its key remedies.calibrator."""
    from epcaw_sim.files.formats import CALIBRATOR
    from epcaw_sim.teams.parts.remedies.fitting import fit_calibrator

    if not 1 <= episodes <= _MOST_EPISODES:
        raise InputError(f"--episodes must be from 1 to {_MOST_EPISODES:,}, not {episodes}.")
    simulation, players = start_episode(scenario, team, seed, assignments, [(out, CALIBRATOR)])
    words = [Path(scenario).name, "--team", Path(team).name, "--episodes", episodes, "--seed", seed]
    words += without_folders(assignments)
    seeds = tracked(range(seed, seed + episodes), "Episodes", episodes)
    fit_calibrator(simulation, players, seeds, shlex.join(map(str, words))).save(out)
    print(f"Wrote {out}. Use it with --set {shlex.quote(f'team.remedies.calibrator={out}')}.")
