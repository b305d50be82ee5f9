"""One request to an OpenAI-compatible server. Only the client ever holds the key."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra
from epcaw_sim.teams.llm.advice import advice
from epcaw_sim.teams.llm.quoting import bounded
from epcaw_sim.teams.llm.responses import Response, ServerFailure, read_answer

if TYPE_CHECKING:
    from openai import OpenAI, Timeout

_CONNECT_SECONDS = 5
_LONGEST_REPLY = 50_000  # characters
_SHORTEST_SECRET = 8  # a shorter key may be a word of an honest reply
_SHORTEST_EXTRA_SECRET = 16  # a shorter text in `extra_body` is more likely a setting
# The transport's names for errors after which the server may well be there still.
_DROPPED = ("ReadError", "WriteError", "RemoteProtocolError", "DecodingError")
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class ServerError(InputError):
    """No retry would help, so the whole run ends."""


class Unreachable(ServerError):
    """The server took no connection at an episode's first request."""


class Outage(ConnectionError):
    """The server gave no reply, and may later. The episode fails, and has no score."""


@dataclass(frozen=True)
class Server:
    """A file can name a server, and only the environment says where that is, and with what key."""

    name: str = ""

    @property
    def url_variable(self) -> str:
        return f"OPENAI_BASE_URL_{self.name.upper()}".rstrip("_")

    @property
    def key_variable(self) -> str:
        """A named server is never sent the usual key."""
        return f"OPENAI_API_KEY_{self.name.upper()}".rstrip("_")

    def base_url(self) -> str:
        """There is no default, so that a key left in the environment is never spent unasked."""
        url = os.environ.get(self.url_variable, "").strip().rstrip("/")
        try:
            parts = urlsplit(url)
            fit = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            fit = False
        if not fit or not url.isprintable():
            problem = "is not an http or https address" if url else "is not set"
            raise ServerError(
                f"{self.url_variable} {problem}. Set it to the server's address, such as "
                f"http://127.0.0.1:8080/v1, and {self.key_variable} if the server needs a key."
            )
        return url

    def check_setup(self) -> None:
        """All that can be checked with no network call."""
        require_extra("llm", "A language model")
        self.base_url()
        self._key()

    def send(self, request: dict[str, Any], timeout: float) -> Response | ServerFailure:
        """Gives a failure only if it may pass, and raises any other."""
        import openai

        completions = _client(self.base_url(), self._key()).chat.completions.with_raw_response
        try:
            raw = completions.create(**request, timeout=_patience(timeout)).http_response
        except openai.APIStatusError as error:
            raw = error.response
        except openai.APIConnectionError as error:
            # `check_model` has reached it, so one that takes no connection now may be restarting.
            return _interruption(error) or ServerFailure("can no longer be reached")
        answer = read_answer(raw.status_code, raw.text, raw.headers)
        if isinstance(answer, ServerFailure):
            if answer.may_pass:
                return answer
            remedy = advice(answer, request, self.url_variable, self.key_variable)
            raise ServerError(f"{self._told(answer, request)} {remedy}")
        reply, reasoning = (self._masked(t, request) for t in (answer.reply, answer.reasoning))
        return replace(answer, reply=reply, reasoning=reasoning)

    def outage(self, failure: ServerFailure, request: dict[str, Any]) -> Outage:
        fewer = ""
        if failure.status == 429:
            fewer = " or play fewer episodes at once with --set team.server.episodes=4,"
        return Outage(
            f"{self._told(failure, request)} The episode has no result. Run the command again "
            f"later,{fewer} or wait for longer with --set team.server.outage_retries=10."
        )

    def check_model(self, model: str, timeout: float) -> bool:
        """A server with one model may answer to any name, and results would bear the wrong one.

        False if the server was in no state to tell.
        """
        import openai

        try:
            models = _client(self.base_url(), self._key()).models.with_raw_response
            (only,) = json.loads(models.list(timeout=_patience(timeout)).text)["data"]
            names = [only["id"], only["id"].removesuffix(":latest"), *only.get("aliases", ())]
        except openai.APIConnectionError as error:
            if _interruption(error):
                return False
            raise Unreachable(
                f"The server at {self._address()} can't be reached "
                f"({self._safe(error.__cause__ or error)}). "
                f"Start it, or correct {self.url_variable}."
            ) from None
        except openai.APIStatusError:
            return False
        except (openai.APIError, *_MISSHAPEN):
            return True  # it has many models, or lists none: the first request will tell
        if model not in names:
            raise ServerError(
                f"The server at {self._address()} has no model {model!r}. Its one model is "
                f"{self._safe(names[0])!r}: name that with --set team.model=NAME."
            )
        return True

    def _key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ServerError(f"{self.key_variable} holds a character that no key has.")
        return key

    def _masked(self, text: str, request: dict[str, Any]) -> str:
        if len(key := self._key()) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
        return _without_extras(text, request)[-_LONGEST_REPLY:]

    def _told(self, failure: ServerFailure, request: dict[str, Any]) -> str:
        # An answer about a key may quote a part of it.
        words = "" if failure.status == 401 else self._safe(_without_extras(failure.words, request))
        said = f": {words.rstrip('.')}" if words else ""
        return f"The server at {self._address()} {failure.what}{said}."

    def _address(self) -> str:
        """Without a password or a query."""
        parts = urlsplit(self.base_url())
        return self._safe(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")

    def _safe(self, said: object) -> str:
        text = str(said)
        if key := self._key():
            whole = len(key) < _SHORTEST_SECRET
            text = re.sub(rf"\b{re.escape(key)}\b" if whole else re.escape(key), "[key]", text)
        return bounded(text, 300)


@lru_cache(maxsize=16)
def _client(url: str, key: str) -> "OpenAI":
    import openai

    return openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0)


def _patience(timeout: float) -> "Timeout":
    import openai

    return openai.Timeout(timeout, connect=_CONNECT_SECONDS)


def _interruption(error: Exception) -> ServerFailure | None:
    """None unless the server had taken the connection."""
    cause = type(error.__cause__).__name__
    if cause.endswith("Timeout") and cause != "ConnectTimeout":
        return ServerFailure("sent no reply within team.server.timeout")
    return ServerFailure("dropped the connection") if cause in _DROPPED else None


def _without_extras(text: str, request: dict[str, Any]) -> str:
    """Some gateways take a second key in the body, and some servers quote a request back."""
    for extra in _texts(request.get("extra_body")):
        if len(extra) >= _SHORTEST_EXTRA_SECRET:
            text = text.replace(extra, "[extra_body]")
    return text


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
