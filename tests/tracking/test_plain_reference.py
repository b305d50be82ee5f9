"""A filter and a scorer in plain numpy, a fact at a time, beside the compiled ones."""

from collections import Counter

import numpy as np
import pytest

from epcaw_sim import Reading, make_team
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.teams.episode import play
from tests.support import started


class Filter:
    """Hears the ledger, and these robots."""

    def __init__(self, simulation, model, robots):
        site, self.model, self.robots = simulation.site, model, {-1, *robots}
        self.slip, self.kinds = site.rules.slip, site.facts["kind"]
        self.priors = [kind.prior[: kind["values"]] for kind in site.kinds]
        hazards = (model.hazard[kind, : len(prior)] for kind, prior in enumerate(self.priors))
        self.moves = [
            np.diag(1 - h) + np.outer(h, p) for h, p in zip(hazards, self.priors, strict=True)
        ]
        self.chances = [self.priors[kind] for kind in self.kinds]
        for fact, record in enumerate(simulation.state.world.ledger[0]):
            self.weigh(fact, record["value"], Reading.COUNTED)
            since = np.linalg.matrix_power(self.moves[self.kinds[fact]], -record["step"])
            self.chances[fact] = self.chances[fact] @ since

    def age(self):
        self.chances = [
            row @ self.moves[k] for row, k in zip(self.chances, self.kinds, strict=True)
        ]

    def take_in(self, evidence):
        for fact, value, reading, robot in evidence[["fact", "value", "reading", "robot"]].tolist():
            if robot in self.robots:
                self.weigh(fact, value, reading)

    def weigh(self, fact, value, reading):
        model, prior = self.model, self.priors[self.kinds[fact]]
        named, error = np.arange(len(prior)) == value, model.record_error[self.kinds[fact]]
        match reading:
            case Reading.IS | Reading.IS_NOT:
                likelihood = named == (reading == Reading.IS)
            case Reading.MISSED:
                likelihood = 1 - named * model.recall[value]
            case Reading.GRIPPED | Reading.SLIPPED:
                likelihood = abs((reading == Reading.GRIPPED) - self.slip[: len(prior)])
            case Reading.TIPPED:
                likelihood = named * model.tip_accuracy + (1 - model.tip_accuracy) / len(prior)
            case _:
                likelihood = np.where(named, 1 - error, error / (len(prior) - 1))
        weighed = likelihood * (prior if reading == Reading.RECEIVED else self.chances[fact])
        self.chances[fact] = weighed / weighed.sum()

    def of(self, kind):
        rows = [row for row, k in zip(self.chances, self.kinds, strict=True) if k == kind]
        return np.reshape(rows, (-1, len(self.priors[kind])))


class Scorer:
    def __init__(self):
        self.steps, self.guesses, self.counts = [], np.zeros((3, 10)), Counter()
        self.misled, self.given_up = {}, {}  # by robot and item

    def add(self, step, truth, beliefs, owns, posterior):
        """Returns each robot's scores."""
        for robot, item in np.ndindex(beliefs.shape[:2]):
            self.follow((robot, item), beliefs[robot, item], truth[item], step)
        beliefs, owns, posterior = (each[..., truth >= 0, :] for each in (beliefs, owns, posterior))
        happened = np.eye(beliefs.shape[-1])[truth[truth >= 0]]
        pairs = {
            "brier": (beliefs, happened),
            "gap": (beliefs, posterior),
            "own_gap": (beliefs, owns),
            "missing_information": (owns, posterior),
            "posterior_brier": (posterior, happened),
        }
        squares = {name: ((a - b) ** 2).sum(-1) for name, (a, b) in pairs.items()}
        self.steps.append({name: each.mean() for name, each in squares.items()})
        top, right = beliefs.max(-1), beliefs.argmax(-1) == happened.argmax(-1)
        for row, weights in zip(self.guesses, (top**0, top, right), strict=True):
            row += np.bincount(np.minimum(top * 10, 9).astype(int).ravel(), weights.ravel(), 10)
        loss = -np.log(np.maximum((beliefs * happened).sum(-1), 1e-15))
        each = squares["brier"], loss, top, right, squares["gap"]
        return np.mean(each, axis=-1).T

    def follow(self, key, belief, place, step):
        wrong, since = self.misled.get(key, (None, 0))
        if place < 0:
            self.given_up.pop(key, None)
        if place < 0 or wrong == place:
            self.misled.pop(key, None)
        elif wrong is not None and belief[wrong] < 0.5:
            self.counts.update(found=1, steps=step - since)
            self.given_up[key] = self.misled.pop(key)[0]
        if key not in self.misled and belief.max() >= 0.9 and 0 <= place != belief.argmax():
            self.counts.update(false=1, back=int(self.given_up.pop(key, None) == belief.argmax()))
            self.misled[key] = belief.argmax(), step

    def summary(self):
        count, stated, right = self.guesses
        return {name: np.mean([step[name] for step in self.steps]) for name in self.steps[0]} | {
            "ece": abs(stated - right).sum() / count.sum(),
            "false_beliefs": self.counts["false"],
            "false_belief_steps": self.counts["steps"] / self.counts["found"],
            "false_belief_returns": self.counts["back"] / self.counts["found"],
        }


CASES = {
    "as shipped": {"steps": 300},
    # Rows that end in mid-lane, every kind of fact and of reading, and a rate for each zone.
    "uneven": {
        "steps": 250,
        "robots.count": 3,
        "stock.products": 7,
        "stock.items": 3,
        "stock.count_every": 2,
        "stock.record_error": 0.4,
        "tips.every": 3,
        "lookalikes.share": 0.2,
        "orders.ambiguous": 0.3,
        "bias.strength": 0.9,
    },
    "wider than a scratch row": {"steps": 12, "robots.count": 2, "stock.products": 300},
}


@pytest.mark.filterwarnings("ignore:.*no order can be scored")
@pytest.mark.parametrize("keys", CASES.values(), ids=CASES)
def test_beliefs_posteriors_and_scores_are_numpys_on_every_step(keys):
    simulation, scorer = started("logistics", 3, **keys), Scorer()
    laws, robots = simulation.laws, range(simulation.robots)
    minds = [Filter(simulation, laws.assumed, [robot]) for robot in robots]
    owns = [Filter(simulation, laws.model, [robot]) for robot in robots]
    posterior = Filter(simulation, laws.model, robots)
    for each in (*minds, *owns, posterior):
        each.take_in(simulation.views().evidence)
    for _ in play(simulation, make_team("solo")):
        for each in (*minds, *owns, posterior):
            each.age()
            each.take_in(simulation.views().evidence)
        for kind, name in enumerate(KIND_NAMES):
            there = simulation.truth(name) >= 0
            for found, filters, error in (
                (simulation.beliefs(name), minds, 2e-5),
                (simulation.own_posterior(name), owns, 2e-5),
                (simulation.posterior(name)[None], [posterior], 1e-11),
            ):
                apart = abs(found - [each.of(kind) for each in filters])[:, there]
                assert apart.max(initial=0) < error, (simulation.step_count, name)
        # Of the compiled beliefs, since a guess jumps when rounding breaks a tie.
        held = simulation.beliefs("stock").astype(float), simulation.own_posterior("stock")
        scores = scorer.add(
            simulation.step_count, simulation.truth("stock"), *held, posterior.of(0)
        )
        assert np.array(simulation.scores()[:, 0].tolist())[:, :5] == pytest.approx(
            scores, abs=1e-5
        )
    expected, summary = scorer.summary(), simulation.summary("solo")
    assert {name: summary[name] for name in expected} == pytest.approx(expected, abs=1e-5)
