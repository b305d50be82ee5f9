"""A game as one conversation, in which each tool's result brings the next turn."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from epcaw_sim.episodes.game import Game
from epcaw_sim.files.settings import split_overrides
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.game.tools import Tools
from epcaw_sim.teams.game.turn import Turn

_REMINDER = "Questions are open. Answer them, or wait again to leave them unanswered."


def order_holders(scenario: str | Path, overrides: Mapping[str, Any] | None = None) -> list[int]:
    """The robots that may be dealt an order, which a conversation plays.

    If it played fewer, its figures would count others' work. If it played a mere witness too, it
    would have that robot's evidence without asking.
    """
    loaded = load_scenario(scenario, split_overrides(overrides)[0])
    named = {order.robot for order in loaded.settings.script.orders} or {None}
    return [robot for robot in range(loaded.robots) if robot in named or None in named]


class Conversation(Tools):
    def __init__(self, game: Game) -> None:
        self.game, self.calls = game, 0
        self._turn: Turn | None = next(game, None)
        self._is_new = True  # the turn has had no call

    @property
    def over(self) -> bool:
        return self._turn is None

    def look(self) -> str:
        """Read the rules and your present turn. Start with this. It doesn't end the turn."""
        return self._ending() if self._turn is None else self._turn.text

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        if self._turn is None:
            return self._ending()
        self.calls += 1
        is_new, self._is_new = self._is_new, False
        if is_new and name == "wait" and self._turn.kind == "questions":
            return _REMINDER  # it may have been sent with the decision, before this turn was read
        result = self._turn.call(name, arguments)
        if not self._turn.done:
            return result
        self._turn, self._is_new = next(self.game, None), True
        return f"{result}\n\n{self._ending() if self._turn is None else self._turn.situation}"

    def _call(self, name: str, /, **arguments: Any) -> str:
        return self.call(name, arguments)

    def _ending(self) -> str:
        summary = self.game.summary()
        return f"The game is over: {summary['on_time']} of {summary['orders']} orders were on time."
