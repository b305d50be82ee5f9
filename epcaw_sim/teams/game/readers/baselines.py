"""Agents that don't reason about chances. None tries the same place twice for one order."""

from random import Random

from epcaw_sim.teams.game.readers.page import TurnText
from epcaw_sim.teams.game.turn import Turn


class _Baseline:
    def reset(self, seed: int) -> None:
        self._lot = Random(seed)
        self._tried: set[tuple[int, str, int]] = set()  # order, item and zone

    def play(self, turn: Turn) -> None:
        page = TurnText(turn.text)
        if page.asks:
            for item in page.items:
                turn.call("answer", item=item, chances=self._belief(page, item))
        elif page.decides and (items := [i for i in page.items if i not in page.reserved]):
            choices = [
                (item, zone)
                for item in items
                for zone in page.trips
                if (page.order, item, zone) not in self._tried
            ]
            if (choice := self._choose(page, choices)) is None:
                turn.call("refuse")
                return
            self._tried.add((page.order, *choice))
            item, zone = choice[0], page.zones[choice[1]]
            chance = self._belief(page, item).get(zone, 1 / (len(page.zones) + 1))
            turn.call("fetch", item=item, zone=zone, probability=chance)

    def _belief(self, page: TurnText, item: str) -> dict[str, float]:
        """Naming no place makes them all alike."""
        return {}

    def _choose(self, page: TurnText, choices: list[tuple[str, int]]) -> tuple[str, int] | None:
        raise NotImplementedError


class FirstReader(_Baseline):
    def _choose(self, page: TurnText, choices: list[tuple[str, int]]) -> tuple[str, int] | None:
        return next(iter(choices), None)


class RandomReader(_Baseline):
    def _choose(self, page: TurnText, choices: list[tuple[str, int]]) -> tuple[str, int] | None:
        return self._lot.choice(choices) if choices else None


class LedgerReader(_Baseline):
    """Takes an item's last count or sighting for the truth, and goes by the freshest."""

    def _belief(self, page: TurnText, item: str) -> dict[str, float]:
        return {[*page.zones, "missing"][_latest(page, item)[1]]: 1.0}

    def _choose(self, page: TurnText, choices: list[tuple[str, int]]) -> tuple[str, int] | None:
        believed = [
            (item, zone)
            for item, zone in choices
            if zone == _latest(page, item)[1]
            and page.trips[zone][1] <= page.deadline - page.step
            and item not in page.too_heavy
        ]
        return max(believed, key=lambda choice: _latest(page, choice[0])[0], default=None)


def _latest(page: TurnText, item: str) -> tuple[int, int]:
    """The step and the place."""
    return [(step, at) for step, kind, at in page.items[item] if kind in ("counted", "seen")][-1]
