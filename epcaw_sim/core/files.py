"""Reading a text file, however its author's editor saved it, and writing a file whole."""

import codecs
import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from epcaw_sim.core.errors import InputError

MEGABYTE = 1_000_000


def read_text(path: str | Path, limit: int = 8 * MEGABYTE) -> str:
    """The file's text, with no byte order mark and with `\\n` ending its lines.

    Reads UTF-8, UTF-16 and Windows-1252, and refuses a file of more than `limit` bytes.
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: can't be read ({reason}).") from None
    if len(data) > limit:
        raise InputError(f"{path}: the file is over the limit of {limit / MEGABYTE:g} MB.")
    text = _decode(data)
    if text is None or "\0" in text:
        raise InputError(f"{path}: this is not a text file. Save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_file(path: Path) -> bool:
    """Like `Path.is_file`, but false for a name that the system refuses to look up."""
    try:
        return path.is_file()
    except OSError:
        return False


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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if all goes well."""
    draft = _new_draft(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuse now, and change nothing, if `replacing` would refuse later."""
    _new_draft(path).unlink()


def _new_draft(path: Path) -> Path:
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        if path.exists() and not path.is_file():
            raise OSError(errno.EINVAL, "it is not an ordinary file")
        draft = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
        draft.touch()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: can't be written ({reason}).") from None
    return draft
