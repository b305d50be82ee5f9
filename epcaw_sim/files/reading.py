"""Reading a text file, however its author's editor saved it."""

import codecs
import os
from pathlib import Path

from epcaw_sim.errors import InputError, reason_of
from epcaw_sim.files.writing import note_input

MEGABYTE = 1_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers are zipped; .xls


def read_text(path: str | Path, limit: int = 8 * MEGABYTE) -> str:
    """The file's text, with no byte order mark and with `\\n` ending its lines.

    Reads UTF-8, UTF-16 and Windows-1252, and refuses a file of more than `limit` bytes.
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
    text = _decode(data)
    if text is None or "\0" in text:
        why = (
            f" (line {len(text[: text.index(chr(0)) + 1].splitlines())} has a NUL)" if text else ""
        )
        raise InputError(f"{path}: this is not a text file{why}. Save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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


def _decode(data: bytes) -> str | None:
    # Without a mark, UTF-16 shows in the zero byte of a first character that is ASCII.
    if data.startswith(codecs.BOM_UTF16_LE) or data[1:2] == b"\0":
        encodings = ["utf-16-le"]
    elif data.startswith((codecs.BOM_UTF16_BE, b"\0")):
        encodings = ["utf-16-be"]
    else:
        encodings = ["utf-8", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
