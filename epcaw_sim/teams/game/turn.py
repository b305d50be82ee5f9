"""One robot's turn, as an agent is given it."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.decision import Call
from epcaw_sim.errors import InputError
from epcaw_sim.teams.game.moves import Moves
from epcaw_sim.teams.game.state import GameState
from epcaw_sim.teams.game.tools import BadCall, checked_arguments, schemas
from epcaw_sim.teams.llm.spending import current_purse

TurnKind = Literal["decide", "reply", "questions"]

MOST_CALLS = 12  # in a turn, beside one for each question
_WHILE_ASKED = ("recall", "answer", "wait")
_LONGEST_CALL, _LONGEST_REASONING = 4000, 50_000  # characters that a log keeps


class Turn:
    """`text` is all that the robot knows: the game's `rules`, and then its `situation`."""

    def __init__(
        self, game: GameState, moves: Moves, robot: int, kind: TurnKind, rules: str, situation: str
    ) -> None:
        self.robot, self.kind, self.step = robot, kind, game.views.step
        self.rules, self.situation, self.text = rules, situation, f"{rules}\n\n{situation}"
        self._game, self._moves = game, moves
        self._calls_left = MOST_CALLS + len(moves.questions)
        self._next = Call(robot, "agent", kind, self.text)  # what is known of it so far

    def __repr__(self) -> str:
        return f"<Turn of robot {self.robot} at step {self.step}: {self.kind}>"

    @property
    def done(self) -> bool:
        """True once a call has ended it."""
        return self._moves.ended

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        """Every tool, as an OpenAI-style function. Choices are in the warehouse's own order."""
        moves, words = self._moves, self._game.words
        items = [words.items[item] for item in moves.free_items()]
        choices: dict[tuple[str, str], Any] = {
            **{(tool, "zone"): words.zones for tool in ("check", "fetch", "hand_over")},
            **{(tool, "item"): items for tool in ("fetch", "hand_over")},
            ("hand_over", "robot"): moves.free_robots(),
            ("answer", "item"): [words.items[item] for item in moves.questions],
        }
        return schemas(choices)

    def call(self, name: str, arguments: Any = None, /, **named: Any) -> str:
        """Use a tool. Its arguments are named, or are a dict, or the JSON that a model wrote.

        A bad call changes nothing, and its result starts with "Error:" and says what is wrong.
        """
        if self.done:
            return "Error: This turn is over."
        given, problem = named if arguments is None else arguments, ""
        self._moves.stated = []
        try:
            checked = checked_arguments(name, given)
            if self._moves.questions and name not in _WHILE_ASKED:
                raise BadCall("This turn only asks questions. Call answer for each item.")
            result = getattr(self._moves, name)(**checked)
        except BadCall as error:
            result = f"Error: {(problem := str(error))}"
        self._calls_left -= 1
        if not self._calls_left and not self.done:
            result += f" That was this turn's last call. {self._moves.wait(None)}"
        self._log(f"{name}({_spelt(given)})"[:_LONGEST_CALL], result, problem)
        return result

    def note(
        self,
        reasoning: str | None = "",
        prompt_tokens: int | None = 0,
        reply_tokens: int | None = 0,
    ) -> None:
        """Keep a model's thoughts in the log beside the next call, and count its tokens."""
        if not isinstance(reasoning or "", str) or self.done:
            raise InputError(
                "note() takes text and counts of tokens, before the call that ends a turn."
            )
        prompt_tokens, reply_tokens = prompt_tokens or 0, reply_tokens or 0
        for tokens in (prompt_tokens, reply_tokens):
            check_index(tokens, 2**24, "count of tokens")
        known = self._next
        self._next = replace(
            known,
            reasoning=_storable(
                f"{known.reasoning}\n{reasoning or ''}".strip()[-_LONGEST_REASONING:]
            ),
            prompt_tokens=known.prompt_tokens + int(prompt_tokens),
            reply_tokens=known.reply_tokens + int(reply_tokens),
        )
        current_purse().charge(int(prompt_tokens + reply_tokens))

    def _log(self, call: str, result: str, problem: str) -> None:
        self._game.calls.append(
            replace(
                self._next,
                reply=_storable(f"{call}\n{result}"),
                status="invalid" if problem else "valid",
                problem=_storable(problem),
                statements=tuple(self._moves.stated),
            )
        )
        self._next = Call(self.robot, "agent", self.kind, "")


def _spelt(arguments: Any) -> str:
    if isinstance(arguments, str):
        return arguments
    try:
        return json.dumps(arguments, ensure_ascii=False, default=str) if arguments != {} else ""
    except (TypeError, ValueError, RecursionError):
        return "…"


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
