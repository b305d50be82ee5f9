"""Writing a file whole or not at all, and never over a file that the user would miss."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from epcaw_sim.errors import InputError, WriteError, reason_of
from epcaw_sim.files.formats import Format

Output = tuple[Path, Format]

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
        inputs.append(Path(path).absolute())


@contextmanager
def replacing(path: Path, kind: Format | None = None) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if all goes well.

    With a `kind`, only an empty file or one of that kind is replaced. The older file's
    permissions are kept, and a symbolic link is written through.
    """
    draft, target = _new_draft(path, kind)
    try:
        with writing(path):
            yield draft
            with suppress(OSError):  # there is no older file, or its disk has no permissions
                shutil.copymode(target, draft)
            draft.replace(target)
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
    draft, _ = _new_draft(path, kind)
    draft.unlink()


def check_outputs(outputs: Iterable[Output]) -> None:
    """`check_writable` for all that a command will write, of which no two may be one file."""
    taken = set()
    for path, kind in outputs:
        check_writable(path, kind)
        if path.resolve() in taken:
            raise InputError(
                f"{path}: two outputs would be written to this file. Give each its own."
            )
        taken.add(path.resolve())


def _new_draft(path: Path, kind: Format | None) -> tuple[Path, Path]:
    """An empty file, and the one beside it whose place it is to take."""
    try:
        mode = 0o666
        with suppress(FileNotFoundError):
            older = path.stat()
            _check_older(path, older, kind)
            mode = stat.S_IMODE(older.st_mode) | stat.S_IRUSR | stat.S_IWUSR
        target = path.resolve()
        draft = target.with_name(f".epcaw-{secrets.token_hex(6)}.part{path.suffix}")
        draft.touch(mode, exist_ok=False)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: can't be written ({reason_of(error)}).") from None
    return draft, target


def _check_older(path: Path, older: os.stat_result, kind: Format | None) -> None:
    if stat.S_ISDIR(older.st_mode):
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    if not stat.S_ISREG(older.st_mode):
        raise OSError(errno.EINVAL, "it is not an ordinary file")
    if any(read.exists() and read.samefile(path) for read in _inputs.get() or ()):
        objection = "this command reads this file"
    elif kind is not None and older.st_size and not kind.holds(path):
        objection = f"this file is not {kind.name}"
    else:
        return
    raise InputError(f"{path}: {objection}, so it won't be replaced. Choose another name.")
