"""One request to an OpenAI-compatible server. Only the client ever holds the key."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra
from epcaw_sim.teams.llm.advice import advice
from epcaw_sim.teams.llm.quoting import bounded
from epcaw_sim.teams.llm.responses import Response, ServerFailure, read_answer

if TYPE_CHECKING:
    from openai import OpenAI

_CONNECT_SECONDS = 5
_LONGEST_REPLY = 50_000  # characters
_SHORTEST_SECRET = 8  # a shorter key may be a word of an honest reply
_SHORTEST_EXTRA_SECRET = 16  # a shorter text in `extra_body` is more likely a setting
# The transport's names for errors after which the server may well be there still.
_DROPPED = ("ReadError", "WriteError", "RemoteProtocolError", "DecodingError")


class ServerError(InputError):
    """No retry would help, so the whole run ends."""


class Unreachable(ServerError):
    """The server took no connection at an episode's first request."""


class Outage(ConnectionError):
    """The server gave no reply, and may later. The episode fails, and has no score."""


def base_url() -> str:
    """There is no default, so that a key left in the environment is never spent unasked."""
    url = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    try:
        parts = urlsplit(url)
        fit = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fit = False
    if not fit or not url.isprintable():
        problem = "is not an http or https address" if url else "is not set"
        raise ServerError(
            f"OPENAI_BASE_URL {problem}. Set it to the server's address, such as "
            "http://127.0.0.1:8080/v1, and OPENAI_API_KEY if the server needs a key."
        )
    return url


def check_setup() -> None:
    """All that can be checked with no network call."""
    require_extra("llm", "A language model")
    base_url()
    _key()


def send(request: dict[str, Any], timeout: float) -> Response | ServerFailure:
    """Gives a failure only if it may pass, and raises any other."""
    import openai

    completions = _client(base_url(), _key(), timeout).chat.completions
    try:
        raw = completions.with_raw_response.create(**request).http_response
    except openai.APIStatusError as error:
        raw = error.response
    except openai.APIConnectionError as error:
        # `check_model` has reached it, so one that takes no connection now may be restarting.
        return _interruption(error) or ServerFailure("can no longer be reached")
    answer = read_answer(raw.status_code, raw.text, raw.headers)
    if isinstance(answer, ServerFailure):
        if answer.may_pass:
            return answer
        raise ServerError(f"{_told(answer, request)} {advice(answer, request)}")
    reply = answer.reply
    if len(_key()) >= _SHORTEST_SECRET:
        reply = reply.replace(_key(), "[key]")
    return replace(answer, reply=_without_extras(reply, request)[-_LONGEST_REPLY:])


def outage(failure: ServerFailure, request: dict[str, Any]) -> Outage:
    return Outage(
        f"{_told(failure, request)} The episode has no result. Run the command again later, or "
        "wait for longer with --set team.server.outage_retries=10."
    )


def check_model(model: str, timeout: float) -> bool:
    """A server with one model may answer to any name, and results would bear the wrong one.

    False if the server was in no state to tell.
    """
    import openai

    try:
        listing = _client(base_url(), _key(), timeout).models.with_raw_response.list()
        (only,) = json.loads(listing.text)["data"]
        names = [only["id"], only["id"].removesuffix(":latest"), *only.get("aliases", ())]
    except openai.APIConnectionError as error:
        if _interruption(error):
            return False
        raise Unreachable(
            f"The server at {_address()} can't be reached ({_safe(error.__cause__ or error)}). "
            "Start it, or correct OPENAI_BASE_URL."
        ) from None
    except openai.APIStatusError:
        return False
    except (openai.APIError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return True  # it has many models, or lists none: the first request will tell
    if model not in names:
        raise ServerError(
            f"The server at {_address()} has no model {model!r}. Its one model is "
            f"{_safe(names[0])!r}: name that with --set team.model=NAME."
        )
    return True


def _key() -> str:
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ServerError("OPENAI_API_KEY holds a character that no key has.")
    return key


@lru_cache(maxsize=1)
def _client(url: str, key: str, timeout: float) -> "OpenAI":
    import openai

    patience = openai.Timeout(timeout, connect=_CONNECT_SECONDS)
    return openai.OpenAI(base_url=url, api_key=key or "none", timeout=patience, max_retries=0)


def _interruption(error: Exception) -> ServerFailure | None:
    """None unless the server had taken the connection."""
    cause = type(error.__cause__).__name__
    if cause.endswith("Timeout") and cause != "ConnectTimeout":
        return ServerFailure("sent no reply within team.server.timeout")
    return ServerFailure("dropped the connection") if cause in _DROPPED else None


def _told(failure: ServerFailure, request: dict[str, Any]) -> str:
    # An answer about a key may quote a part of it.
    words = "" if failure.status == 401 else _safe(_without_extras(failure.words, request))
    said = f": {words.rstrip('.')}" if words else ""
    return f"The server at {_address()} {failure.what}{said}."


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


def _address() -> str:
    """Without a password or a query."""
    parts = urlsplit(base_url())
    return _safe(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")


def _safe(said: object) -> str:
    text = str(said)
    if key := _key():
        whole = len(key) < _SHORTEST_SECRET
        text = re.sub(rf"\b{re.escape(key)}\b" if whole else re.escape(key), "[key]", text)
    return bounded(text, 300)
