"""What to do about a request that a server has refused."""

import re
from typing import Any

from epcaw_sim.teams.llm.responses import ServerFailure

_SET = "--set team.server."
_BOUND = r"maxLength|m(in|ax)Items|['\"`]m(in|ax)imum\b|(schema|keyword).*\bm(in|ax)imum\b"
# A field of the request, the words with which servers blame it, and the remedy. The first that
# fits is given.
_REMEDIES = (
    ("seed", r"\bseed\b", f"Send no seed, with {_SET}seed=false."),
    ("reasoning_effort", r"reasoning.effort", "Change or remove team.server.reasoning_effort."),
    ("response_format", _BOUND, f"Send schemas with no bounds, with {_SET}bounds=false."),
    ("response_format", r"response.format|schema", f"Send no schema, with {_SET}structured=false."),
    ("model", r"max_\w*tokens.*(too large|less than)", "Lower team.server.reply_tokens."),
    ("max_tokens", r"use .?max_completion_tokens", f"Use {_SET}reasoning=true."),
    ("max_completion_tokens", r"max_completion_tokens", f"Use {_SET}reasoning=false."),
    (
        "temperature",
        r"temperature",
        f"Change team.server.temperature, or send none with {_SET}reasoning=true.",
    ),
)


def advice(failure: ServerFailure, request: dict[str, Any], url: str, key: str) -> str:
    """`url` and `key` are the names of their variables."""
    model, words = request["model"], failure.words
    if re.search(r"moderation|content (management|filter)", words, re.IGNORECASE):
        return "Its filter stopped a prompt. Relax the filter, or name another team.model."
    if failure.status in (401, 403):
        return f"Check {key}."
    if failure.status == 402:
        return f"The credit or quota of {key} is spent."
    if failure.status == 404:
        return (
            f"Check that it has the team.model {model!r}, and that {url} ends as its "
            "docs say, usually in /v1."
        )
    for name in request.get("extra_body", ()):
        if re.search(rf"\b{re.escape(name)}\b", words):
            return f"Change or remove {name!r} in team.server.extra_body."
    for field, blame, remedy in _REMEDIES:
        if field in request and re.search(blame, words, re.IGNORECASE | re.DOTALL):
            return remedy
    return f"Check team.model, which is {model!r}, and the keys under team.server."
