"""Replies on disk: a file for each question, with each of the model's replies to it."""

import hashlib
import json
from dataclasses import asdict
from operator import index
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from epcaw_sim.errors import InputError, WriteError
from epcaw_sim.files.folders import cache_folder
from epcaw_sim.files.writing import check_writable, replacing
from epcaw_sim.teams.llm.responses import Response
from epcaw_sim.teams.llm.server import Server, ServerError

VERSION = 1
_RESPONSES = TypeAdapter(list[Response])


class Cache:
    """`where` is a folder, or whether to use the usual one."""

    def __init__(self, where: bool | str) -> None:
        self._folder = None
        if where is False:
            return
        folder = cache_folder() / "replies" if where is True else Path(where)
        try:
            self._folder = folder.expanduser()
            self._folder.mkdir(parents=True, exist_ok=True)
            check_writable(self._folder / "reply.json")
        except (OSError, ValueError, RuntimeError):
            raise ServerError(
                f"{folder}: replies can't be kept here. Name another folder with "
                "--set team.cache=DIR, or keep none with --set team.cache=false."
            ) from None

    def load(self, server: Server, request: dict[str, Any]) -> list[Response]:
        """A file that is damaged, or of another version, is as good as none."""
        if self._folder is None:
            return []
        version, tries = _stored(self._folder / _name(server, request))
        try:
            # Release 0.1.0 kept the server's failures among the replies.
            replies = [each for each in tries if not each.get("failure")]
            return _RESPONSES.validate_python(replies) if version == VERSION else []
        except (ValueError, TypeError, AttributeError):
            return []

    def save(self, server: Server, request: dict[str, Any], tries: list[Response]) -> None:
        """A newer epcaw-sim may share the folder, and its files are left alone."""
        if self._folder is None:
            return
        path = self._folder / _name(server, request)
        if _stored(path)[0] > VERSION:
            return
        try:
            with replacing(path) as draft:
                draft.write_text(json.dumps({"version": VERSION, "tries": [*map(asdict, tries)]}))
        except InputError as error:  # a disk may be too full even for an empty file
            raise WriteError(str(error)) from None


def _stored(path: Path) -> tuple[int, Any]:
    """A file's version and its tries. The version of a missing or damaged one is 0."""
    try:
        data = json.loads(path.read_bytes())
        return index(data["version"]), data.get("tries")
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return 0, None


def _name(server: Server, request: dict[str, Any]) -> str:
    """Two servers may give one name to different models, so the address counts."""
    text = json.dumps([server.base_url(), request], sort_keys=True)
    return f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.json"
