"""The plans that a radio council has before it: which they are, and how they go on the air."""

from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, raw
from epcaw_sim.core.facts import CHARGER, GATE
from epcaw_sim.core.messages import MAX_FIELDS, MAX_WIDTH, bits_for
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.site import Site, facts_of

_GATES_A_FIELD = 30


def columns(plans: Array, *names: str) -> list[tuple[Any, ...]]:
    """These fields of each plan."""
    return list(zip(*[plans[name].tolist() for name in names], strict=True))


def extended(slate: Array, offered: Array, most: int) -> Array:
    """The slate, and then the offered CANDIDATEs that are new to it, as far as there is room."""
    plans = np.concatenate([raw(slate), raw(offered)]).view(CANDIDATE)
    keys = columns(plans, "active", "item", "zone", "robot", "charger", "gates")
    kept = [
        place
        for place, key in enumerate(keys)
        if place < len(slate) or (key[0] and key not in keys[:place])
    ]
    return plans.take(np.array(kept[: max(most, len(slate))], np.int64))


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


def packed(fields: list[tuple[int, int]]) -> list[tuple[list[int], list[int]]]:
    """Numbers, each with its width, as the fields and widths of as few messages as hold them."""
    values, widths = [0], [0]
    for value, width in fields:
        if widths[-1] + width > MAX_WIDTH:
            values.append(0)
            widths.append(0)
        values[-1], widths[-1] = values[-1] << width | value, widths[-1] + width
    most = MAX_FIELDS - 1  # one names the order
    return [(values[at : at + most], widths[at : at + most]) for at in range(0, len(values), most)]
