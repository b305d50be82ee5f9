"""Any number of steps of drift at once, against powers of the transition matrix."""

import numpy as np
import pytest
from scipy.stats import chisquare

import epcaw_sim
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.site import KIND
from epcaw_sim.rules.ageing import DOUBLE, SINGLE, STEPPED_TRIPS, age, drift_of
from tests.jit.calling import call
from tests.support import started

STEPS = [0, 1, 2, 15, 16, 17, 18, 100, 1299, 3500, 4000, 10**5, 10**7]


def aged(chances, kinds, hazard, negligible, steps):
    age(chances, drift_of(kinds[0], hazard, negligible), steps)


def transitions(prior, hazard, steps):
    one = np.diag(1 - hazard).astype(np.longdouble) + np.outer(hazard, prior / prior.sum())
    return np.linalg.matrix_power(one / one.sum(axis=1, keepdims=True), steps).astype(float)


def chains():
    chance = np.random.default_rng(0)
    for values in (2, 3, 8, 25, 101):
        prior, spread = chance.dirichlet(np.ones(values)), chance.random(values)
        last = np.arange(values) == values - 1
        yield prior, np.full(values, 1e-3)
        yield prior, np.where(spread < 0.4, 0.0043, 0.0011) * ~last  # the last value is for good
        yield prior * ~last / prior[:-1].sum(), 1e-2 * spread  # and here it is never drawn
        yield prior, 1e-3 * (1 + 1e-15 * spread)
        yield prior, 10 ** (-7 * spread)
        yield prior, np.where(last, 1.0, spread)


@pytest.mark.parametrize(("negligible", "error"), [(DOUBLE, 1e-11), (SINGLE, 1e-8)])
def test_ageing_gives_the_power_of_the_transition_matrix(negligible, error):
    kinds = np.zeros(1, KIND)
    for prior, hazard in chains():
        kinds[0].drifts, kinds[0].values, kinds[0].prior[: len(prior)] = True, len(prior), prior
        for steps in STEPS if len(prior) < 100 else STEPS[7::3]:
            powers = transitions(prior, hazard, steps)
            for start in (np.eye(len(prior))[0], prior[::-1].copy()):
                expected = start @ powers
                call(aged, start, kinds, hazard, negligible, steps)
                assert abs(start - expected).max() < error and start.min() >= 0, (hazard, steps)


@pytest.mark.parametrize("trips", [STEPPED_TRIPS // 2, 10 * STEPPED_TRIPS])
def test_however_old_the_records_the_truth_is_drawn_from_the_posterior(trips):
    """They are counted up to so many trips ago, and drift so slowly that most have stayed true."""
    keys = {"stock.count_every": trips, "stock.stay": 600, "stock.missing": 0.3}
    env = epcaw_sim.vector_env("logistics", 200, keys | {"robots.count": 1}, threads=1)
    env.reset(seed=0)
    truth, posterior = env.truth().ravel(), env.posterior().reshape(-1, 25)
    guess = posterior[:, :-1].argmax(axis=1)
    guessed, missing = posterior[np.arange(len(guess)), guess].sum(), posterior[:, -1].sum()
    counts = [(truth == guess).sum(), (truth == 24).sum()]
    expected = [guessed, missing, len(truth) - guessed - missing]
    assert chisquare([*counts, len(truth) - sum(counts)], expected).pvalue > 1e-3


def test_a_record_a_million_steps_old_starts_the_posterior_exactly():
    pin = {"item": 0, "record": "West", "place": "East", "age": 10**6}
    simulation = started(
        "red-item", **{"script.items": [pin], "stock.stay": 10_000, "stock.drift": 1}
    )
    prior, model = simulation.site.kinds[STOCK].prior, simulation.laws.model
    values, error = simulation.posterior("stock").shape[1], model.record_error[STOCK]
    claimed = np.arange(values) == simulation.scenario.places.index("West")
    counted = prior[:values] * np.where(claimed, 1 - error, error / (values - 1))
    expected = counted @ transitions(prior[:values], model.hazard[STOCK, :values], 10**6)
    assert 0.01 < expected.max() / counted.sum() < 0.9
    assert simulation.posterior("stock")[0] == pytest.approx(expected / counted.sum(), abs=1e-11)
