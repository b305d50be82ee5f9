"""How a seat fits what it knows into a link's bits."""

import numpy as np

from epcaw_sim.core.arrays import Array


def code(chances: Array, beliefs: Array, bits: int) -> Array:
    """The message for each of a seat's states of knowledge, from 0 to 2**bits - 1.

    States are merged two at a time, always the pair whose merging adds least to the Brier loss of
    one who hears only the message. That is Ward's method, with each state weighted by its chance.
    """
    messages = np.arange(len(chances))
    if len(chances) <= 2**bits:
        return messages
    weights, means = chances.copy(), beliefs.copy()
    alive = np.ones(len(chances), np.bool_)

    def costs_with(state: int) -> Array:
        apart = ((means - means[state]) ** 2).sum(axis=1)
        costs = apart * weights * weights[state] / (weights + weights[state])
        costs[~alive] = costs[state] = np.inf
        return costs

    costs = np.array([costs_with(state) for state in range(len(chances))])
    for _ in range(len(chances) - 2**bits):
        kept, gone = divmod(int(costs.argmin()), len(chances))
        pair = [kept, gone]
        means[kept] = np.average(means[pair], axis=0, weights=weights[pair])
        weights[kept] += weights[gone]
        messages[messages == gone], alive[gone] = kept, False
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = costs_with(kept)
    return np.unique(messages, return_inverse=True)[1]
