"""Stated beliefs that steer offers, picks and the navigator, under `belief.planner = "stated"`."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import STOCK, Subject
from epcaw_sim.core.site import Site, block
from epcaw_sim.engine.state import State
from epcaw_sim.engine.stating import ORDER, items_of_orders
from epcaw_sim.errors import InputError


class Steer(NamedTuple):
    """Where one world's steering beliefs differ from the built-in ones."""

    entries: Array  # indices into (robots, vector), flattened
    chances: Array


def steer(site: Site, state: State, vectors: Array | None, stated: Mapping[str, Array]) -> None:
    """Before each step. `vectors` are the built-in beliefs with what is stated by kind, if any."""
    steering = state.known.beliefs
    steering[:] = state.minds.beliefs if vectors is None else vectors
    if ORDER in stated:
        answers, robots = stated[ORDER].reshape(state.answers.shape), state.world.robots
        items = items_of_orders(site, state)
        wanted = items < site.firsts[robots["product"] + 1][..., None]
        said = wanted & (robots["order"] != NONE)[..., None] & ~np.isnan(answers[..., 0])
        worlds, owners, _ = np.nonzero(said)
        block(site, steering, STOCK)[worlds, owners, items[said]] = answers[said]


class SteerKeeper:
    """What a log needs to steer one world's step again. Made just before the step."""

    def __init__(self, site: Site, state: State) -> None:
        self._site, self._state = site, state
        self._beliefs = state.known.beliefs[0].copy()
        self._differs = self._beliefs != state.minds.beliefs[0]
        self._products = state.world.robots["product"][0].copy()

    def used(self) -> Steer:
        """After the step. Of items, the planner has read only those of each robot's orders."""
        site, about = self._site, np.full(self._beliefs.shape[1], NONE)  # each entry's product
        for kind in np.flatnonzero(site.kinds["subject"] == Subject.ITEM).tolist():
            entries = block(site, about, kind)
            entries[:] = site.facts["product"][: len(entries), None]
        before, after = self._products[:, None], self._state.world.robots["product"][0, :, None]
        read = (about == NONE) | (about == before) | (about == after)
        used = np.flatnonzero(self._differs & read)
        return Steer(used, self._beliefs.take(used))


def check_steer(state: State, logged: Steer) -> None:
    entries, chances = logged
    inside = (entries >= 0) & (entries < state.known.beliefs[0].size)
    if not (inside & (chances >= 0) & (chances < 1.01)).all():
        raise InputError("a belief that steers is out of range")
