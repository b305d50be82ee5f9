"""A game as one conversation, in which each tool's result brings the next turn."""

from typing import Any

from epcaw_sim.episodes.game import Game
from epcaw_sim.teams.game.tools import Tools
from epcaw_sim.teams.game.turn import Turn

# One conversation that played several robots would pool their evidence for nothing.
FIRST_ROBOT = (0,)


class Conversation(Tools):
    def __init__(self, game: Game) -> None:
        self.game, self.calls = game, 0
        self._turn: Turn | None = next(game, None)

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
        result = self._turn.call(name, arguments)
        if not self._turn.done:
            return result
        self._turn = next(self.game, None)
        return f"{result}\n\n{self._ending() if self._turn is None else self._turn.situation}"

    def _call(self, name: str, /, **arguments: Any) -> str:
        return self.call(name, arguments)

    def _ending(self) -> str:
        summary = self.game.summary()
        return f"The game is over: {summary['on_time']} of {summary['orders']} orders were on time."
