"""Where a log's blocks go: to a file, or to memory. Each block is a gzip member of its own."""

import gzip
from pathlib import Path

from epcaw_sim.files.formats import LOG
from epcaw_sim.files.writing import check_writable, replacing, writing
from epcaw_sim.replay.records import most_unzipped


class Sink:
    """With no path, it keeps the log in `kept`.

    A file is whole between two blocks, and is not held open. An older log at the path stays until
    the new one ends, so that a full disk can't cost both: till then the new one is `NAME.partial`.
    """

    def __init__(self, path: str | Path | None) -> None:
        self.kept = bytearray()
        self._path = self._growing = None if path is None else Path(path).resolve()
        self._zipped = self._unzipped = 0
        self._failed = False
        if path is not None and self._path is not None:
            check_writable(Path(path), LOG)
            if self._path.exists() and self._path.stat().st_size:
                self._growing = self._path.with_name(f"{self._path.name}.partial")
                check_writable(self._growing, LOG)

    def add(self, lines: list[str]) -> None:
        data = "\n".join([*lines, ""]).encode()
        member, first = gzip.compress(data, compresslevel=1, mtime=0), self._zipped == 0
        self._unzipped += len(data)
        if self._unzipped > most_unzipped(self._zipped + len(member)):
            member = gzip.compress(data, compresslevel=0, mtime=0)  # or it would pass for a bomb
        self._zipped += len(member)
        if self._growing is None:
            self.kept += member
        elif not self._failed:
            self._failed = True  # unless the write returns
            self._write(self._growing, member, first)
            self._failed = False

    def finish(self) -> None:
        """Put the log in the older one's place. One that could not be written whole is removed."""
        path, growing, self._growing = self._path, self._growing, self._path
        if path is None or growing is None or growing == path or not self._zipped:
            return
        try:
            if not self._failed:
                with replacing(path, LOG) as draft:
                    growing.replace(draft)
        finally:
            growing.unlink(missing_ok=True)

    def _write(self, path: Path, member: bytes, first: bool) -> None:
        assert self._path is not None
        with writing(self._path):
            if first:
                with replacing(path, LOG) as draft:
                    draft.write_bytes(member)
                return
            with path.open("ab") as file:
                file.write(member)
