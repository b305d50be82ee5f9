"""The game's tools. Their signatures and docstrings give every harness its schemas."""

import inspect
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from epcaw_sim.errors import did_you_mean
from epcaw_sim.teams.llm.quoting import bounded, quoted


class BadCall(Exception):
    """Tells the agent what is wrong with a call, which has changed nothing."""


class Tools:
    """Each public method is a tool."""

    def recall(self, about: str | None = None) -> str:
        """Read your evidence and the ledger. This doesn't end the turn.

        Args:
            about: An item, a product or a zone. Leave it out for all that you have seen and heard.
        """
        return self._call("recall", about=about)

    def check(self, zone: str) -> str:
        """Drive to a zone and scan it twice. Your next turn comes when that is done.

        Args:
            zone: The zone's name.
        """
        return self._call("check", zone=zone)

    def ask_supervisor(self, about: str) -> str:
        """Spend one of the team's few questions. The answer is certain, and takes some steps.

        Args:
            about: An item, to learn its place; or "order", for what an ambiguous order means.
        """
        return self._call("ask_supervisor", about=about)

    def fetch(self, item: str, zone: str, probability: float) -> str:
        """Drive to a zone, pick an item and deliver it. If it isn't there, you get another turn.

        Args:
            item: One of the order's items.
            zone: The zone to fetch it from.
            probability: The chance, from 0 to 1, that the item is in that zone now.
        """
        return self._call("fetch", item=item, zone=zone, probability=probability)

    def hand_over(self, robot: int, item: str, zone: str, probability: float) -> str:
        """Pass your order to a free robot, which fetches the item in your place.

        Args:
            robot: That robot's number.
            item: One of the order's items.
            zone: The zone to fetch it from.
            probability: The chance, from 0 to 1, that the item is in that zone now.
        """
        return self._call("hand_over", robot=robot, item=item, zone=zone, probability=probability)

    def refuse(self) -> str:
        """Give up your order. It counts as missed, and you are free for the next."""
        return self._call("refuse")

    def say(self, text: str, to: int | None = None) -> str:
        """Talk to other robots by radio. This doesn't end the turn: wait for a reply.

        Args:
            text: At most 400 characters.
            to: One robot's number. Leave it out to tell them all.
        """
        return self._call("say", text=text, to=to)

    def answer(self, item: str, chances: dict[str, float]) -> str:
        """Say where an item is, when a turn asks that.

        Args:
            item: The item that was asked about.
            chances: From 0 to 1, by zone's name or "missing". Places left out share what is left.
        """
        return self._call("answer", item=item, chances=chances)

    def wait(self, steps: int | None = None) -> str:
        """End the turn, and go on with whatever you were doing. News brings you another turn.

        Args:
            steps: The most to wait for, if you have an order to decide on.
        """
        return self._call("wait", steps=steps)

    def _call(self, name: str, /, **arguments: Any) -> str:
        raise NotImplementedError


NAMES = tuple(name for name in vars(Tools) if not name.startswith("_"))


def schemas(choices: Mapping[tuple[str, str], Sequence[Any]] | None = None) -> list[dict[str, Any]]:
    """In OpenAI's form. `choices` lists the values of some arguments, by tool and argument."""
    functions = {name: deepcopy(_schema(name)) for name in NAMES}
    for (name, argument), values in (choices or {}).items():
        if values:
            functions[name]["parameters"]["properties"][argument]["enum"] = list(values)
    return [{"type": "function", "function": function} for function in functions.values()]


def checked_arguments(name: object, arguments: object) -> dict[str, Any]:
    if not isinstance(name, str) or name not in NAMES:
        hint = did_you_mean(str(name), NAMES)
        raise BadCall(f"There is no tool {quoted(str(name))}.{hint} There are: {', '.join(NAMES)}.")
    model = _arguments_of(name)
    try:
        if isinstance(arguments, str):
            return model.model_validate_json(arguments.strip() or "{}").model_dump()
        return model.model_validate(arguments).model_dump()
    except ValidationError as error:
        first = error.errors()[0]
        where = bounded(".".join(map(str, first["loc"])), 60) or "the arguments"
        usage = f"{name} takes {', '.join(model.model_fields) or 'no arguments'}"
        raise BadCall(f"{quoted(where)[1:-1]}: {first['msg']}. {usage}.") from None


@cache
def _arguments_of(name: str) -> type[BaseModel]:
    _, *parameters = inspect.signature(getattr(Tools, name)).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in parameters
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    return create_model(name, __config__=config, **fields)


@cache
def _schema(name: str) -> dict[str, Any]:
    description, _, arguments = (inspect.getdoc(getattr(Tools, name)) or "").partition("Args:")
    meanings = dict(re.findall(r"(\w+): (.*)", arguments))
    whole, properties = _arguments_of(name).model_json_schema(), {}
    for argument, schema in whole["properties"].items():
        plain = schema.get("anyOf", [schema])[0]  # some servers refuse a choice of types
        kept = {key: plain[key] for key in ("type", "additionalProperties") if key in plain}
        properties[argument] = kept | {"description": meanings[argument]}
    parameters = {"type": "object", "properties": properties, "required": whole.get("required", [])}
    return {"name": name, "description": description.strip(), "parameters": parameters}
