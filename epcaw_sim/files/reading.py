"""Reading a text file, however its author's editor saved it."""

import math
import os
from pathlib import Path

import charset_normalizer

from epcaw_sim.errors import InputError, reason_of
from epcaw_sim.files.writing import note_input

MEGABYTE = 1_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers are zipped; .xls


def read_text(path: str | Path, limit: int = 8 * MEGABYTE) -> str:
    """The file's text, with no byte order mark and with `\\n` ending its lines.

    Reads UTF-8, UTF-16 and Windows-1252, and refuses a file of more than `limit` bytes.
    """
    return read_decoded(path, limit)[0]


def read_decoded(
    path: str | Path, limit: int, encoding: str | None = None, advice: str = ""
) -> tuple[str, bool]:
    """As `read_text`, and whether the file was taken for Windows-1252 because it isn't Unicode.

    `advice` ends the sentence that refuses a file in no known encoding.
    """
    note_input(path)
    data, size = _first_bytes(path, limit)
    if data.startswith(_WORKBOOKS):
        raise InputError(
            f"{path}: this is a workbook or an archive, not a text file. Save it as text: "
            'in a spreadsheet, choose File > Save As > "CSV UTF-8".'
        )
    if size > limit:
        raise InputError(f"{path}: the file is over the limit of {limit / MEGABYTE:g} MB.")
    try:
        text, guessed = (data.decode(encoding), False) if encoding else _decode(data)
    except UnicodeError:
        raise InputError(
            f"{path}: this is not text in {encoding!r}. Save it as UTF-8{advice}."
        ) from None
    if text is None or "\0" in text:
        why = (
            f" (line {len(text[: text.index(chr(0)) + 1].splitlines())} has a NUL)" if text else ""
        )
        raise InputError(f"{path}: this is not a text file{why}. Save it as UTF-8{advice}.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), guessed


def is_file(path: Path) -> bool:
    """Like `Path.is_file`, but false for a name that the system refuses to look up."""
    try:
        return path.is_file()
    except OSError:
        return False


def located(name: str, *folders: Path) -> Path:
    """The file in the first folder that has it; failing that, where it should be.

    The name may start with `~`, and may part its folders as Windows does.
    """
    spellings = [name, os.path.expanduser(name.replace("\\", "/"))]  # noqa: PTH111
    paths = [folder / spelling for folder in folders for spelling in spellings]
    return next(filter(is_file, paths), paths[0])


def _first_bytes(path: str | Path, limit: int) -> tuple[bytes, int]:
    """The content and its size; or of a file that is over the limit, only the start."""
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = file.read(limit + 1 if size <= limit else len(_WORKBOOKS[0]))
            return data, max(size, len(data))
    except FileNotFoundError:
        if not str(path).isprintable():  # in TOML, "maps\new.map" holds a line break
            raise InputError(
                f"{str(path)!r}: there is no such file. Write paths with forward slashes."
            ) from None
        raise InputError(f"{path}: there is no such file.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: can't be read ({reason_of(error)}).") from None


def _decode(data: bytes) -> tuple[str | None, bool]:
    # The library's own ranking misreads short lists with a few accents, so two facts replace it:
    # unmarked UTF-16 opens with a Latin letter, which has a zero byte; valid UTF-8 is no accident.
    codecs = ["utf_16_le", "utf_16_be"] if b"\0" in data[:2] else ["utf_16", "utf_8", "cp1252"]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=codecs, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(matches, key=lambda each: (each.encoding == "cp1252", str(each)[:1]), default=None)
    return (None, False) if best is None else (str(best), best.encoding == "cp1252")
