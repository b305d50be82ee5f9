"""Saves what the viewer would show, with no display."""

from collections.abc import Iterator
from pathlib import Path

import pygame
from PIL import Image
from rich.console import Console
from rich.progress import track

from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra
from epcaw_sim.files.formats import GIF, MP4, PAGE, PNG, Format
from epcaw_sim.files.writing import check_writable, replacing
from epcaw_sim.render.gif import write_gif
from epcaw_sim.render.mp4 import write_mp4
from epcaw_sim.render.page.document import Framing, make_page
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.steps import check_step, chosen_steps
from epcaw_sim.render.viewer import Viewer

_LAST_HOLD = 2.0  # seconds
_FORMATS = {".html": PAGE, ".gif": GIF, ".mp4": MP4, ".png": PNG}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            f"{path}: the name of a file to save must end in .html, .gif, .mp4 or .png."
        )
    return _FORMATS[path.suffix.lower()]


def check_output(path: Path) -> None:
    kind = format_of(path)
    if kind is MP4:
        require_extra("video", "Saving an MP4")
    check_writable(path, kind)


def steps_to_save(
    path: Path | None, end: int, step: int | None, first: int | None, last: int | None
) -> range:
    """From the command's --step, --from and --to, for an episode whose last step is `end`."""
    kind = None if path is None else format_of(path)
    if kind in (None, PNG) and (first, last) != (None, None):
        raise InputError("--from and --to need --save with a .html, .gif or .mp4 file.")
    if kind in (GIF, MP4) and None not in (step, last):
        raise InputError("--step and --to both say where a video ends. Give only one.")
    steps = chosen_steps(end, first, last if kind is PAGE or step is None else step)
    check_step(step, steps)
    return steps


def save(viewer: Viewer, path: Path, steps: range | None = None, step: int | None = None) -> None:
    """By default, all the steps. A PNG is of the last of them, and a page opens at `step`."""
    kind, steps = format_of(path), steps or range(viewer.last + 1)
    if kind is PAGE:
        captions = [pane.caption for pane in viewer.panes]
        framing = Framing(viewer.title, viewer.subtitle, captions, viewer.holds, step)
        make_page([pane.frame_store for pane in viewer.panes], steps, framing).save(path)
        return
    with replacing(path, kind) as draft:
        if kind is PNG:
            picture(viewer, steps[-1]).save(draft)
        elif kind is GIF:
            write_gif(draft, _pictures(viewer, steps))
        else:
            write_mp4(draft, _pictures(viewer, steps), viewer.speed)


def picture(viewer: Viewer, step: int) -> Image.Image:
    surface = pygame.Surface(SIZE)
    viewer.seek(step)
    viewer.draw(surface)
    return Image.frombytes("RGB", SIZE, pygame.image.tobytes(surface, "RGB"))


def _pictures(viewer: Viewer, steps: range) -> Iterator[tuple[Image.Image, float]]:
    console, holds = Console(stderr=True), {steps[-1]: _LAST_HOLD, **viewer.holds}
    quiet = not console.is_terminal
    for step in track(steps, "Drawing", console=console, transient=True, disable=quiet):
        yield picture(viewer, step), 1 / viewer.speed + holds.get(step, 0)
