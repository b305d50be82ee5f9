"""`epcaw watch` and `epcaw tour`"""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epcaw_sim.cli.options import (
    Assignments,
    FromStep,
    LogFile,
    OpeningStep,
    SaveFile,
    ScenarioName,
    Seed,
    TeamName,
    ToStep,
    check_showing,
    start_episode,
)
from epcaw_sim.cli.output import print_summary
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import LOG, PAGE

if TYPE_CHECKING:
    from epcaw_sim.engine.simulation import Simulation
    from epcaw_sim.render.window import Window
    from epcaw_sim.teams.protocol import Team

_PAGE, _GIF = Path("episode.html"), Path("episode.gif")  # what the tour leaves with no display
# Its share of orders on time is near the team's mean, and it doesn't open on a run of bad luck.
TOUR_SEED = 4


def watch(
    scenario: ScenarioName = "logistics",
    team: TeamName = "epcaw",
    seed: Seed = 0,
    assignments: Assignments = None,
    log: LogFile = None,
    save: SaveFile = None,
    step: OpeningStep = None,
    first: FromStep = None,
    last: ToStep = None,
    play: Annotated[
        bool, typer.Option("--play", help="Drive one robot, seeing only what it knows.")
    ] = False,
) -> None:
    """Watch an episode as it runs, with each belief beside the truth."""
    from epcaw_sim.render import export
    from epcaw_sim.render.page.limits import check_size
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
    steps = export.steps_to_save(save, simulation.scenario.steps, step, first, last)
    if save is None:
        with closing(Window()) as window:
            if play:
                players = _drive(window, simulation, players, log)
            else:
                _show_live(window, simulation, players, log, step)
    else:
        frame_store, frames = go_live(simulation, players, log)
        if export.format_of(save) is PAGE:
            check_size([frame_store.header], (), steps)
        for frame in frames:
            frame_store.add_frame(frame)
        export.save(Viewer([frame_store]), save, steps, step)
    if simulation.done:
        print_summary(simulation.summary(name_of(players)), as_json=False)


def tour(save: SaveFile = None) -> None:
    """Start here: one wrong record under two teams, and then a live warehouse."""
    from epcaw_sim.cli.warm_up import WarmUp
    from epcaw_sim.render import export
    from epcaw_sim.render.controls import Binding, Controls
    from epcaw_sim.render.opening import opening
    from epcaw_sim.render.window import Window, has_display

    if save is None and not has_display():
        _leave_files()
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
            viewer.hint = warm_up.status
            return warm_up.done
        return False

    with closing(Window()) as window:
        with closing(WarmUp()) as warm_up:
            window.run(controls, ready)
        if not controls.quit:
            episode = start_episode("logistics", "epcaw", TOUR_SEED, None)
            _show_live(window, *episode, log=None, step=None)


def _leave_files() -> None:
    from epcaw_sim.render import export
    from epcaw_sim.render.opening import opening

    for path in (_GIF, _PAGE):
        export.check_output(path)
    for path in (_GIF, _PAGE):
        export.save(opening(), path)
    print(
        f"There is no display, so the opening is saved as {_PAGE} and {_GIF}.\n"
        f"Open {_PAGE.absolute().as_uri()} in a browser, or copy that one file to a computer "
        "that has one.\n"
        "For a whole warehouse: epcaw replay logistics-epcaw --save logistics.html",
        file=sys.stderr,
    )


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
