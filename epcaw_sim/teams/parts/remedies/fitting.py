"""Fits a calibrator to what a team's own robots log in episodes. It reads no hidden fact."""

from collections.abc import Iterable, Iterator

from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.teams.aided import AidedTeam
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.parts.remedies.calibrator import Calibrator, Example, fit
from epcaw_sim.teams.parts.remedies.gate import is_askable
from epcaw_sim.teams.parts.remedies.part import Remedies
from epcaw_sim.teams.parts.remedies.review import Review
from epcaw_sim.teams.parts.remedies.settings import RemedySettings
from epcaw_sim.teams.protocol import Team
from epcaw_sim.teams.toolkit import Planner


def fit_calibrator(
    simulation: Simulation, team: Team, seeds: Iterable[int], fitted_on: str
) -> Calibrator:
    notes = _Notes(RemedySettings(), team.control)
    logged = AidedTeam(team, notes)
    examples: list[Example] = []
    scenario, robot_trips = simulation.scenario, 0.0
    for seed in seeds:
        simulation.reset(seed)
        for _ in play(simulation, logged):
            pass
        examples += notes.examples()
        robot_trips += scenario.robots * scenario.steps / scenario.trip
    if not any(example.head == "plan" for example in examples):
        raise InputError(f"The team {logged.name} saw no plan to its end: there is nothing to fit.")
    return fit(examples, robot_trips, fitted_on)


class _Notes(Remedies):
    """Reviews a team's orders as the remedies do, and keeps each review."""

    def reset(self, planner: Planner, seed: int) -> None:
        super().reset(planner, seed)
        self._kept: list[tuple[Review, int, bool]] = []  # with its plan's number, and if askable

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        super().amend(planner, decision)
        self._kept += [
            (review, review.path.plans, is_askable(planner.views, review))
            for review in self.reviews
            if review.path.robot not in decision.refused
        ]
        return decision

    def examples(self) -> Iterator[Example]:
        for review, number, askable in self._kept:
            success, last = review.path.success, number == review.path.plans
            if success is not None:
                yield Example(review.head, review.features, success, False)
                if review.is_new:
                    yield Example("plan", review.features, success and last, askable)
