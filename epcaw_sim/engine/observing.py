"""Which kernels fill a scenario's observations, in either layout, and the arrays that they fill."""

import sys
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.engine.channel import CHANNEL, observe_channel
from epcaw_sim.engine.entities import ENTITIES, observe_entities, step_with_entities
from epcaw_sim.engine.entity_layout import entity_layout, surroundings_of
from epcaw_sim.engine.flat_layout import flat_layout, template_of
from epcaw_sim.engine.observation import observe
from epcaw_sim.engine.offer_features import observe_offers
from epcaw_sim.engine.pilot import Pilot
from epcaw_sim.engine.state import State
from epcaw_sim.engine.step import step
from epcaw_sim.jit.kernels import expect
from epcaw_sim.jit.unchecked import unchecked
from epcaw_sim.scenario.scenario import Scenario

UNOBSERVED = np.zeros((0, 0, 0), np.float32)
_SPARE_BUFFERS = 3
_ALONE = [np.empty(0)]
_UNSHARED = sys.getrefcount(_ALONE[0])  # of an array that only a list holds; a view adds to it


class Buffers:
    """Arrays of one shape that nobody else holds. Asking the system for a big one anew is slow."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape
        self._kept: list[Array] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_kept": []}

    def take(self) -> Array:
        for index in range(len(self._kept)):
            if sys.getrefcount(self._kept[index]) <= _UNSHARED:
                return self._kept[index]
        buffer = np.empty(self._shape, np.float32)
        self._kept = [*self._kept[1 - _SPARE_BUFFERS :], buffer]
        return buffer


class Observer:
    def __init__(self, scenario: Scenario, site: Site) -> None:
        settings = scenario.settings
        is_flat, self._listens = settings.observation.layout == "flat", settings.radio.channel > 0
        self.needs_finish = settings.control == "plans" or self._listens or not is_flat
        self._site, self.layout = site, (flat_layout if is_flat else entity_layout)(scenario, site)
        self._template = template_of(scenario, site, self.layout)
        self._around = None if is_flat else surroundings_of(scenario, site, self.layout)
        expect(*(() if is_flat else (ENTITIES,)), *((CHANNEL,) if self._listens else ()))

    def observe(self, state: State, vectors: Array, first: int, last: int) -> None:
        if self._around is None:
            observe(self._site, state, self._template, vectors, first, last)
        else:
            observe_entities(self._site, state, self._around, vectors, first, last)

    def step(
        self, laws: Laws, state: State, stated: Array, vectors: Array, first: int, last: int
    ) -> None:
        """Take the step, and `observe` unless `vectors` is UNOBSERVED."""
        if self._around is None or len(vectors) == 0:
            unchecked(step)(self._site, laws, state, stated, self._template, vectors, first, last)
        else:
            step_with_entities(self._site, laws, state, stated, self._around, vectors, first, last)

    def finish(
        self, state: State, pilots: Pilot | None, vectors: Array, first: int, last: int
    ) -> None:
        """After `observe`, add the offers and the channel."""
        if pilots is not None:
            observe_offers(self._site, state, pilots, self._template, vectors, first, last)
        if self._listens:
            observe_channel(self._site, state, self._template, vectors, first, last)
        if self._around is not None:
            self._mask_by_first_column(vectors[first:last])

    def _mask_by_first_column(self, vectors: Array) -> None:
        """Of the tables that are the flat layout's slices, whose rows start with a flag."""
        spans, columns = self.layout.spans, self.layout.columns
        for name in columns.keys() & {"offers", "channel"}:
            table = vectors[..., spans[name]]
            vectors[..., spans[f"{name}_mask"]] = table[..., :: len(columns[name])]
