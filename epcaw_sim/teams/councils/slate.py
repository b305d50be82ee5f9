"""The plans that a radio council has before it: which they are, and how they go on the air."""

from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, raw
from epcaw_sim.core.facts import CHARGER, GATE
from epcaw_sim.core.messages import bits_for
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.site import Site, facts_of

_GATES_A_FIELD = 30


def columns(plans: Array, *names: str) -> list[tuple[Any, ...]]:
    """These fields of each plan."""
    return list(zip(*[plans[name].tolist() for name in names], strict=True))


def joined(parts: list[Array], most: int) -> Array:
    """The first so many different plans of these CANDIDATEs."""
    plans = np.concatenate([raw(part) for part in parts]).view(CANDIDATE)
    first: dict[tuple[Any, ...], int] = {}
    for place, key in enumerate(
        columns(plans, "active", "item", "zone", "robot", "charger", "gates")
    ):
        if key[0]:
            first.setdefault(key, place)
    return plans.take(np.array(list(first.values())[:most], np.int64))


class PlanCode:
    """A plan on the air. The rest of it follows from these fields and the public map."""

    def __init__(self, site: Site, robots: int) -> None:
        items, gates = len(site.shelves), int(site.kinds["count"][GATE])
        self._tags = (np.arange(items) - site.firsts[site.facts["product"][:items]]).tolist()
        chargers = [NONE, *site.facts["cell"][facts_of(site, CHARGER)].tolist()]
        self._chargers = {cell: number for number, cell in enumerate(chargers)}
        self._shifts = range(0, gates, _GATES_A_FIELD)
        choices = site.rules.items_each, site.rules.zones, robots, len(chargers)
        self.bits = [
            *map(bits_for, choices),
            *(min(_GATES_A_FIELD, gates - n) for n in self._shifts),
        ]

    def rows(self, plans: Array) -> Array:
        rows = [
            [self._tags[item], zone, robot, self._chargers[charger]]
            + [gates >> shift & 2**_GATES_A_FIELD - 1 for shift in self._shifts]
            for item, zone, robot, charger, gates in columns(
                plans, "item", "zone", "robot", "charger", "gates"
            )
        ]
        return np.array(rows, np.int64).reshape(len(rows), len(self.bits))
