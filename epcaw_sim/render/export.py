"""Saves what the viewer would show, with no display."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pygame
from PIL import Image
from rich.console import Console
from rich.progress import track

from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra
from epcaw_sim.files.writing import check_writable, replacing
from epcaw_sim.render.gif import write_gif
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer

_LAST_HOLD = 2.0  # seconds


def check_output(path: Path) -> None:
    if path.suffix.lower() not in (".gif", ".mp4", ".png"):
        raise InputError(f"{path}: the name of a file to save must end in .gif, .mp4 or .png.")
    if path.suffix.lower() == ".mp4":
        require_extra("video", "Saving an MP4")
    check_writable(path)


def save(viewer: Viewer, path: Path, step: int | None = None) -> None:
    """A PNG is of `step`, and a video ends there. By default that is the last."""
    last = viewer.last if step is None else step
    with replacing(path) as draft:
        if path.suffix.lower() == ".png":
            picture(viewer, last).save(draft)
        elif path.suffix.lower() == ".gif":
            write_gif(draft, _pictures(viewer, last))
        else:
            _write_mp4(draft, _pictures(viewer, last), viewer.speed)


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


def _write_mp4(path: Path, pictures: Iterable[tuple[Image.Image, float]], fps: int) -> None:
    import imageio_ffmpeg

    options = {"fps": fps, "quality": 6, "output_params": ["-preset", "veryfast"]}
    video = imageio_ffmpeg.write_frames(str(path.absolute()), SIZE, **options)
    video.send(None)
    try:
        for image, seconds in pictures:
            for _ in range(round(seconds * fps)):
                video.send(image.tobytes())
    finally:
        video.close()
