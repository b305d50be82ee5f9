"""A question of the exam, in the shape of a turn, for an agent that has `play(turn)`."""

import json
from contextlib import suppress
from typing import Any

from epcaw_sim.exam.papers import ExamQuestion
from epcaw_sim.exam.sitting import read_reply
from epcaw_sim.teams.game.turn import MOST_CALLS
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.spending import current_purse

_RULES = (
    "This is a question of an exam, and stands by itself. Reply with the JSON object that it asks "
    "for, or give that object to the tool answer as its chances."
)


class ExamTurn:
    kind, robot, step = "exam", 0, 0

    def __init__(self, question: ExamQuestion) -> None:
        self.rules, self.situation = _RULES, question.prompt
        self.text, self.done = f"{_RULES}\n\n{question.prompt}", False
        self._question, self._form = question, forms.chances(question.options)
        self._calls_left, self._reply, self._reasoning = MOST_CALLS, "", ""
        self._tokens = {"prompt_tokens": 0, "reply_tokens": 0}

    @property
    def tools(self) -> list[dict[str, Any]]:
        chances = self._form.schema() | {"description": "The percent chance of each answer."}
        parameters = {"type": "object", "properties": {"chances": chances}, "required": ["chances"]}
        function = {"name": "answer", "description": "Answer the question."}
        return [{"type": "function", "function": function | {"parameters": parameters}}]

    def call(self, name: str, arguments: Any = None, /, **named: Any) -> str:
        if self.done:
            return "Error: This turn is over."
        self._calls_left -= 1
        self.done = name == "wait" or not self._calls_left
        if name == "wait":
            return "The question is left unanswered."
        if name != "answer":
            return "Error: This turn only asks a question. Call answer."
        reply = _chances_in(named if arguments is None else arguments)
        try:
            self._form.read(reply)
        except forms.Unusable as problem:
            return f"Error: {problem}. The chances are {self._form.outline}."
        self._reply, self.done = reply, True
        return "Noted."

    def note(
        self,
        reasoning: str | None = "",
        prompt_tokens: int | None = 0,
        reply_tokens: int | None = 0,
    ) -> None:
        self._reasoning = f"{self._reasoning}\n{reasoning or ''}".strip()
        for name, count in zip(self._tokens, (prompt_tokens, reply_tokens), strict=True):
            self._tokens[name] += int(count or 0)
            current_purse().charge(int(count or 0))

    def line(self) -> dict[str, Any]:
        """Of the file of answers. With no call of the tool, a reply that was noted counts."""
        chances = read_reply(self._reply or self._reasoning, self._question.options)
        return {
            "id": self._question.id,
            "probabilities": None if chances is None else chances.tolist(),
            "reply": self._reply,
            "reasoning": self._reasoning,
            **self._tokens,
        }


def _chances_in(arguments: Any) -> str:
    """As JSON. It is empty if the arguments hold none."""
    with suppress(TypeError, ValueError, KeyError, RecursionError):
        given = json.loads(arguments) if isinstance(arguments, str) else arguments
        return json.dumps(given["chances"], default=float)
    return ""
