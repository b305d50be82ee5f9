"""Replies on disk: a file for each question, with every try at it that ended in a reply."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from epcaw_sim.errors import InputError
from epcaw_sim.files.folders import cache_folder
from epcaw_sim.files.writing import check_writable, replacing
from epcaw_sim.teams.llm.server import Response, ServerError, base_url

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

    def load(self, request: dict[str, Any]) -> list[Response]:
        """A file that is damaged, or of another version, is as good as none."""
        if self._folder is None:
            return []
        try:
            data = json.loads((self._folder / _name(request)).read_bytes())
            return _RESPONSES.validate_python(data["tries"]) if data["version"] == VERSION else []
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return []

    def save(self, request: dict[str, Any], tries: list[Response]) -> None:
        if self._folder is None:
            return
        try:
            with replacing(self._folder / _name(request)) as draft:
                draft.write_text(json.dumps({"version": VERSION, "tries": [*map(asdict, tries)]}))
        except (OSError, InputError) as error:
            raise ServerError(f"A reply can't be kept in {self._folder}: {error}") from None


def _name(request: dict[str, Any]) -> str:
    """Two servers may give one name to different models, so the address counts."""
    text = json.dumps([base_url(), request], sort_keys=True)
    return f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.json"
