"""Whose turn it is. The turns of one step make up that step's decision."""

from collections.abc import Iterator
from dataclasses import replace

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.stating import ORDER
from epcaw_sim.teams.game.moves import Moves
from epcaw_sim.teams.game.news import deliver_words, gather_news
from epcaw_sim.teams.game.situation import questions_text, rules_text, situation_text
from epcaw_sim.teams.game.state import GameState
from epcaw_sim.teams.game.turn import Turn, TurnKind

_KEPT_TURNS = 2  # for each open order: one to decide, and one to try again


def turns_for_an_order(robots: int) -> int:
    """Beside the one for its questions. There are enough for every peer to reply once."""
    return max(7, robots + 4)


class Referee:
    """For one episode."""

    def __init__(self, briefing: Briefing, seed: int, rates: str) -> None:
        self._game = GameState(briefing, seed)
        self._rules = rules_text(self._game, rates)
        self._dealt: set[int] = set()  # orders
        self._examined: set[int] = set()

    def turns(self, views: Views, others: Decision | None) -> Iterator[Turn]:
        """`others` is what the team of the remaining robots has decided in this step."""
        game = self._game
        game.begin_step(views)
        gather_news(game)
        if others is not None:
            game.respect(others)
        for own in game.robots.values():
            if own.order != NONE and own.order not in self._dealt:
                self._dealt.add(own.order)
                game.turns_left += turns_for_an_order(len(game.robots))
        while (due := self._due()) is not None:
            robot, kind = due
            game.turns_left -= 1
            own, text = game.robots[robot], situation_text(game, robot)
            own.news, own.unread, own.reports = [], 0, False
            yield from self._given(Turn(game, Moves(game, robot), robot, kind, self._rules, text))
            if game.has_decided(robot):
                yield from self._examine(robot)
            deliver_words(game)
        for robot in game.robots:
            if views.robots["deadline"][robot] == views.step + 1:
                yield from self._examine(robot)

    def decision(self) -> Decision:
        game = self._game
        answers = {ORDER: game.answers}
        return replace(
            game.planner.drive(), refused=game.refused, beliefs=answers, calls=game.calls
        )

    def _due(self) -> tuple[int, TurnKind] | None:
        """Replies come first, so that a robot decides on them all. They leave it its last turns."""
        game = self._game
        waiting = {robot: own for robot, own in game.robots.items() if not game.has_decided(robot)}
        undecided = [r for r in game.context.unplanned() if r in waiting and game.has_open_order(r)]
        kept = _KEPT_TURNS * sum(map(game.has_open_order, game.robots))
        for robot, own in waiting.items() if game.turns_left > kept else ():
            if robot not in undecided and (own.unread or own.reports):
                return robot, "reply"
        for robot in undecided if game.turns_left else ():
            own = waiting[robot]
            if (
                own.unread
                or own.reports
                or (own.checking == NONE and own.wake_at <= game.views.step)
            ):
                return robot, "decide"
        return None

    def _examine(self, robot: int) -> Iterator[Turn]:
        """An order's questions are marked at its first plan or its end, so they come then."""
        game, order = self._game, self._game.robots[robot].order
        if order not in self._examined and (items := game.items_wanted(robot)):
            text, moves = questions_text(game, robot, items), Moves(game, robot, items)
            yield from self._given(Turn(game, moves, robot, "questions", self._rules, text))
        self._examined.add(order)

    def _given(self, turn: Turn) -> Iterator[Turn]:
        yield turn
        if not turn.done:
            turn.call("wait")
