"""One request to an OpenAI-compatible server. Only the client ever holds the key."""

import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from epcaw_sim.errors import InputError
from epcaw_sim.extras import require_extra
from epcaw_sim.teams.llm.quoting import bounded

if TYPE_CHECKING:
    from openai import APIStatusError, OpenAI

_CONNECT_SECONDS = 5
_LONGEST_REPLY = 50_000  # characters
_SHORTEST_SECRET = 8  # a shorter key may be a word of an honest reply
_PASSING = (408, 409, 425, 429)  # and every status from 500 up
# The transport's names for errors after which the server may well be there still.
_DROPPED = ("ReadError", "WriteError", "RemoteProtocolError", "DecodingError")


class ServerError(InputError):
    """No retry would help, so the whole run ends."""


@dataclass(frozen=True)
class Response:
    reply: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cut_off: bool = False
    failure: str = ""  # why the server gave no reply
    wait: float = 0  # seconds that it asked for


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


def send(request: dict[str, Any], timeout: float) -> Response:
    import openai

    try:
        raw = _client(base_url(), _key(), timeout).chat.completions.with_raw_response.create(
            **request
        )
        return _response(raw.text)
    except openai.APIStatusError as error:
        passing = error.status_code in _PASSING or error.status_code >= 500
        if not passing or error.code == "insufficient_quota":
            raise _refusal(error, request["model"]) from None
        asked = error.response.headers.get("retry-after", "")
        wait = float(asked) if re.fullmatch(r"\d{1,9}(\.\d+)?", asked) else 0
        return Response(failure=f"the server answered {error.status_code}", wait=wait)
    except openai.APIConnectionError as error:
        return Response(failure=_interruption(error))


def check_model(model: str, timeout: float) -> None:
    """A server with one model may answer to any name, and results would bear the wrong one."""
    import openai

    try:
        listing = _client(base_url(), _key(), timeout).models.with_raw_response.list()
        (only,) = json.loads(listing.text)["data"]
        names = [only["id"], only["id"].removesuffix(":latest"), *only.get("aliases", ())]
    except openai.APIConnectionError as error:
        _interruption(error)
        return
    except (openai.APIError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return  # it has many models, or lists none: the first request will tell
    if model not in names:
        raise ServerError(
            f"The server at {_address()} has no model {model!r}. Its one model is "
            f"{_safe(names[0])!r}: name that with --set team.model=NAME."
        )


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


def _response(body: str) -> Response:
    try:
        data = json.loads(body)
        choice, usage = data["choices"][0], data.get("usage") or {}
        reply = (choice["message"].get("content") or "").encode(errors="replace").decode()
        counts = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
        cut_off = choice.get("finish_reason") == "length"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Response(failure="the server's answer is not a chat completion")
    if len(_key()) >= _SHORTEST_SECRET:
        reply = reply.replace(_key(), "[key]")
    prompt, written = (n if type(n) is int and 0 <= n < 2**31 else 0 for n in counts)
    return Response(reply[-_LONGEST_REPLY:], prompt, written, cut_off)


def _interruption(error: Exception) -> str:
    """Raises unless the server had taken the connection."""
    cause = type(error.__cause__).__name__
    if cause.endswith("Timeout") and cause != "ConnectTimeout":
        return "the server timed out"
    if cause in _DROPPED:
        return "the server dropped the connection"
    raise ServerError(
        f"The server at {_address()} can't be reached ({_safe(error.__cause__ or error)}). "
        "Start it, or correct OPENAI_BASE_URL."
    ) from None


def _refusal(error: "APIStatusError", model: str) -> ServerError:
    advice = {
        401: "Check OPENAI_API_KEY.",
        403: "Check OPENAI_API_KEY.",
        404: f"Check that it has the model {model!r}, and that OPENAI_BASE_URL ends as its docs "
        "say, usually in /v1.",
        429: "The key's quota is spent.",
    }.get(error.status_code, f"Check the model's name, {model!r}, and the keys under team.server.")
    said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    # An answer about a key may quote a part of it.
    words = "" if error.status_code == 401 or not said else f": {_safe(said).rstrip('.')}"
    return ServerError(f"The server at {_address()} answered {error.status_code}{words}. {advice}")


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
