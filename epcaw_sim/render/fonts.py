"""Finds a font for each character of a name.

Most are in the DejaVu that matplotlib ships, so that pictures are alike on every machine. The rest,
such as Japanese and Chinese, come from the system's fonts, or else are spelled in Latin letters.
"""

from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from anyascii import anyascii

_COMMON = frozenset("·…±−←→↑↓↖↗↘↙")  # the viewer's own signs, which need no search


def runs(text: str, bold: bool = False) -> list[tuple[str, str]]:
    """The text in parts, each after the path of a font that has it."""
    if text.isascii():
        return [(_usual_font(bold), text)]
    parts = groupby(text, lambda character: _font_for(character, bold))
    return [
        (path, "".join(part)) if path else (_usual_font(bold), anyascii("".join(part)) or "?")
        for path, part in parts
    ]


def spelled_for_plots(texts: list[str]) -> tuple[list[str], list[str]]:
    """The texts as they can be drawn, and the families in which matplotlib should look."""
    from matplotlib import font_manager, rcParams

    parts, families = [runs(text) for text in texts], list(rcParams["font.family"])
    for path in sorted({path for each in parts for path, _ in each} - {_usual_font(False)}):
        font_manager.fontManager.addfont(path)  # its own list may be older than the font
        families.append(font_manager.get_font(path).family_name)
    return ["".join(part for _, part in each) for each in parts], families


@cache
def _usual_font(bold: bool) -> str:
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return str(Path(spec.origin).parent / "mpl-data/fonts/ttf" / name)


@cache
def _font_for(character: str, bold: bool) -> str | None:
    usual = _usual_font(bold)
    if character.isascii() or character in _COMMON or ord(character) in _characters(usual):
        return usual
    return next((path for path in system_fonts() if ord(character) in _characters(path)), None)


@cache
def system_fonts() -> list[str]:
    """The largest first, so that one font serves for a whole name."""
    from matplotlib.font_manager import findSystemFonts  # slow to import, and seldom needed

    paths = [Path(path) for path in sorted(findSystemFonts())]
    real = [path for path in paths if path.is_file() and "lastresort" not in path.name.lower()]
    return [str(path) for path in sorted(real, key=lambda path: -path.stat().st_size)]


@cache
def _characters(path: str) -> frozenset[int]:
    """None, of a font that can't be read or has only pictures of one size, as emoji fonts do."""
    from matplotlib.ft2font import FT2Font

    with suppress(OSError, RuntimeError):
        font = FT2Font(path)
        if font.scalable and "emoji" not in font.family_name.lower():
            return frozenset(font.get_charmap())
    return frozenset()
