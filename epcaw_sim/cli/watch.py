"""`epcaw watch` and `epcaw tour`"""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epcaw_sim.cli.options import (
    Assignments,
    LastStep,
    LogFile,
    SaveFile,
    ScenarioName,
    Seed,
    TeamName,
    check_showing,
    check_step,
    start_episode,
)
from epcaw_sim.cli.output import print_summary
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import LOG

if TYPE_CHECKING:
    from epcaw_sim.engine.simulation import Simulation
    from epcaw_sim.render.window import Window
    from epcaw_sim.teams.protocol import Team

_FALLBACK = Path("episode.gif")


def watch(
    scenario: ScenarioName = "logistics",
    team: TeamName = "epcaw",
    seed: Seed = 0,
    assignments: Assignments = None,
    log: LogFile = None,
    save: SaveFile = None,
    step: LastStep = None,
    play: Annotated[
        bool, typer.Option("--play", help="Drive one robot, seeing only what it knows.")
    ] = False,
) -> None:
    """Watch an episode as it runs, with each belief beside the truth."""
    from epcaw_sim.render import export
    from epcaw_sim.render.viewer import Viewer
    from epcaw_sim.render.window import Window
    from epcaw_sim.replay.live import go_live
    from epcaw_sim.teams.description import name_of

    if play and (save is not None or step is not None):
        raise InputError("--play takes no --save or --step. Use --log, and then replay that.")
    check_showing(save)
    outputs = [] if log is None else [(log, LOG)]
    if save is not None:
        outputs.append((save, export.format_of(save)))
    simulation, players = start_episode(scenario, team, seed, assignments, outputs)
    check_step(step, simulation.scenario.steps)
    if save is None:
        with closing(Window()) as window:
            if play:
                players = _drive(window, simulation, players, log)
            else:
                _show_live(window, simulation, players, log, step)
    else:
        frame_store, frames = go_live(simulation, players, log)
        for frame in frames:
            frame_store.add_frame(frame)
        export.save(Viewer([frame_store]), save, step)
    if simulation.done:
        print_summary(simulation.summary(name_of(players)), as_json=False)


def tour(save: SaveFile = None) -> None:
    """Start here: one wrong record under two teams, and then a live warehouse."""
    from epcaw_sim.render import export
    from epcaw_sim.render.controls import Binding, Controls
    from epcaw_sim.render.opening import opening
    from epcaw_sim.render.window import Window, has_display

    if save is None and not has_display():
        export.save(opening(), _FALLBACK)
        print(f"There is no display, so the opening is saved as {_FALLBACK}.", file=sys.stderr)
        return
    if save is not None:
        export.check_output(save)
        export.save(opening(), save)
        return
    viewer, skipped = opening(), []
    controls = Controls(viewer)
    controls.extra = [Binding("Enter", "go on", {"return": lambda: skipped.append(True)})]
    viewer.hint = f"Enter goes on · {viewer.hint}"

    def ready() -> bool:
        if skipped or viewer.finished:
            viewer.hint = "compiling the simulator, this once…"
            return compiler.poll() is not None
        return False

    # Another process fills the cache of compiled code while the opening plays.
    command = [sys.executable, "-m", "epcaw_sim", "run", "logistics", "--set", "steps=300"]
    with (
        closing(Window()) as window,
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as compiler,
    ):
        try:
            window.run(controls, ready)
        finally:
            compiler.terminate()
        if not controls.quit:
            _show_live(window, *start_episode("logistics", "epcaw", 0, None), log=None, step=None)


def _show_live(
    window: "Window", simulation: "Simulation", team: "Team", log: Path | None, step: int | None
) -> None:
    from epcaw_sim.render.controls import Controls
    from epcaw_sim.render.feed import Feed
    from epcaw_sim.render.viewer import Viewer
    from epcaw_sim.replay.live import go_live

    frame_store, frames = go_live(simulation, team, log)
    viewer = Viewer([frame_store])
    if step is not None:
        for _ in range(step):
            frame_store.add_frame(next(frames))
        viewer.seek(step)
    with closing(Feed(frame_store, frames)) as feed:
        window.run(Controls(viewer), lambda: feed.supply(viewer.step))


def _drive(window: "Window", simulation: "Simulation", team: "Team", log: Path | None) -> "Team":
    from epcaw_sim.render.controls import Controls
    from epcaw_sim.render.driving import DrivenTeam, take_the_wheel
    from epcaw_sim.render.viewer import Viewer
    from epcaw_sim.replay.live import go_live

    driven = DrivenTeam(team)
    frame_store, frames = go_live(simulation, driven, log)
    with closing(frames):
        controls = Controls(Viewer([frame_store]))
        take_the_wheel(controls, driven, frames)
        window.run(controls)
    return driven
