"""Writes a GIF a picture at a time. Pillow's own writer keeps them all until the end."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from epcaw_sim.core.arrays import Array
from epcaw_sim.render import theme

_UNCHANGED = 255  # the transparent entry of the palette
_SHORTEST = 20  # milliseconds: browsers slow down anything quicker


def write_gif(path: Path, pictures: Iterable[tuple[Image.Image, float]]) -> None:
    """Each picture comes with its seconds. Only the pixels that change are stored."""
    palette, before = _palette(), None
    with path.open("wb") as file:
        for picture, seconds in pictures:
            indexed = picture.quantize(palette=palette, dither=Image.Dither.NONE)
            now = np.asarray(indexed)
            if before is None:
                indexed.putpalette([*(palette.getpalette() or ()), 0, 0, 0])
                header, _ = GifImagePlugin.getheader(indexed, info={"loop": 0, "optimize": False})
                file.writelines(header)
            patch, corner = _changes(now, before)
            duration = max(_SHORTEST, round(1000 * seconds))
            options = {"duration": duration, "transparency": _UNCHANGED, "disposal": 1}
            data = GifImagePlugin.getdata(Image.fromarray(patch), corner, **options)
            file.writelines(data)
            before = now
        file.write(b";")


def _changes(now: Array, before: Array | None) -> tuple[Array, tuple[int, int]]:
    if before is None:
        return now, (0, 0)
    changed = now != before
    rows, across = (np.flatnonzero(changed.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    box = slice(rows[0], rows[-1] + 1), slice(across[0], across[-1] + 1)
    return np.where(changed[box], now[box], np.uint8(_UNCHANGED)), (across[0], rows[0])


def _palette() -> Image.Image:
    """The theme's colours and their blends, the same for every picture so that none flickers."""
    accents = (theme.TRUTH, theme.LEDGER, theme.BELIEF, theme.POSTERIOR, theme.GOOD, theme.BAD)
    ramps = [
        (theme.PANEL, theme.TEXT, 20),
        (theme.WALL, theme.RACK, 10),
        *((theme.PANEL, accent, 12) for accent in accents),
        *((theme.FLOOR, accent, 6) for accent in accents),
        (theme.FLOOR, theme.BELIEF, 36),
        (theme.RACK, theme.BELIEF, 24),
        (theme.BELIEF, theme.TEXT, 6),
    ]
    colours = [theme.BACKGROUND, theme.PANEL, theme.RAISED, theme.RULE, theme.DIM, theme.WALL]
    colours += [theme.FLOOR, theme.mix(theme.PANEL, theme.BELIEF, 0.12)]
    colours += [theme.mix(a, b, (n + 1) / count) for a, b, count in ramps for n in range(count)]
    colours += [colours[0]] * (_UNCHANGED - len(colours))
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for colour in colours for part in colour])
    return palette
