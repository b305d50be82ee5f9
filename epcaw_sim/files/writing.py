"""Writing a file whole or not at all, and never over a file that the user would miss."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from epcaw_sim.errors import InputError, WriteError, reason_of
from epcaw_sim.files.formats import Format

_inputs: ContextVar[list[Path] | None] = ContextVar("inputs", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within this, a file that has been read can't be replaced."""
    token = _inputs.set([])
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: str | Path) -> None:
    if (inputs := _inputs.get()) is not None:
        inputs.append(Path(path))


@contextmanager
def replacing(path: Path, kind: Format | None = None) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if all goes well.

    With a `kind`, only an empty file or one of that kind is replaced.
    """
    draft = _new_draft(path, kind)
    try:
        with writing(path):
            yield draft
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Blames `path` for what the system refuses."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(f"{path}: can't be written ({reason_of(error)}).") from None


def check_writable(path: Path, kind: Format | None = None) -> None:
    """Refuse now, and change nothing, if `replacing` would refuse later."""
    _new_draft(path, kind).unlink()


def _new_draft(path: Path, kind: Format | None) -> Path:
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        if path.exists() and not path.is_file():
            raise OSError(errno.EINVAL, "it is not an ordinary file")
        objection = path.exists() and _objection(path, kind)
        draft = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
        if not objection:
            draft.touch()
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: can't be written ({reason_of(error)}).") from None
    if objection:
        raise InputError(f"{path}: {objection}, so it won't be replaced. Choose another name.")
    return draft


def _objection(path: Path, kind: Format | None) -> str | None:
    if any(read.exists() and read.samefile(path) for read in _inputs.get() or ()):
        return "this command reads this file"
    if kind is not None and path.stat().st_size and not kind.holds(path):
        return f"this file is not {kind.name}"
    return None
