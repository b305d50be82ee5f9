"""`epcaw replay`"""

import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from epcaw_sim.cli.options import AsJson, FromStep, OpeningStep, SaveFile, ToStep, check_showing
from epcaw_sim.cli.output import print_summary

if TYPE_CHECKING:
    from epcaw_sim.replay.reader import Log


def replay(
    log: Annotated[str, typer.Argument(metavar="LOG", help="A file, or a shipped sample's name.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[LOG]", help="Another of that seed, to play beside it.")
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Run the decisions again, and compare every step.")
    ] = False,
    save: SaveFile = None,
    step: OpeningStep = None,
    first: FromStep = None,
    last: ToStep = None,
    as_json: AsJson = False,
) -> None:
    """Play a log, or two side by side. With --verify, --save or --json, no window opens."""
    from epcaw_sim.replay.reader import read_log

    logs = [read_log(source) for source in (log, other) if source is not None]
    for warning in filter(None, (read.warning for read in logs)):
        print(f"epcaw: warning: {warning}", file=sys.stderr)
    if (save, first, last) != (None, None, None) or not (verify or as_json):
        _show(logs, save, step, first, last)
    if as_json:
        for read in logs:
            print_summary(read.summary, as_json)
    if verify and not all([_verified(read, as_json) for read in logs]):  # noqa: C419
        raise typer.Exit(1)


def _show(
    logs: "list[Log]", save: SaveFile, step: int | None, first: int | None, last: int | None
) -> None:
    from epcaw_sim.render import export
    from epcaw_sim.render.controls import Controls
    from epcaw_sim.render.viewer import Viewer
    from epcaw_sim.render.window import Window

    viewer = Viewer([log.frames for log in logs])
    steps = export.steps_to_save(save, viewer.last, step, first, last)
    check_showing(save)
    if save is not None:
        export.save(viewer, save, steps, step)
        return
    if any(log.warning for log in logs):
        viewer.subtitle += ", cut off"
    if step is not None:
        viewer.seek(step)
    with closing(Window()) as window:
        window.run(Controls(viewer))


def _verified(log: "Log", as_json: bool) -> bool:
    from epcaw_sim.replay.verify import verify

    found = verify(log)
    print(f"{log.frames.source}: {found}", file=sys.stderr if as_json else sys.stdout)
    return found.difference is None
