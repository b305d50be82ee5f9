"""Fits a calibrator to what a team's own robots log in episodes. It reads no hidden fact."""

from collections.abc import Iterable, Iterator

from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.teams.protocol import Team, consult
from epcaw_sim.teams.remedies.calibrator import Calibrator, Example, fit
from epcaw_sim.teams.remedies.gate import is_askable
from epcaw_sim.teams.remedies.review import Review
from epcaw_sim.teams.remedies.settings import RemedySettings
from epcaw_sim.teams.remedies.team import RemediedTeam


def fit_calibrator(
    simulation: Simulation, team: Team, seeds: Iterable[int], fitted_on: str
) -> Calibrator:
    logged = team if isinstance(team, RemediedTeam) else RemediedTeam(team, RemedySettings())
    examples: list[Example] = []
    scenario, robot_trips = simulation.scenario, 0.0
    for seed in seeds:
        simulation.reset(seed)
        examples += _examples(simulation, logged)
        robot_trips += scenario.robots * scenario.steps / scenario.trip
    if not any(example.head == "plan" for example in examples):
        raise InputError(f"The team {logged.name} saw no plan to its end: there is nothing to fit.")
    return fit(examples, robot_trips, fitted_on)


def _examples(simulation: Simulation, team: RemediedTeam) -> Iterator[Example]:
    reviews: list[tuple[Review, int, bool]] = []  # each with its plan's number, and if askable
    while not simulation.done:
        decision, views = consult(team, simulation), simulation.views()
        reviews += [(each, each.path.plans, is_askable(views, each)) for each in team.reviews]
        simulation.step(decision)
    for review, number, askable in reviews:
        success, last = review.path.success, number == review.path.plans
        if success is not None:
            yield Example(review.head, review.features, success, False)
            if review.is_new:
                yield Example("plan", review.features, success and last, askable)
