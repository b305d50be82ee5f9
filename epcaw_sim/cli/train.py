"""`epcaw train`"""

import shlex
import sys
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epcaw_sim.cli.options import ScenarioName, without_folders
from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra

if TYPE_CHECKING:
    from epcaw_sim.rl.training.course import Course

_LINES = 20  # of progress, where there is no terminal to draw a bar on


class Algorithm(StrEnum):
    ppo = "ppo"
    mappo = "mappo"


def train(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The policy's file, such as p.npz.")],
    scenario: ScenarioName = "logistics",
    timesteps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Robot-steps in all. By default, a few minutes' worth."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="One seed gives one policy.")] = 0,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key. Unset, control is plans."),
    ] = None,
    inputs: Annotated[
        str | None, typer.Option(metavar="A,B", help="The parts of the observation to read.")
    ] = None,
    algorithm: Annotated[
        Algorithm, typer.Option(help="mappo has a central critic, and needs plans control.")
    ] = Algorithm.ppo,
    layouts: Annotated[
        int, typer.Option(metavar="N", help="For mappo: new generated layouts in each round.")
    ] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")] = False,
    threads: Annotated[
        int | None, typer.Option(metavar="N", help="For the worlds. By default, one for each core.")
    ] = None,
) -> None:
    """Train one policy for all robots with PPO. Ctrl-C keeps the policy so far."""
    from epcaw_sim.core.arguments import check_index
    from epcaw_sim.engine.batch import MAX_SEED
    from epcaw_sim.files.settings import parse_assignments
    from epcaw_sim.rl.training.files import checked_files
    from epcaw_sim.rl.training.regimes import MOST_LAYOUTS, for_central_training, for_training
    from epcaw_sim.scenario.load import load_scenario

    if timesteps is not None and timesteps < 1:
        raise InputError(f"--timesteps must be 1 or more, not {timesteps}.")
    check_index(seed, MAX_SEED + 1, "seed")
    if not 0 <= layouts <= MOST_LAYOUTS:
        raise InputError(f"--layouts must be from 0 to {MOST_LAYOUTS}, not {layouts}.")
    if layouts and algorithm != Algorithm.mappo:
        raise InputError("--layouts needs --algorithm mappo.")
    loaded = load_scenario(scenario, parse_assignments(assignments or ()))
    files = checked_files(out, resume)
    require_extra("train", "Training")

    from epcaw_sim.rl.training.course import Course
    from epcaw_sim.rl.training.learner import Learner
    from epcaw_sim.rl.training.mappo.learner import CentralLearner

    names = None if inputs is None else [name.strip() for name in inputs.split(",")]
    if algorithm == Algorithm.mappo:
        trained_on, regime = for_central_training(loaded, layouts)
        learner: Learner | CentralLearner = CentralLearner(trained_on, seed, names, threads, regime)
    else:
        learner = Learner(for_training(loaded), seed, names, threads)
    timesteps, control = timesteps or learner.regime.timesteps, learner.scenario.settings.control
    # Policies are shared, so the command that their file keeps has no folder of the scenario's.
    words = ["epcaw", "train", Path(scenario).name, f"--timesteps={timesteps}", f"--seed={seed}"]
    words += without_folders(assignments)
    words += [f"--inputs={inputs}"] if inputs else []
    words += [f"--algorithm={algorithm}", f"--layouts={layouts}"] if algorithm != "ppo" else []
    course = Course(learner, timesteps, files, shlex.join(words))
    with closing(learner):
        if resume:
            course.resume()
        print(f"Training on {loaded.name} under {control} control.", file=sys.stderr)
        finished = _train_with_progress(course)
    if not course.save():
        print("epcaw: Stopped in the first round, so nothing was written.", file=sys.stderr)
        raise typer.Exit(1)
    print(
        f"Trained on {course.timesteps:,} robot-steps. Success in the last round: "
        f"{course.curve[-1]:.3f}\nThe policy is {files.policy}\nThe learning curve is {files.plot}"
    )
    if not finished:
        print("epcaw: Stopped. Add --resume to the same command to go on.", file=sys.stderr)
        raise typer.Exit(1)


def _train_with_progress(course: "Course") -> bool:
    """False if the user stopped it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True, markup=False, highlight=False)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    rounds, start = course.rounds, len(course.curve)
    try:
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            task = bar.add_task("Starting", total=rounds, completed=start)
            for done, success in enumerate(course.train(), start + 1):
                bar.update(task, completed=done, description=f"Success {success:.3f}")
                if bar.disable and _LINES * done // rounds > _LINES * (done - 1) // rounds:
                    console.print(f"Round {done} of {rounds}: success {success:.3f}")
    except KeyboardInterrupt:
        return False
    return True
