"""The Brier score's parts, and how far radio takes the own posterior from exact.

The exact answer runs the filter again from step 0, with each piece of evidence that a robot holds
put at the step when it was sensed. A message that sums up n misses stands for its witness's last n.
In brackets is the 95% interval of the mean over episodes.
"""

from collections import defaultdict

import numpy as np

from benchmarks.rows import Tables, mean_of, parser_for, report
from epcaw_sim import Reading, make_team
from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.messages import EVIDENCE_TOPIC
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.episode import play

FIRST_SEED, EVERY = 1000, 250  # steps between two comparisons
PARTS = ("brier", "posterior_brier", "missing_information", "own_gap", "brier_remainder")


class ExactFilter:
    """Of stock, for every robot. It knows of no fault but drift, record error and missed tags."""

    def __init__(self, simulation: Simulation) -> None:
        self.start, model = simulation.own_posterior("stock").astype(float), simulation.laws.model
        places = self.start.shape[-1]
        self.prior = simulation.site.kinds[STOCK]["prior"][:places]
        self.hazard, self.recall = model["hazard"][STOCK, :places], model["recall"]
        self.error = model["record_error"][STOCK]
        steps = simulation.scenario.steps + 1
        self.likelihood = np.ones((steps, *self.start.shape))
        self.received = np.zeros((steps, self.start.shape[1]), bool)
        self.misses: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        self.held: set[tuple[int, ...]] = set()

    def follow(self, simulation: Simulation) -> None:
        items, evidence = self.start.shape[1], simulation.views().evidence
        sensed = evidence[evidence["fact"] < items][["fact", "value", "reading", "robot", "step"]]
        for item, place, reading, witness, step in sensed.tolist():
            if witness >= 0:
                if reading == Reading.MISSED:
                    self.misses[witness, item, place].append(step)
                self._hold(witness, item, place, reading, witness, step)
                continue
            self.received[step, item] |= reading == Reading.RECEIVED
            there = np.arange(len(self.prior)) == place
            self.likelihood[step, :, item] *= np.where(
                there, 1 - self.error, self.error / (len(there) - 1)
            )
        for message, heard in zip(*simulation.inbox(), strict=True):
            item, place, reading, times, witness, step = message["fields"][:6].tolist()
            if message["topic"] == EVIDENCE_TOPIC and item < items:
                earlier = [each for each in self.misses[witness, item, place] if each <= step]
                for then in earlier[-times:] if reading == Reading.MISSED else [step]:
                    for robot in np.flatnonzero(heard).tolist():
                        self._hold(robot, item, place, reading, witness, then)

    def _hold(self, *piece: int) -> None:
        robot, item, place, reading, _, step = piece
        if piece not in self.held:
            self.held.add(piece)
            row = self.likelihood[step, robot, item]
            if reading == Reading.IS:
                row[np.arange(len(row)) != place] = 0
            else:
                row[place] *= 1 - self.recall[place] if reading == Reading.MISSED else 0

    def at(self, now: int) -> Array:
        chances = self.start
        for step in range(1, now + 1):
            leaving = chances * self.hazard
            chances = chances - leaving + leaving.sum(axis=-1, keepdims=True) * self.prior
            chances[:, self.received[step]] = self.prior
            chances = chances * self.likelihood[step]
            chances /= chances.sum(axis=-1, keepdims=True)
        return chances


def measured(simulation: Simulation, team: str) -> dict[str, float]:
    """Play an episode that has been reset. `error` is a squared distance, as the parts are."""
    exact, errors = ExactFilter(simulation), []
    for _ in play(simulation, make_team(team)):
        exact.follow(simulation)
        if simulation.step_count % EVERY == 0:
            apart = exact.at(simulation.step_count) - simulation.own_posterior("stock")
            errors.append((apart[:, simulation.truth("stock") >= 0] ** 2).sum(axis=-1).mean())
    summary = simulation.summary(team)
    return {name: summary[name] for name in PARTS} | {"error": float(np.mean(errors))}


def tables(episodes: int) -> Tables:
    simulation, rows = Simulation(load_scenario("logistics")), {}
    for team in ("solo", "gossip", "epcaw"):
        played = []
        for seed in range(FIRST_SEED, FIRST_SEED + episodes):
            simulation.reset(seed)
            played.append(measured(simulation, team))
        rows[team] = {name: mean_of([each[name] for each in played]) for name in played[0]}
    yield "teams", rows


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--episodes", type=int, default=30)
    options = parser.parse_args()
    report(tables(options.episodes), options.json)


if __name__ == "__main__":
    main()
