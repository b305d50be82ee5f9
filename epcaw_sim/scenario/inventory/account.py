"""How an inventory was read, for its owner to check."""

from collections import Counter
from typing import Any

from epcaw_sim.scenario.inventory.reading import StockList
from epcaw_sim.scenario.inventory.table import SEPARATORS
from epcaw_sim.scenario.scenario import Scenario


def account_of(scenario: Scenario, reading: StockList) -> dict[str, Any]:
    """As JSON values. Lines and columns count from 1."""
    settings, columns, items = scenario.settings.inventory, reading.columns, reading.inventory.items
    today, ages = reading.inventory.today(settings), [age for _, age in scenario.records]
    days = [(today - item.counted).days for item in items if today and item.counted]
    return {
        "file": settings.file,
        "separator": SEPARATORS[reading.separator],
        "header_line": columns.header.line if columns.header else None,
        "columns": {
            role: {
                "number": columns.found[role] + 1,
                "heading": columns.heading(columns.found[role]),
            }
            if role in columns.found
            else None
            for role, _ in settings.columns
        },
        "variants": [columns.heading(column) for column in columns.variants],
        "rows": len(items) + len(reading.left_out),
        "dates": reading.order,
        "today": today.isoformat() if today and days else None,
        "steps_a_day": round(settings.day * scenario.trip, 2),
        "ages": [min(ages), max(ages)],
        "too_old": sum(day > settings.oldest for day in days),
        "too_new": sum(day < 0 for day in days),
        "areas": [
            {"area": area, "zone": scenario.places[zone], "by_name": by_name, "items": count}
            for (zone, area, by_name), count in sorted(Counter(scenario.placings).items())
        ],
        "left_out": [remark._asdict() for remark in reading.left_out],
        "undated": [remark._asdict() for remark in reading.undated],
    }


def doubts(scenario: Scenario, reading: StockList) -> list[str]:
    """Signs that the file was misread, which the account alone doesn't make plain."""
    items, found = len(reading.inventory.items), list(reading.doubts)
    if len(reading.left_out) > items:
        ((reason, _),) = Counter(remark.reason for remark in reading.left_out).most_common(1)
        found.append(f"most rows were left out (the commonest reason: {reason})")
    zones = {placing.zone for placing in scenario.placings}
    if len(zones) == 1 < min(items, len(scenario.floor.zone_names)):
        found.append(
            f"all {items:,} items are in one zone, {scenario.places[zones.pop()]} "
            "(see 'inventory.columns.location' and 'inventory.depth')"
        )
    return found


def set_aside(scenario: Scenario, reading: StockList) -> list[str]:
    """The account in brief, for an owner who doesn't ask for it."""
    items, left_out = len(reading.inventory.items), len(reading.left_out)
    unnamed = sum(not placing.by_name for placing in scenario.placings)
    found = []
    if left_out:
        found.append(f"left out {left_out:,} of {items + left_out:,} rows")
    if reading.undated:
        found.append(f"read no date for {len(reading.undated):,} of {items:,} items")
    if 0 < unnamed < items:
        found.append(f"no zone has the name of the location of {unnamed:,} of {items:,} items")
    if (
        "quantity" not in reading.columns.found
        and scenario.settings.inventory.columns.quantity is None
    ):
        found.append("found no quantity column, so every row is taken to be in stock")
    return found
