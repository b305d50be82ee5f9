"""What the critic is told beyond the robots' observations. No playing team ever sees it."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.site import block
from epcaw_sim.engine.batch import Batch

INSIGHTS = 19
_TO_REACH = 0.2  # the share of an order's time that is allowed for a peer to reach a rack


def insights(batch: Batch) -> Array:
    """(worlds, robots, INSIGHTS). Distances and times are shares of an order's time.

    Chances are the exact posterior's and not the truth's, so that a choice is valued at what it
    could be expected to bring, without the noise of its luck.
    """
    assert batch.pilots is not None
    site, robots, step = batch.site, batch.state.world.robots, batch.step_count
    plans, drivers = batch.pilots.commitments.plans, batch.pilots.navigator.drivers
    steps, allowed, stands = site.rules["steps"], int(site.rules["deadline"]), site.shelves["stand"]
    xs, ys = (site.cells[axis].astype(np.float32) for axis in "xy")

    def apart(one: Array, other: Array) -> Array:
        return (abs(xs[one] - xs[other]) + abs(ys[one] - ys[other])) / allowed

    posterior = block(site, batch.state.tracker.posterior, STOCK)  # (worlds, items, places)
    found = np.zeros((INSIGHTS, *robots.shape), np.float32)
    cell, errand, charger = robots["cell"], drivers["errand"], drivers["charger"]
    found[:7] = np.broadcast_arrays(
        posterior.max(axis=-1).mean(axis=-1, keepdims=True),  # how much the team could know
        step / steps,
        min(1, (steps - step) / (2 * allowed)),
        xs[cell] / site.rules["width"],
        ys[cell] / site.rules["height"],
        (errand != NONE) * apart(cell, errand),
        (charger != NONE) * apart(cell, charger),
    )

    # The rest is about orders, which most robots don't hold.
    worlds, holders = holding = np.nonzero(robots["order"] != NONE)
    cell, dock, product = (robots[name][holding] for name in ("cell", "dock", "product"))
    left, seeking = (robots["deadline"][holding] - step) / allowed, robots["load"][holding] == NONE
    item, zone, planned = (plans[name][holding] for name in ("item", "zone", "active"))
    fetching, stand = planned & seeking, stands[item, zone]
    to_rack, to_dock = fetching * apart(cell, stand), apart(cell, dock)
    to_go = np.where(seeking, to_rack + fetching * apart(stand, dock), to_dock)
    slack = (fetching | ~seeking) * (left - to_go)
    items = site.firsts[product, None] + np.arange(site.rules["items_each"])
    items = np.minimum(items, site.firsts[product + 1, None] - 1)
    chances = posterior[worlds[:, None], items, :-1]  # (holders, items, zones)
    spare = left[:, None, None] - apart(stands[items], dock[:, None, None])
    found[7:, worlds, holders] = (
        fetching * posterior[worlds, item, zone],
        planned * plans["probability"][holding],
        fetching * (plans["charger"][holding] != NONE),
        to_rack,
        to_go,
        seeking * to_dock,
        np.clip(slack, -0.5, 1),
        np.clip(10 * slack, -1, 1),  # for the few steps that decide
        seeking * (chances * (spare > apart(stands[items], cell[:, None, None]))).max(axis=(1, 2)),
        seeking * (chances * (spare > _TO_REACH)).max(axis=(1, 2)),
        _first_offers_chance(batch, posterior, worlds, holders),
        robots["deadline"][holding] > steps,
    )
    return found.transpose(1, 2, 0)


def _first_offers_chance(batch: Batch, posterior: Array, worlds: Array, holders: Array) -> Array:
    assert batch.pilots is not None
    offers = batch.pilots.offers
    item, zone, active = (offers[name][worlds, holders, 0] for name in ("item", "zone", "active"))
    return active * posterior[worlds, item, zone]
