"""Puts an exam's questions to a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.errors import InputError
from epcaw_sim.exam.papers import ExamQuestion
from epcaw_sim.files.settings import TEAM_PREFIX, apply_overrides, validate
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.asking import Asker, Question, Talk
from epcaw_sim.teams.llm.overlap import overlapped
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.rehearsal import Cost, rehearsing
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.llm.spending import OverBudget

_REHEARSED = 50  # questions
_TOKENS_AN_OPTION = 16


def settings_for(
    questions: Sequence[ExamQuestion], model: str, overrides: Mapping[str, Any]
) -> LanguageSettings:
    """By default a reply has room for every option."""
    keys = {key.removeprefix(TEAM_PREFIX): value for key, value in overrides.items()}
    for key in keys:
        if key.lower().partition(".")[0] not in ("server", "cache"):
            raise InputError(
                f"{key}: an exam takes only team.cache and the keys under team.server."
            )
    if not model.strip():
        raise InputError("--model needs the name by which the server knows the model.")
    room = max(400, _TOKENS_AN_OPTION * max(len(question.options) for question in questions))
    usual = {"model": model, "server": {"reply_tokens": room}}
    return validate(LanguageSettings, apply_overrides(usual, keys), "--set")


def sit_exam(
    questions: Sequence[ExamQuestion], settings: LanguageSettings
) -> Iterator[dict[str, Any]]:
    """Each line of answers, as it comes. A spent budget lets the requests under way end first."""
    answer, refusals = _answering(settings), list[OverBudget]()

    def within_budget(question: ExamQuestion) -> dict[str, Any] | None:
        try:
            return None if refusals else answer(question)
        except OverBudget as refusal:
            refusals.append(refusal)
            return None

    lines = overlapped(within_budget, questions, settings.server.concurrency)
    yield from (line for _, line in lines if line is not None)
    if refusals:
        raise refusals[0]


def estimate_cost(questions: Sequence[ExamQuestion], settings: LanguageSettings) -> Cost:
    # An odd stride, and no multiple of five, meets every kind.
    some = questions[:: 1 + 10 * (len(questions) // (10 * _REHEARSED))]
    with rehearsing():
        lines = list(map(_answering(settings), some))
    counts = (sum(line[name] for line in lines) for name in ("prompt_tokens", "reply_tokens"))
    return Cost(len(questions), *(count * len(questions) // len(some) for count in counts))


def read_reply(reply: str, options: Sequence[str]) -> Array | None:
    """Its percents, scaled to add up to 1; None if it is unusable."""
    try:
        percents = np.array(list(forms.chances(options).read(reply).values()))
    except forms.Unusable:
        return None
    return percents / percents.sum()


def _answering(settings: LanguageSettings) -> Callable[[ExamQuestion], dict[str, Any]]:
    asker = Asker(settings, Prompts(None), 0)

    def answer(question: ExamQuestion) -> dict[str, Any]:
        asker.hold([_talk(question)])
        calls = asker.take_calls()
        last = calls[-1]
        chances = None if last.problem else read_reply(last.reply, question.options)
        return {
            "id": question.id,
            "probabilities": None if chances is None else chances.tolist(),
            "model": settings.model,
            "reply": last.reply,
            "reasoning": last.reasoning,
            "problem": last.problem,
            "prompt_tokens": sum(call.prompt_tokens for call in calls),
            "reply_tokens": sum(call.reply_tokens for call in calls),
        }

    return answer


def _talk(question: ExamQuestion) -> Talk[None]:
    form = forms.chances(question.options)
    yield [Question(0, "", "exam", question.prompt, form, series=question.id)]
