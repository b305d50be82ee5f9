"""A team playing one episode."""

from collections.abc import Iterator

from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.teams.protocol import Team, consult


def play(simulation: Simulation, team: Team) -> Iterator[Decision]:
    """Step a simulation that has been reset to its end, yielding each decision once it is made."""
    while not simulation.done:
        decision = consult(team, simulation)
        simulation.step(decision)
        yield decision
