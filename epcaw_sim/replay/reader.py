"""Reads a log. It is data only: nothing in it is run, and none of it is trusted."""

import gzip
import io
import json
import os
import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from epcaw_sim.core.events import EVENT_TYPES, Event
from epcaw_sim.core.frame import Header
from epcaw_sim.errors import InputError, did_you_mean, reason_of
from epcaw_sim.files.formats import check_version
from epcaw_sim.files.reading import MEGABYTE, is_file
from epcaw_sim.files.shipped import shipped
from epcaw_sim.files.writing import note_input
from epcaw_sim.replay.checks import check_event, check_header
from epcaw_sim.replay.frame_store import FrameStore
from epcaw_sim.replay.records import (
    FORMAT,
    MOST_BYTES,
    VERSION,
    block_steps,
    frame_bytes,
    most_unzipped,
)

T = TypeVar("T")

SUFFIX = ".jsonl.gz"


@dataclass
class Log:
    frames: FrameStore
    made_by: str  # the version of epcaw-sim
    resolved: Any  # the scenario, as `scenario_to_dict` gave it
    unpiloted: Any  # the robots that took `cells` actions under `plans` control
    summary: dict[str, Any] = field(default_factory=dict)  # as of the last frame
    inputs: list[dict[str, Any]] = field(default_factory=list)  # decisions and messages, unchecked

    @property
    def warning(self) -> str | None:
        last, steps = len(self.frames) - 1, self.frames.header.steps
        cut = f"{self.frames.source}: the log was cut off. It ends at step {last} of {steps}."
        return cut if last < steps else None


@dataclass(frozen=True)
class _Frames:
    step: int
    count: int
    arrays: dict[str, str]


def samples() -> dict[str, Path]:
    paths = sorted(shipped("replays").glob(f"*{SUFFIX}"))
    return {path.name.removesuffix(SUFFIX): path for path in paths}


def read_log(source: str | Path) -> Log:
    """A file, gzipped or not, or a shipped sample by name."""
    path = Path(source) if is_file(Path(source)) else samples().get(str(source), Path(source))
    note_input(path)
    try:
        with path.open("rb") as file:
            return parse_log(file, str(source))
    except FileNotFoundError:
        hint = did_you_mean(str(source), samples())
        raise InputError(f"{source}: there is no such file or sample.{hint}") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{source}: can't be read ({reason_of(error)}).") from None


def parse_log(file: io.BufferedReader, source: str) -> Log:
    lines = _unzipped(file, source)
    log = _begin(lines.readline(), source)
    events: list[Event] = []
    summary: dict[str, Any] = {}
    for number, line in enumerate(lines, 2):
        try:
            record = _parsed(line)
            if record is None and not line.endswith(b"\n"):
                break  # the writer was stopped in the middle of it
            if record is None and line.strip():
                raise InputError("it is not a JSON object with a type")
            if record is None:
                continue
            if record["type"] in EVENT_TYPES:
                events.append(typed(EVENT_TYPES[record["type"]], record))
                check_event(log.frames.header, events[-1])
            elif record["type"] in ("decision", "messages"):
                log.inputs.append(record)
            elif record["type"] == "summary":
                summary = typed(dict[str, str | int | float | None], record.get("summary"))
        except InputError as error:
            raise InputError(f"{source}, line {number}: the log is damaged: {error}.") from None
        if record["type"] == "frames":
            _add_frames(log.frames, record, events, number)
            log.summary, events = summary, []
    if not len(log.frames):
        raise InputError(f"{source}: the log was cut off before its first step.")
    if isinstance(team := log.summary.get("team"), str):  # another may have taken over
        log.frames.header = replace(log.frames.header, team=team)
    return log


def typed(kind: type[T], record: Any) -> T:
    """Keys that the type lacks are ignored, so that a later writer may add some."""
    try:
        value: T = _adapter(kind).validate_python(record)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{where}: {first['msg'].lower()}".removeprefix(": ")) from None
    return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _unzipped(file: io.BufferedReader, source: str) -> io.BytesIO:
    data, limit, zipped = io.BytesIO(), MOST_BYTES, file.peek(2)[:2] == b"\x1f\x8b"
    if zipped and file.seekable():  # as a pipe is not
        limit = most_unzipped(file.seek(0, os.SEEK_END))
        file.seek(0)
    try:
        stream = gzip.GzipFile(fileobj=file) if zipped else file
        while data.tell() <= limit and (piece := stream.read1(MEGABYTE)):
            data.write(piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    except EOFError:
        pass  # cut off: what came before is good
    except (gzip.BadGzipFile, zlib.error) as error:
        # A kill can leave just the first byte of a member, which gzip takes for a foreign file.
        if not str(error).endswith(r"(b'\x1f')"):
            raise InputError(f"{source}: the log is damaged: {error}.") from None
    if data.tell() > limit:
        raise _too_large(source)
    data.seek(0)
    return data


def _too_large(source: str) -> InputError:
    return InputError(f"{source}: the log unpacks past the limit of {MOST_BYTES // MEGABYTE} MB.")


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) and isinstance(record.get("type"), str) else None


def _begin(line: bytes, source: str) -> Log:
    if not line:
        raise InputError(f"{source}: the file is empty.")
    record = _parsed(line)
    if record is None and FORMAT.encode() in line[:64] and not line.endswith(b"\n"):
        raise InputError(f"{source}: the log was cut off before its first step.")
    if record is None or record.get("format") != FORMAT or type(record.get("version")) is not int:
        raise InputError(f"{source}: this is not an epcaw-sim log.")
    check_version(source, "log", record["version"], VERSION)
    try:
        header = typed(Header, record)
        check_header(header)
    except InputError as error:
        raise InputError(f"{source}, line 1: the log is damaged: {error}.") from None
    if frame_bytes(header) > MOST_BYTES:
        raise _too_large(source)
    made_by = str(record.get("made_by")).removeprefix("epcaw-sim ")[:40]
    return Log(
        FrameStore(header, source), made_by, record.get("resolved"), record.get("unpiloted", ())
    )


def _add_frames(
    frame_store: FrameStore, record: dict[str, Any], events: list[Event], line: int
) -> None:
    try:
        frames = typed(_Frames, record)
        steps = [
            len(frame_store),
            *(event.step for event in events),
            len(frame_store) + frames.count - 1,
        ]
        if (
            frames.step != len(frame_store)
            or steps != sorted(steps)
            or steps[-1] > frame_store.header.steps
        ):
            raise InputError("its steps are out of order")
        if frames.count > block_steps(frame_store.header):
            raise InputError("a block has too many frames")
    except InputError as error:
        raise InputError(
            f"{frame_store.source}, line {line}: the log is damaged: {error}."
        ) from None
    frame_store.add_block(frames.count, frames.arrays, events)
