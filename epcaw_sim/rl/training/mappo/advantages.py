"""Generalised advantage estimates, of a whole world and of each order in it."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array


def world_advantages(rewards: Array, values: Array, gamma: float, trace: float) -> Array:
    """(steps, worlds). `values` has one more step."""
    found = rewards + gamma * values[1:] - values[:-1]
    for step in reversed(range(len(found) - 1)):
        found[step] += gamma * trace * found[step + 1]
    return found


def order_advantages(rewards: Array, values: Array, orders: Array, trace: float) -> Array:
    """(steps, worlds, robots), of the order that each robot holds, wherever that is handed on.

    `values` and `orders` have one more step. An order soon ends, so it is not discounted.
    """
    holding = orders[:-1] != NONE
    goes_to = (orders[:-1, ..., None] == orders[1:, ..., None, :]) & holding[..., None]
    found, later = holding * (rewards - values[:-1]), np.zeros_like(values[0])
    for step in reversed(range(len(found))):
        found[step] += (goes_to[step] * (values[step + 1] + trace * later)[:, None]).sum(axis=-1)
        later = found[step]
    return found
