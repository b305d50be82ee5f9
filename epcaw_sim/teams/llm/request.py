"""The fields of a request. The cache knows a reply by them, so the default ones must not change."""

from typing import Any

from epcaw_sim.teams.llm.forms import Form
from epcaw_sim.teams.llm.settings import RobotsModel


def request_for(
    settings: RobotsModel, messages: list[dict[str, str]], seed: int, task: str, form: Form
) -> dict[str, Any]:
    options = settings.server
    request: dict[str, Any] = {"model": settings.model, "messages": messages}
    if options.seed:
        request["seed"] = seed
    if options.reasoning:
        request["max_completion_tokens"] = options.reply_tokens
    else:
        request |= {"max_tokens": options.reply_tokens, "temperature": options.temperature}
    if options.reasoning_effort:
        request["reasoning_effort"] = options.reasoning_effort
    if options.structured:
        schema = {"name": task, "strict": True, "schema": form.schema(options.bounds)}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    if options.extra_body:
        request["extra_body"] = options.extra_body
    return request
