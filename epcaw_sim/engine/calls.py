"""Checks the calls that a decision reports, which are counted, scored and logged."""

from collections.abc import Sequence
from typing import get_args

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.decision import Call, CallStatus
from epcaw_sim.core.site import Site
from epcaw_sim.errors import InputError


def check_calls(site: Site, robots: int, calls: Sequence[Call]) -> None:
    for call in calls:
        check_index(call.robot, robots, "robot")
        for tokens in (call.prompt_tokens, call.reply_tokens):
            check_index(tokens, 2**31, "count of tokens")
        texts = (call.role, call.task, call.prompt, call.reply, call.problem, call.reasoning)
        if not all(isinstance(text, str) for text in texts):
            raise InputError(
                "A call's role, task, prompt, reply, problem and reasoning must be text."
            )
        if call.status not in get_args(CallStatus):
            raise InputError(f"A call's status is one of {', '.join(get_args(CallStatus))}.")
        for said in call.statements:
            check_index(said.fact, len(site.facts), "fact")
            check_index(said.value, site.facts[said.fact]["values"], "value")
            if not 0 <= said.probability <= 1:
                raise InputError("A call's stated probabilities must be between 0 and 1.")
