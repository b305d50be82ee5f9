"""`epcaw_sim.text_game`"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from epcaw_sim.core.arguments import as_robots, check_index
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import LOG
from epcaw_sim.files.settings import Table, split_overrides
from epcaw_sim.replay.sinks import Sink
from epcaw_sim.replay.writer import LogWriter
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.description import Description, access_of, name_of
from epcaw_sim.teams.episode import start
from epcaw_sim.teams.game.team import GameTeam
from epcaw_sim.teams.game.turn import Turn
from epcaw_sim.teams.load import as_team
from epcaw_sim.teams.protocol import seat
from epcaw_sim.teams.text.rates import Disclosure, checked_disclosure


class Game:
    """Iterate over it for its turns. A turn that is left unfinished counts as a `wait`."""

    def __init__(self, simulation: Simulation, team: GameTeam, log: str | Path | None) -> None:
        self.turns = 0  # that the caller has been given
        self._simulation, self._turns = simulation, _play(simulation, team, log)

    def __iter__(self) -> Iterator[Turn]:
        return self

    def __next__(self) -> Turn:
        turn = next(self._turns)
        self.turns += 1
        return turn

    def summary(self) -> dict[str, Any]:
        """An episode's figures. Turns that are left are waited out, so stopping gains nothing."""
        for _ in self:
            pass
        if not self._simulation.done:
            raise InputError("This game was cut short by an error, so it has no figures.")
        return self._simulation.summary(self._simulation.team_name)


def text_game(
    scenario: str | Path = "stockroom",
    seed: int = 0,
    rates: Disclosure = "stated",
    overrides: Mapping[str, Any] | None = None,
    log: str | Path | None = None,
    *,
    robots: Iterable[int] | None = None,
    others: Any = "text-bayesian",
    name: str = "agent",
) -> Game:
    """The warehouse as turns and tools, for a language agent.

    The caller plays `robots`, and by default all. The rest are played by `others`: a shipped
    planning team or text agent, or a class with `play(turn)`. Keys of `overrides` that start with
    `team.` go to that. `rates` are "stated" or "hidden", and `name` is the team's in the figures.
    """
    for_scenario, for_team = split_overrides(overrides)
    loaded, rates = load_scenario(scenario, for_scenario), checked_disclosure(rates)
    callers = range(loaded.robots) if robots is None else as_robots(robots, "`robots`")
    for robot in callers:
        check_index(robot, loaded.robots, "robot")
    played = frozenset(map(int, callers))
    if len(played) < loaded.robots:
        team = _shared(str(name), rates, played, others, for_team)
    elif for_team:
        raise InputError("Keys under team. go to `others`, and here the caller plays every robot.")
    else:
        team = GameTeam(str(name), rates, Description(), callers=played)
    simulation = start(loaded, team, seed, [] if log is None else [(Path(log), LOG)])
    seat(team, simulation)
    return Game(simulation, team, log and Path(log).absolute())


def _shared(
    name: str, rates: Disclosure, played: frozenset[int], others: Any, keys: Table
) -> GameTeam:
    rest = as_team(others, keys)
    name = f"{name} with {name_of(rest)}"
    if isinstance(rest, GameTeam):
        return GameTeam(name, rates, Description(), rest.make_agent, played)
    if rest.control != "cells" or access_of(rest) != "own":
        raise InputError(
            f"{name_of(rest)} can't share a game: that takes a team under `cells` control which "
            "sees neither the posterior nor the truth."
        )
    return GameTeam(name, rates, Description(), callers=played, others=rest)


def _play(
    simulation: Simulation, team: GameTeam, log: str | Path | None
) -> Generator[Turn, None, None]:
    with ExitStack() as stack:
        writer = (
            None if log is None else stack.enter_context(closing(LogWriter(Sink(log), simulation)))
        )
        while not simulation.done:
            yield from team.turns(simulation.views())
            simulation.step(decision := team.decision())
            if writer is not None:
                writer.note(decision)
