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


def stated_shape(site: Site, name: str) -> tuple[int, int]:
    """The facts and values of one robot's beliefs in a kind, or in its order."""
    kind = np.asarray(site.kinds)[STOCK if name == ORDER else kind_named(name)]
    return int(site.rules["items_each"] if name == ORDER else kind["count"]), int(kind["values"])


def checked_beliefs(site: Site, robots: tuple[int, ...], stated: Any) -> dict[str, Array]:
    """`robots` is the shape of the axes before (facts, values). A row of NaN states nothing."""
    check_mapping(stated, "Stated beliefs", "kind of fact")
    found = {}
    for name, given in stated.items():
        sizes = stated_shape(site, name)
        chances = found[name] = as_numbers(given, f"Stated {name} beliefs", np.float32)
        if chances.shape != (*robots, *sizes):
            raise InputError(
                f"Stated {name} beliefs must be shaped {(*robots, *sizes)} (..., facts, values), "
                f"not {chances.shape}."
            )
        valid = abs(chances @ np.ones(sizes[1], np.float32) - 1) < 1e-3  # quicker than a sum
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
        totals["stating"] |= (totals["stated_beliefs"] > 0) | (ORDER in stated)
        for answers in (
            None if stock is None else _of_orders(site, state, stock),
            stated.get(ORDER),
        ):
            if answers is not None:
                np.copyto(state.answers, answers, where=~np.isnan(answers))
    kinds = {name: chances for name, chances in stated.items() if name != ORDER}
    if all(np.isnan(chances[..., 0]).all() for chances in kinds.values()):
        return None
    return stated_vectors(site, state.minds.beliefs, kinds)


def items_of_orders(site: Site, state: State) -> Array:
    """(worlds, robots, tags) facts. Those past a product's last item are of no use."""
    firsts = site.firsts[np.maximum(0, state.world.robots["product"])]
    return firsts[..., None] + np.arange(state.answers.shape[2])


def _of_orders(site: Site, state: State, stock: Array) -> Array:
    """The rows of each robot's order's items."""
    items = np.minimum(items_of_orders(site, state), stock.shape[-2] - 1)
    worlds, robots, _ = np.indices(items.shape, sparse=True)
    return (stock if stock.ndim == items.ndim + 1 else stock[None])[worlds, robots, items]
