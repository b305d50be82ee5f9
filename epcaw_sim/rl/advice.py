"""Asks a team what it would do, and leaves the episode as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy

from epcaw_sim.core.arrays import Array, raw
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.teams.protocol import Team, checked_team, consult, require_fit
from epcaw_sim.tracking.fairness import Fairness


class Adviser:
    """One episode's. A team that has advised before goes on from what it remembers."""

    def __init__(self) -> None:
        self._teams: list[Team] = []

    def __getstate__(self) -> dict[str, list[Team]]:
        """In a copy of the environment, as when it plays, a team starts afresh."""
        return {"_teams": []}

    def advice(self, team: Team, simulation: Simulation) -> Decision:
        simulation.require_running()
        require_fit(checked_team(team), simulation)  # advice can't change the control
        # On a slow radio it would wait for messages that have been taken back.
        goes_on = (
            any(team is each for each in self._teams) and not simulation.site.rules.radio_delay
        )
        with _undone(simulation):
            if goes_on:
                simulation.team = team
            decision = consult(team, simulation)
        if not any(team is each for each in self._teams):
            self._teams.append(team)
        return decision


@contextmanager
def _undone(simulation: Simulation) -> Iterator[None]:
    """The arrays are restored in place, since a team's views of them are live."""
    arrays: list[Array] = []
    simulation.state.map(lambda array: arrays.append(raw(array)))
    contents, attributes = [array.copy() for array in arrays], dict(vars(simulation))
    for name, value in attributes.items():  # those that a team's deciding adds to
        if isinstance(value, list | Fairness):
            setattr(simulation, name, copy(value) if isinstance(value, list) else deepcopy(value))
    try:
        yield
    finally:
        vars(simulation).update(attributes)
        for array, content in zip(arrays, contents, strict=True):
            array[...] = content
