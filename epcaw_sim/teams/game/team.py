"""The game as a team, so that it is run, logged and evaluated like any other."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.planning.scoring import PLANNER
from epcaw_sim.teams.description import Description, ShippedTeam, fingerprint_of
from epcaw_sim.teams.game.referee import Referee
from epcaw_sim.teams.game.sharing import merged
from epcaw_sim.teams.game.turn import Turn
from epcaw_sim.teams.llm.overlap import waiting
from epcaw_sim.teams.llm.spending import current_purse
from epcaw_sim.teams.protocol import Team, checked_decision, require_fit
from epcaw_sim.teams.text.rates import HIDDEN, Disclosure, Rates, checked_disclosure

_MOST_AT_ONCE = 256


class GameTeam(ShippedTeam):
    """Robots in `callers` leave their turns to whoever iterates `turns`.

    The rest are each played by an agent that `make_agent` gives, or all by the team `others`.
    """

    control = "cells"

    def __init__(
        self,
        name: str,
        rates: Disclosure,
        description: Description,
        make_agent: Callable[[], Any] | None = None,
        callers: Collection[int] = (),
        others: Team | None = None,
    ) -> None:
        self.name, self.make_agent, self._disclosure = name, make_agent, rates
        self._callers, self._others = callers, others
        self._description = replace(
            description,
            navigator="built-in",
            plans_from=f"each robot's turns, with the rates {rates}",
            compiles=(PLANNER,),
        )
        self._agents: dict[int, Any] = {}

    def reset(self, briefing: Briefing, seed: int) -> None:
        rest = [robot for robot in range(briefing.robots) if robot not in self._callers]
        if self._others is not None:
            self._others.reset(replace(briefing, outsiders=tuple(self._callers)), seed)
            briefing = replace(briefing, outsiders=tuple(rest))
        elif self.make_agent is not None:
            self._agents = {robot: self._agents.get(robot) or self.make_agent() for robot in rest}
            seeds = np.random.SeedSequence(seed).generate_state(briefing.robots).tolist()
            for robot, agent in self._agents.items():
                if hasattr(agent, "reset"):
                    agent.reset(seeds[robot])
        self._referee = Referee(briefing, seed, self._rates)

    def decide(self, views: Views) -> Decision:
        for _ in self.turns(views):
            pass
        return self.decision()

    def turns(self, views: Views) -> Iterator[Turn]:
        """One step's. Then `decision` gives what came of them."""
        self._views, self._theirs = views, None
        if self._others is not None:
            self._theirs = checked_decision(self._others.decide(views))
        for turn in self._referee.turns(views, self._theirs):
            if turn.robot in self._callers:
                yield turn
            else:
                current_purse().require_some()
                with waiting():
                    self._agents[turn.robot].play(turn)

    def decision(self) -> Decision:
        ours = self._referee.decision()
        return (
            ours if self._theirs is None else merged(ours, self._theirs, self._callers, self._views)
        )

    def _describe(self) -> Description:
        return self._description

    def _fit(self, simulation: Simulation) -> None:
        if self._others is not None:
            require_fit(self._others, simulation)
        stated = self._disclosure == "stated"
        self._rates = Rates(simulation.scenario).of_episode() if stated else HIDDEN


def agents_team(name: str, first: Any, make: Callable[[], Any]) -> GameTeam:
    """Of a user's agent, which has `play(turn)`."""
    at_once = getattr(first, "episodes_at_once", 1)
    if type(at_once) is not int or not 1 <= at_once <= _MOST_AT_ONCE:
        raise InputError(f"{name}: episodes_at_once is a whole number from 1 to {_MOST_AT_ONCE}.")
    description = Description(fingerprint=fingerprint_of(first), transcribed=True, overlap=at_once)
    return GameTeam(name, checked_disclosure(getattr(first, "rates", "stated")), description, make)
