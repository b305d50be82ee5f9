"""A stand-in for the model, which costs nothing, so that a run's cost can be estimated."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from random import Random
from typing import Any, NamedTuple

from epcaw_sim.teams.llm.forms import Form
from epcaw_sim.teams.llm.responses import Response
from epcaw_sim.teams.llm.spending import tokens_in

_SENTENCE = "This stands for a sentence of about the length that a model would write here."

_rehearsing: ContextVar[bool] = ContextVar("rehearsing", default=False)


class Cost(NamedTuple):
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens

    def __str__(self) -> str:
        calls, prompt, reply = (f"{int(float(f'{count:.2g}')):,}" for count in self)
        return f"about {calls} calls, with {prompt} prompt tokens and {reply} reply tokens"


@contextmanager
def rehearsing() -> Iterator[None]:
    token = _rehearsing.set(True)
    try:
        yield
    finally:
        _rehearsing.reset(token)


def is_rehearsal() -> bool:
    return _rehearsing.get()


def stand_in(prompt: str, form: Form) -> Response:
    reply = reply_by_lot(form.schema(), prompt)
    return Response(reply, tokens_in(prompt), tokens_in(reply))


def reply_by_lot(schema: dict[str, Any], seed: str) -> str:
    """A valid one."""
    return json.dumps(_instance(schema, schema.get("$defs", {}), Random(seed)))


def _instance(schema: dict[str, Any], parts: dict[str, Any], lot: Random) -> Any:
    if "$ref" in schema:
        return _instance(parts[schema["$ref"].rpartition("/")[2]], parts, lot)
    if "const" in schema or "enum" in schema:
        return lot.choice(schema.get("enum") or [schema["const"]])
    if schema["type"] == "object":
        return {name: _instance(part, parts, lot) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [_instance(schema["items"], parts, lot) for _ in range(schema["maxItems"])]
    return _SENTENCE if schema["type"] == "string" else lot.randint(1, schema["maximum"])
