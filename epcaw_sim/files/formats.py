"""The kinds of file that are written, how each is told from others, and the check of versions."""

import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from epcaw_sim.errors import InputError

_HEAD = 4096  # bytes, within which every format names itself


class Format(NamedTuple):
    name: str
    holds: Callable[[Path], bool]


def check_version(where: str | Path, what: str, found: object, known: int) -> None:
    """A newer file may have parts that we don't know, so its version is the thing to report."""
    if isinstance(found, int) and found > known:
        raise InputError(
            f"{where}: this {what} is in version {found} of the format, from a newer epcaw-sim, "
            f"and this one reads version {known}. Upgrade epcaw-sim."
        )


def _starting(pattern: bytes) -> Callable[[Path], bool]:
    def holds(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_HEAD)
        with suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD)  # if it is gzipped
        return re.match(pattern, head, re.DOTALL) is not None

    return holds


def _json(name: bytes) -> Callable[[Path], bool]:
    return _starting(rb'\s*\{[^{]*"format"\s*:\s*"epcaw-' + name + b'"')


def _is_policy(path: Path) -> bool:
    with (
        suppress(zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError),
        zipfile.ZipFile(path) as archive,
        archive.open("header.npy") as header,
    ):
        return b'"epcaw-policy"' in header.read(_HEAD)
    return False


LOG = Format("a log", _json(b"log"))
MEMORY = Format("a team's memory", _json(b"memory"))
CALIBRATOR = Format("a calibrator", _json(b"calibrator"))
QUESTIONS = Format("a file of questions", _json(b"questions"))
ANSWERS = Format("a file of answers that `epcaw ask` wrote", _json(b"answers"))
POLICY = Format("a policy", _is_policy)
MAP = Format("a map in epcaw-sim's format", _starting(rb"epcaw-map "))
PNG = Format("a PNG picture", _starting(rb"\x89PNG\r\n"))
GIF = Format("a GIF", _starting(rb"GIF8[79]a"))
MP4 = Format("an MP4 video", _starting(rb"....ftyp"))
PDF = Format("a PDF", _starting(rb"%PDF-"))
SVG = Format("an SVG picture", _starting(rb".*<svg\b"))
PAGE = Format("a replay's page", _starting(rb'<!doctype html>.*content="epcaw-sim replay"'))
