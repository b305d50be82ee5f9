"""`epcaw_sim.GameEnv`"""

import warnings
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from epcaw_sim.adapters.conversation import Conversation, order_holders
from epcaw_sim.episodes.game import text_game
from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.teams.game.tools import Tools
from epcaw_sim.teams.text.rates import Disclosure

_WORST_BRIER = 2


class GameEnv(Tools):
    """A text game for the `environment_factory` of TRL's trainers.

    The reward is the share of orders on time, plus `belief_weight` times a proper score of the
    answers to the fixed questions, which runs from 0 to 1. TRL offers the model every public method
    but `reset` and `get_reward`, so there must be no other.
    """

    def __init__(
        self,
        scenario: str | Path = "stale-records",
        rates: Disclosure = "stated",
        overrides: Mapping[str, Any] | None = None,
        belief_weight: float = 0.0,
    ) -> None:
        if not isinstance(belief_weight, int | float) or not 0 <= belief_weight < float("inf"):
            raise InputError(f"belief_weight is a number from 0 up, not {belief_weight!r}.")
        self._scenario, self._rates, self._overrides = scenario, rates, overrides
        self._belief_weight = float(belief_weight)
        self._conversation: Conversation | None = None

    def reset(self, **row: Any) -> str:
        """Start the game of a dataset's row, by its `seed` and any `scenario`. Returns a turn."""
        if (seed := row.get("seed")) is None:
            message = "The row has no `seed`, so all rows with its prompt play the same game."
            warnings.warn(message, InputWarning, stacklevel=2)
            seed = zlib.crc32(repr(row.get("prompt")).encode()) % 1000  # never a seed for reports
        scenario = row.get("scenario") or self._scenario
        robots = order_holders(scenario, self._overrides)
        game = text_game(scenario, seed, self._rates, self._overrides, robots=robots)
        self._conversation = Conversation(game)
        return f"\n\n{self._conversation.look()}"  # TRL adds it to the end of the prompt

    def get_reward(self) -> float:
        """Turns that are left are waited out, and their questions get the worst marks."""
        summary = self._started().game.summary()
        brier = _WORST_BRIER if summary["fixed_brier"] is None else summary["fixed_brier"]
        return float(summary["success"] + self._belief_weight * (1 - brier / _WORST_BRIER))

    def _call(self, name: str, /, **arguments: Any) -> str:
        return self._started().call(name, arguments)

    def _started(self) -> Conversation:
        if self._conversation is None:
            raise InputError("Call reset(seed=N) first.")
        return self._conversation
