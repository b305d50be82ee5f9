"""Beliefs that a policy or a team states: checking them, and handing them to the tracker."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from epcaw_sim.core.arguments import as_numbers, check_mapping
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import STOCK, kind_named
from epcaw_sim.core.site import Site, block, facts_of
from epcaw_sim.engine.state import State
from epcaw_sim.errors import InputError

ORDER = "order"  # in place of a kind: the items of each robot's order, for the fixed questions


def checked_beliefs(site: Site, robots: tuple[int, ...], stated: Any) -> dict[str, Array]:
    """`robots` is the shape of the axes before (facts, values). A row of NaN states nothing."""
    check_mapping(stated, "Stated beliefs", "kind of fact")
    found = {}
    for name, given in stated.items():
        sizes = int(site.rules["items_each"]), int(site.rules["zones"]) + 1
        if name != ORDER or not robots:
            sizes = site.kinds[["count", "values"]][kind_named(name)].tolist()
        chances = found[name] = as_numbers(given, f"Stated {name} beliefs", np.float32)
        if chances.shape != (*robots, *sizes):
            raise InputError(
                f"Stated {name} beliefs must be shaped {(*robots, *sizes)} (..., facts, values), "
                f"not {chances.shape}."
            )
        valid = abs(chances.sum(axis=-1) - 1) < 1e-3
        if (chances < 0).any() or not (valid.all() or np.isnan(chances[~valid]).all()):
            raise InputError(
                f"Each stated {name} belief must be probabilities that sum to 1, or all NaN."
            )
    return found


def stated_vectors(site: Site, built_in: Array, stated: Mapping[str, Array]) -> Array:
    """The robots' built-in beliefs, with checked ones written over them."""
    vectors = built_in.copy()
    for name, chances in stated.items():
        into, said = block(site, vectors, kind_named(name)), ~np.isnan(chances[..., :1])
        np.copyto(into, chances, where=True if said.all() else said)
    return vectors


def enter_beliefs(site: Site, state: State, stated: Mapping[str, Array]) -> Array | None:
    """Note checked beliefs for the next step. Returns the vectors to score, if any are stated."""
    totals, stock = state.tracker.totals, stated.get("stock")
    if stock is not None:
        in_stock = state.world.truth[:, None, facts_of(site, STOCK)] != NONE
        totals["stated_beliefs"] += (in_stock & ~np.isnan(stock[..., 0])).sum(axis=(1, 2))
    if (stock is not None or ORDER in stated) and not totals["own_lost"].all():
        totals["stating"] = True
        for answers in (
            None if stock is None else _of_orders(site, state, stock),
            stated.get(ORDER),
        ):
            if answers is not None:
                np.copyto(state.answers, answers, where=~np.isnan(answers))
    kinds = {k: v for k, v in stated.items() if k != ORDER and not np.isnan(v[..., 0]).all()}
    return stated_vectors(site, state.minds.beliefs, kinds) if kinds else None


def _of_orders(site: Site, state: State, stock: Array) -> Array:
    """The rows of each robot's order's items. Those past its product's last are never read."""
    firsts = site.firsts[state.world.robots["product"].clip(0)]
    items = (firsts[..., None] + np.arange(state.answers.shape[2])).clip(0, stock.shape[-2] - 1)
    rows = np.broadcast_to(stock, (*firsts.shape, *stock.shape[-2:]))
    return np.take_along_axis(rows, items[..., None], axis=2)
