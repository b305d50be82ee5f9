"""Saves what the viewer would show, with no display."""

from collections.abc import Iterator
from pathlib import Path

import pygame
from PIL import Image
from rich.console import Console
from rich.progress import track

from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra
from epcaw_sim.files.formats import GIF, MP4, PNG, Format
from epcaw_sim.files.writing import check_writable, replacing
from epcaw_sim.render.gif import write_gif
from epcaw_sim.render.mp4 import write_mp4
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer

_LAST_HOLD = 2.0  # seconds
_FORMATS = {".gif": GIF, ".mp4": MP4, ".png": PNG}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: the name of a file to save must end in .gif, .mp4 or .png.")
    return _FORMATS[path.suffix.lower()]


def check_output(path: Path) -> None:
    kind = format_of(path)
    if kind is MP4:
        require_extra("video", "Saving an MP4")
    check_writable(path, kind)


def save(viewer: Viewer, path: Path, step: int | None = None) -> None:
    """A PNG is of `step`, and a video ends there. By default that is the last."""
    last = viewer.last if step is None else step
    kind = format_of(path)
    with replacing(path, kind) as draft:
        if kind is PNG:
            picture(viewer, last).save(draft)
        elif kind is GIF:
            write_gif(draft, _pictures(viewer, last))
        else:
            write_mp4(draft, _pictures(viewer, last), viewer.speed)


def picture(viewer: Viewer, step: int) -> Image.Image:
    surface = pygame.Surface(SIZE)
    viewer.seek(step)
    viewer.draw(surface)
    return Image.frombytes("RGB", SIZE, pygame.image.tobytes(surface, "RGB"))


def _pictures(viewer: Viewer, last: int) -> Iterator[tuple[Image.Image, float]]:
    console, holds = Console(stderr=True), {last: _LAST_HOLD, **viewer.holds}
    quiet = not console.is_terminal
    for step in track(range(last + 1), "Drawing", console=console, transient=True, disable=quiet):
        yield picture(viewer, step), 1 / viewer.speed + holds.get(step, 0)
