"""A team playing one episode."""

from collections.abc import Iterable, Iterator

from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.files.writing import Output, check_outputs
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.protocol import Team, consult, require_fit, with_default_control


def start(scenario: Scenario, team: Team, seed: int, outputs: Iterable[Output] = ()) -> Simulation:
    """Check the team and the outputs, and only then reset, which may have to compile."""
    simulation = Simulation(with_default_control(scenario, team.control))
    require_fit(team, simulation)
    check_outputs(outputs)  # now that every input has been read
    simulation.reset(seed)
    return simulation


def play(simulation: Simulation, team: Team) -> Iterator[Decision]:
    """Step a simulation that has been reset to its end, yielding each decision once it is made."""
    while not simulation.done:
        decision = consult(team, simulation)
        simulation.step(decision)
        yield decision
