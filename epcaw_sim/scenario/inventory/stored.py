"""An inventory as JSON values, for logs and for workers that don't have its file."""

from itertools import groupby
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from epcaw_sim.core.facts import MAX_ITEMS_EACH
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.inventory.stock import MAX_ITEMS, Inventory, Item

_ROWS: TypeAdapter[tuple[Item, ...]] = TypeAdapter(
    Annotated[tuple[Item, ...], Field(min_length=1, max_length=MAX_ITEMS)]
)


def inventory_to_rows(inventory: Inventory) -> Any:
    """`[product, location, date]` for each item."""
    return _ROWS.dump_python(inventory.items, mode="json")


def inventory_from_rows(rows: Any, where: str) -> Inventory:
    damaged = InputError(f"{where}: 'inventory' is missing or damaged.")
    try:
        inventory = Inventory(_ROWS.validate_python(rows))
    except ValidationError:
        raise damaged from None
    runs = [len(list(run)) for _, run in groupby(item.product for item in inventory.items)]
    if len(runs) != len(inventory.counts) or max(runs) > MAX_ITEMS_EACH:
        raise damaged
    return inventory
