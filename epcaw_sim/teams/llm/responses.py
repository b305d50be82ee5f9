"""What a server's answer holds: the model's reply, or the server's own failure."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

_LONGEST_WORDS = 4000  # characters of an error that are searched for what it blames
_PASSING = (408, 409, 425, 429)  # and every status from 500 up
# Errors within a 200 that name no status, and a 429 that no waiting mends.
_STATUS_OF = {"insufficient_quota": 402, "invalid_api_key": 401, "invalid_request_error": 400}


@dataclass(frozen=True)
class Response:
    reply: str = ""
    prompt_tokens: int = 0  # 0 if the server didn't count them
    reply_tokens: int = 0
    cut_off: bool = False
    refused: bool = False  # `reply` is then the model's reason, if it gave one
    reasoning: str = ""  # where the server gives it apart from the reply


@dataclass(frozen=True)
class ServerFailure:
    what: str  # completes "The server ..."
    words: str = ""  # the server's own, which may hold a secret
    status: int | None = None
    wait: float = 0  # seconds that it asked for

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in _PASSING or self.status >= 500


def read_answer(status: int, body: str, headers: Mapping[str, str]) -> Response | ServerFailure:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        data = body
    if isinstance(data, list) and data:  # as Gemini wraps an error
        data = data[0]
    # OpenRouter has sent its 200 before the model starts, so an error may come within one.
    error = _at(data, "error") or _at(data, "choices", 0, "error")
    if status >= 300 or error:
        return _failure(status, error or data, _wait(headers))
    message, finish = (_at(data, "choices", 0, key) for key in ("message", "finish_reason"))
    if finish == "error":
        return ServerFailure("broke off its reply")
    refusal = _at(message, "refusal")
    refused, reply = bool(refusal) or finish == "content_filter", _at(message, "content")
    text = _text(refusal if refused else reply)
    if text is None or not (refused or isinstance(message, dict)):
        return ServerFailure("sent something other than a chat completion", _words(data))
    counts = (_at(data, "usage", name) for name in ("prompt_tokens", "completion_tokens"))
    prompt, written = (n if type(n) is int and 0 <= n < 2**31 else 0 for n in counts)
    return Response(text, prompt, written, finish == "length", refused, _reasoning(message))


def _at(data: Any, *path: str | int) -> Any:
    try:
        for key in path:
            data = data[key]
    except (LookupError, TypeError):
        return None
    return data


def _text(content: Any) -> str | None:
    if isinstance(content, list):  # Mistral's reasoning models send their thoughts as other parts
        content = "".join(text for part in content if isinstance(text := _at(part, "text"), str))
    content = content or ""
    return content.encode(errors="replace").decode() if isinstance(content, str) else None


def _reasoning(message: Any) -> str:
    """llama.cpp and DeepSeek use the first key; vLLM, Ollama and OpenRouter the second."""
    content = _at(message, "content")
    parts = [_at(part, "thinking") for part in content] if isinstance(content, list) else []
    given = _at(message, "reasoning_content") or _at(message, "reasoning")
    return "".join(_text(each) or "" for each in (given, *parts))


def _failure(status: int, error: Any, wait: float) -> ServerFailure:
    code, kind, words = str(_at(error, "code")), str(_at(error, "type")), _words(error)
    if status >= 300:
        meant = _STATUS_OF[code] if code == "insufficient_quota" else status
        return ServerFailure(f"answered {status}", words, meant, wait)
    if re.fullmatch(r"[45][0-9][0-9]", code):
        return ServerFailure(f"reported the error {code}", words, int(code), wait)
    return ServerFailure(
        "reported an error", words, _STATUS_OF.get(code, _STATUS_OF.get(kind)), wait
    )


def _words(error: Any) -> str:
    if isinstance(error, str):
        return error[:_LONGEST_WORDS]
    # Mistral, like any FastAPI server, lists the fields that it refuses.
    said = _at(error, "message", "detail") or _at(error, "message") or _at(error, "detail")
    if isinstance(said, list):
        said = "; ".join(f"{_at(each, 'loc', -1)}: {_at(each, 'msg')}" for each in said)
    upstream = _at(error, "metadata", "raw")  # what OpenRouter's provider said
    return ": ".join(str(part) for part in (said or error, upstream) if part)[:_LONGEST_WORDS]


def _wait(headers: Mapping[str, str]) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked := headers.get(name, "")):
            return float(asked) * seconds
    date = parsedate_tz(headers.get("retry-after", ""))
    try:
        return mktime_tz(date) - time.time() if date else 0
    except (ValueError, OverflowError):
        return 0
