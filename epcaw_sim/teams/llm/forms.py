"""The shape that each reply must have. A reply is only ever parsed as JSON and checked."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    create_model,
)

from epcaw_sim.core.arrays import Array
from epcaw_sim.teams.llm.quoting import SENTENCE_LENGTH, bounded, quoted

# Servers hold a model to the bounds of an integer, and not to those of a float.
_PERCENT = Annotated[int, Field(ge=0, le=100)]
_ANY_PERCENT = Annotated[
    float, Field(ge=0, le=100), WithJsonSchema({"type": "integer", "minimum": 0, "maximum": 100})
]
_GRADE = Annotated[int, Field(ge=1, le=5)]
# A longer sentence is cut, and not refused.
_SENTENCE = Annotated[str, Field(pattern=r"\S")]
_MOST_PLACES = 12  # named in one reply, which then fits in the usual 400 tokens
_MOST_STARTS = 200  # of objects, that are tried in one reply
_BOUNDS = ("minimum", "maximum", "maxLength", "minItems", "maxItems")
# OpenAI's strict schemas refuse a choice that JSON has to escape. A label has no line breaks.
_LOOKALIKES = str.maketrans({'"': "″", "\\": "∖"})


class Unusable(Exception):
    """Says what is wrong with a reply, in words that hold nothing of the reply."""


@dataclass(frozen=True)
class Form:
    model: type[BaseModel]
    outline: str  # for the prompt, since a model never sees the schema

    def schema(self, bounds: bool = True) -> dict[str, Any]:
        """Without `bounds` a reply is still held to them, when it is read."""
        schema = self.model.model_json_schema()
        for part in (schema, *schema.get("$defs", {}).values()):
            for field in part["properties"].values():
                if field.pop("pattern", None):  # servers differ in the patterns that they take
                    field["maxLength"] = SENTENCE_LENGTH
                for keyword in () if bounds else _BOUNDS:
                    field.pop(keyword, None)
        return schema

    def read(self, reply: str) -> dict[str, Any]:
        """Thoughts, a code fence or a sentence may surround the object."""
        text = reply.rpartition("</think>")[2]
        if not text.strip():
            raise Unusable("the reply is empty")
        try:
            return self.model.model_validate_json(self._object_in(text), strict=True).model_dump()
        except ValidationError as error:
            raise Unusable(_problem(error)) from None

    def _object_in(self, text: str) -> str:
        return text[text.find("{") : text.rfind("}") + 1]


class _Chances(Form):
    """Of the exam, where a model with no schema may show its working first."""

    def read(self, reply: str) -> dict[str, Any]:
        answer = super().read(reply)
        if not any(answer.values()):
            raise Unusable("every percent is 0, and they must add up to 100")
        return answer

    def _object_in(self, text: str) -> str:
        """The last."""
        for start in reversed(list(re.finditer(r'\{\s*"', text))[-_MOST_STARTS:]):
            with suppress(ValueError, RecursionError):
                return text[start.start() : json.JSONDecoder().raw_decode(text, start.start())[1]]
        return text


def proposals(items: Sequence[str], zones: Sequence[str], robots: Sequence[int], most: int) -> Form:
    respelt = _respelt([*items, *zones])
    fields = {"item": _name_among(items, respelt), "zone": _name_among(zones, respelt)}
    if len(robots) > 1:
        fields["robot"] = _one_of(robots)
    plan = _object("plan", fields | {"percent": _PERCENT})
    plans = Annotated[list[plan], Field(min_length=1, max_length=most)]  # type: ignore[valid-type]
    robot = '"robot": NUMBER, ' if len(robots) > 1 else ""
    outline = f'{{"plans": [{{"item": "NAME", "zone": "NAME", {robot}"percent": 0-100}}, ...]}}'
    return Form(_object("proposals", {"plans": plans}), outline + _spellings(respelt))


def whereabouts(places: Sequence[str]) -> Form:
    respelt = _respelt(places)
    entry = _object("place", {"place": _name_among(places, respelt), "percent": _PERCENT})
    most = min(len(places), _MOST_PLACES)
    entries = Annotated[list[entry], Field(min_length=1, max_length=most)]  # type: ignore[valid-type]
    outline = f'{{"places": [{{"place": "NAME", "percent": 0-100}}, ... up to {most}]}}'
    return Form(_object("whereabouts", {"places": entries}), outline + _spellings(respelt))


def completed(named: dict[int, float], places: int) -> Array:
    """The places that were left out share what is left. Too much, or too little, is scaled."""
    left = max(0.0, 1 - sum(named.values())) / max(1, places - len(named))
    shares = np.array([named.get(place, left) for place in range(places)])
    return shares / shares.sum() if shares.any() else np.full(places, 1 / places)


def scores(plans: Sequence[str], peers: Sequence[str], remark: bool = False) -> Form:
    """For each plan a score, and one predicted for each peer; and perhaps a sentence."""
    marks = dict.fromkeys(("score", *peers), _GRADE)
    fields: dict[str, Any] = dict.fromkeys(plans, _object("marks", marks))
    outline = dict.fromkeys(plans, _outline(dict.fromkeys(marks, "1-5")))
    if remark:
        fields["remark"], outline["remark"] = _SENTENCE, '"ONE SENTENCE"'
    return Form(_object("scores", fields), _outline(outline))


def percents(names: Sequence[str]) -> Form:
    outline = _outline(dict.fromkeys(names, "0-100"))
    return Form(_object("percents", dict.fromkeys(names, _PERCENT)), outline)


def chances(options: Sequence[str]) -> Form:
    """A percent for each option, which may be any text. They are read in the options' order."""
    respelt = _respelt(options)
    spellings = [respelt.get(option, option) for option in options]
    fields = {
        f"option{index}": Annotated[
            _ANY_PERCENT, Field(validation_alias=AliasChoices(spelling, option))
        ]
        for index, (option, spelling) in enumerate(zip(options, spellings, strict=True))
    }
    outline = ", ".join(f"{quoted(spelling)}: PERCENT" for spelling in spellings)
    return _Chances(_object("chances", fields), f"{{{outline}}}")


def percent_reply(options: Sequence[str], shares: Sequence[float]) -> str:
    """The reply to `chances` that is nearest to these shares, and adds up to 100."""
    percents = [int(100 * share) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda at: percents[at] - 100 * shares[at])
    for index in by_remainder[: 100 - sum(percents)]:
        percents[index] += 1
    respelt = _respelt(options)
    named = (f"{quoted(respelt.get(o, o))}: {p}" for o, p in zip(options, percents, strict=True))
    return f"{{{', '.join(named)}}}"


def sentence(name: str) -> Form:
    return Form(_object(name, {name: _SENTENCE}), _outline({name: '"ONE SENTENCE"'}))


def _object(title: str, fields: dict[str, Any]) -> type[BaseModel]:
    """The schema requires every field and allows no other, as OpenAI's strict ones must.

    A server may not enforce it, and another key in a reply is then passed over.
    """
    required: dict[str, Any] = {name: (kind, ...) for name, kind in fields.items()}
    config = ConfigDict(extra="ignore", json_schema_extra={"additionalProperties": False})
    return create_model(title, __config__=config, **required)


def _respelt(names: Sequence[str]) -> dict[str, str]:
    """For each name that a schema can't hold, a spelling that is no other name's."""
    respelt: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if (spelling := name.translate(_LOOKALIKES)) != name:
            while spelling in names or spelling in respelt.values():
                spelling += "*"
            respelt[name] = spelling
    return respelt


def _spellings(respelt: dict[str, str]) -> str:
    return "".join(f"\nWrite {quoted(name)} as {quoted(way)}." for name, way in respelt.items())


def _name_among(names: Sequence[str], respelt: dict[str, str]) -> Any:
    """A reply may spell a name either way, and is read as the name itself."""
    meant = {respelt.get(name, name): name for name in names}

    def restore(said: object) -> object:
        return meant.get(said, said) if isinstance(said, str) else said

    return Annotated[_one_of(names), BeforeValidator(restore, _one_of(list(meant)))]


def _one_of(values: Sequence[str | int]) -> Any:
    return Literal[tuple(values)]


def _outline(fields: dict[str, str]) -> str:
    return "{" + ", ".join(f"{json.dumps(name)}: {kind}" for name, kind in fields.items()) + "}"


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return "the reply is not valid JSON"
    where = ".".join(map(str, first["loc"]))
    if first["type"] == "literal_error":
        return f"{where} is not one of those listed"
    if first["type"] == "string_pattern_mismatch":
        return f"{where} is empty"
    return bounded(f"{where}: {first['msg'].lower()}", SENTENCE_LENGTH)
