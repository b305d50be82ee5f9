"""The rules of a scenario that involve several keys, or a key and the map."""

import warnings
from collections.abc import Iterator, Sequence

from epcaw_sim.core.floor import Terrain
from epcaw_sim.errors import InputError, InputWarning, did_you_mean
from epcaw_sim.scenario.inventory.stock import MAX_ITEMS
from epcaw_sim.scenario.memory import knowledge_bytes, radio_bytes
from epcaw_sim.scenario.scenario import Scenario

MAX_BELIEF_SIZE = 100_000_000  # robots × items × places
MAX_AGES = 2_000_000_000  # steps, over all first records; a reset lives through each of them
MAX_AGE = 1_000_000
MAX_ACTION_BITS = 8  # each doubles the number of actions
MAX_GIGABYTES = 5  # of one world's arrays


def check_scenario(scenario: Scenario, where: str) -> None:
    """Raise an InputError that starts with `where` for the first rule that is broken."""
    scripted = (_starts, _scripted_items, _scripted_orders)
    for rules in (_products, _sizes, _ages, _drifting_zones, _channel, *scripted):
        for problem in rules(scenario):
            raise InputError(f"{where}: {problem}")


def check_memory(scenario: Scenario, where: str) -> None:
    radio, knowledge = radio_bytes(scenario) / 1e9, knowledge_bytes(scenario) / 1e9
    if radio + knowledge > MAX_GIGABYTES:
        raise InputError(
            f"{where}: one world would take {radio + knowledge:.1f} GB, over the limit of "
            f"{MAX_GIGABYTES} GB. With 'robots.count' at {scenario.robots:,}, the radio takes "
            f"{radio:.1f} GB for a 'radio.delay' of {scenario.settings.radio.delay}, and the "
            f"robots' knowledge takes {knowledge:.1f} GB for {len(scenario.items):,} items "
            "('stock.products' × 'stock.items', or the inventory's). Lower one of them."
        )


def warn_if_no_order_is_due(scenario: Scenario) -> None:
    """For commands that report on orders. A short episode is no mistake elsewhere."""
    orders, trips = scenario.settings.script.orders, scenario.settings.orders.deadline
    earliest = min((order.deadline for order in orders), default=scenario.in_steps(trips))
    if earliest > scenario.steps:
        remedy = (
            "a deadline in 'script.orders'" if orders else f"'orders.deadline' ({trips:g} trips)"
        )
        warnings.warn(
            f"{scenario.name}: no order can be scored, since 'steps' is {scenario.steps:,} and no "
            f"deadline comes before step {earliest:,}. Raise 'steps', or lower {remedy}.",
            InputWarning,
            stacklevel=1,
        )


def _channel(scenario: Scenario) -> Iterator[str]:
    radio = scenario.settings.radio
    if radio.channel_actions and not 0 < radio.channel <= MAX_ACTION_BITS:
        yield (
            f"'radio.channel_actions' needs a 'radio.channel' of 1 to {MAX_ACTION_BITS} bits, not "
            f"{radio.channel}. A longer message can be sent with declare(messages=...)."
        )


def _products(scenario: Scenario) -> Iterator[str]:
    if not scenario.products:
        yield "'stock.products' should name at least one product."
    seen = set()
    for name in scenario.products:
        if not name.strip():
            yield "'stock.products' has an empty name."
        if name in seen:
            yield f"'stock.products' names {name!r} twice."
        seen.add(name)


def _sizes(scenario: Scenario) -> Iterator[str]:
    robots, places = scenario.robots, len(scenario.places)
    cells = int((scenario.floor.terrain == Terrain.FLOOR).sum())
    room = min(cells, max(2, cells // 2))
    if robots > room:
        yield (
            f"'robots.count' is {robots}, but the map's {cells} plain floor cells "
            f"have room for {room}."
        )
    items = sum(scenario.item_counts)
    if items > MAX_ITEMS:
        yield f"'stock.products' × 'stock.items' is {items:,} items; the limit is {MAX_ITEMS:,}."
    if robots * items * places > MAX_BELIEF_SIZE:
        yield (
            f"{robots:,} robots × {items:,} items × {places:,} places is over the limit of "
            f"{MAX_BELIEF_SIZE:,} probabilities. Use fewer robots, items or zones."
        )


def _ages(scenario: Scenario) -> Iterator[str]:
    ages = [age for _, age in scenario.records]
    if max(ages, default=0) > MAX_AGE or sum(ages) > MAX_AGES:
        yield (
            f"the inventory's records are up to {max(ages):,} steps old, and {sum(ages):,} in all. "
            f"The limits are {MAX_AGE:,} and {MAX_AGES:,}. Lower 'inventory.day' or "
            "'inventory.oldest', or for rows with no date, 'stock.count_every'."
        )


def _drifting_zones(scenario: Scenario) -> Iterator[str]:
    for name in scenario.settings.stock.zones:
        yield from _named("stock.zones", name, "zone", scenario.floor.zone_names)


def _starts(scenario: Scenario) -> Iterator[str]:
    floor, starts = scenario.floor, scenario.settings.script.robots
    if len(starts) > scenario.robots:
        yield f"'script.robots' has {len(starts)} starts, but 'robots.count' is {scenario.robots}."
    for index, (x, y) in enumerate(starts):
        start = f"'script.robots[{index}]' is [{x}, {y}]"
        if x >= floor.width or y >= floor.height:
            yield f"{start}, off a map that is {floor.width} wide and {floor.height} high."
        elif (terrain := Terrain(floor.terrain[y, x])) != Terrain.FLOOR:
            yield f"{start}, which is a {terrain.name.lower()}. A robot starts on plain floor."
        elif (x, y) in starts[:index]:
            yield f"{start}, where robot {starts.index((x, y))} starts too."


def _scripted_items(scenario: Scenario) -> Iterator[str]:
    pinned = set()
    for index, entry in enumerate(scenario.settings.script.items):
        key = f"script.items[{index}]"
        yield from _numbered(f"{key}.item", entry.item, "items", len(scenario.items))
        if entry.item in pinned:
            yield f"'{key}.item' pins item {entry.item} a second time."
        pinned.add(entry.item)
        yield from _named(f"{key}.record", entry.record, "zone", scenario.places)
        yield from _named(f"{key}.place", entry.place, "zone", scenario.places)
        for robot in entry.seen_by:
            yield from _numbered(f"{key}.seen_by", robot, "robots", scenario.robots)
        if entry.seen_by and entry.place == "missing":
            yield f"'{key}.seen_by' should be empty, because nobody can see a missing item."


def _scripted_orders(scenario: Scenario) -> Iterator[str]:
    docks = int((scenario.floor.terrain == Terrain.DOCK).sum())
    for index, order in enumerate(scenario.settings.script.orders):
        key = f"script.orders[{index}]"
        yield from _named(f"{key}.product", order.product, "product", scenario.products)
        yield from _numbered(f"{key}.dock", order.dock, "docks", docks)
        if order.robot is not None:
            yield from _numbered(f"{key}.robot", order.robot, "robots", scenario.robots)
        if order.deadline < order.step:
            yield f"'{key}.deadline' is {order.deadline}, before the order arrives at {order.step}."


def _named(key: str, name: str, kind: str, known: Sequence[str]) -> Iterator[str]:
    if name not in known:
        some = ", ".join(known[:12]) + (", ..." if len(known) > 12 else ".")
        hint = did_you_mean(name, known) or f" Choose from: {some}"
        yield f"{key!r} names {name!r}, but there is no such {kind}.{hint}"


def _numbered(key: str, index: int, kind: str, count: int) -> Iterator[str]:
    if index >= count:
        yield f"{key!r} names {index}, but the {kind} are numbered from 0 to {count - 1}."
