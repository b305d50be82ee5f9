"""Writes an MP4 a picture at a time. imageio-ffmpeg's own writer ignores how ffmpeg ends."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from epcaw_sim.render.screen import SIZE

_READING = "-f rawvideo -pix_fmt rgb24 -s {}x{} -r {fps} -i -"
_WRITING = "-an -vcodec libx264 -pix_fmt yuv420p -crf 20 -preset veryfast -f mp4"


def write_mp4(path: Path, pictures: Iterable[tuple[Image.Image, float]], fps: int) -> None:
    """Each picture comes with its seconds. Raises OSError if ffmpeg fails."""
    from imageio_ffmpeg import get_ffmpeg_exe

    options = f"-y -v error -xerror {_READING.format(*SIZE, fps=fps)} {_WRITING}"
    command = [get_ffmpeg_exe(), *options.split(), str(path.absolute())]
    # With Python's signals, a limit on a file's size gets a message and does not kill ffmpeg.
    ffmpeg = subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, restore_signals=False
    )
    assert ffmpeg.stdin is not None
    try:
        with suppress(BrokenPipeError):  # it has stopped, and says why below
            for image, seconds in pictures:
                for _ in range(round(seconds * fps)):
                    ffmpeg.stdin.write(image.tobytes())
    finally:
        errors = ffmpeg.communicate()[1].decode(errors="replace").strip()
    if errors:
        raise OSError(f"ffmpeg: {errors.splitlines()[0].rpartition(': ')[2]}")
    if ffmpeg.returncode:
        raise OSError(f"ffmpeg ended with status {ffmpeg.returncode}")
