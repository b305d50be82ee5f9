"""Every key of a scenario file, with its default, its limits and what it means.

Durations are in trips, so that one scenario suits a map of any size. A trip is the mean number of
steps from a dock to a rack and back.
"""

from typing import Annotated, Literal

from pydantic import Field

from epcaw_sim.files.section import Index, Period, Section, Share, Trips
from epcaw_sim.scenario.faults import (
    BiasSettings,
    LookalikeSettings,
    ScannerSettings,
    ShiftSettings,
    SupervisorSettings,
    TipSettings,
)
from epcaw_sim.scenario.inventory.settings import InventorySettings

_STAY = "Mean trips until the state is drawn afresh."
_RECORD_ERROR = "Chance that a record is wrong when it is written."
_COUNT_EVERY = "Trips between two counts of one fact; 0 for no counts."


class MapSettings(Section):
    file: str = Field(
        "logistics.map", description="A map file, relative to the file that names it, or shipped."
    )
    seed: int | None = Field(
        None, ge=0, le=10**12, description="Generates this layout in place of `map.file`."
    )
    width: int | None = Field(
        None, ge=12, le=1000, description="Generates a layout this many cells wide. Unset: 46."
    )
    height: int | None = Field(
        None, ge=12, le=1000, description="Generates a layout this many cells high. Unset: 26."
    )
    zones: int | None = Field(
        None, ge=1, le=100, description="About how many zones to give a map that names none."
    )
    trip: float | None = Field(
        None, ge=1, le=10_000, description="Steps in a trip. Measured on the map when unset."
    )

    @property
    def generated(self) -> bool:
        return (self.seed, self.width, self.height) != (None, None, None)


class RobotSettings(Section):
    count: int = Field(8, ge=1, le=1024, description="How many robots there are.")
    strong: Share = Field(0.5, description="Share of the robots that can lift a heavy item.")
    battery: Trips = Field(8.0, description="Trips that a full battery lasts.")
    charge_time: Trips = Field(0.25, description="Trips that it takes to fill an empty battery.")
    recall: Share = Field(0.9, description="Chance that a scan finds a tag that is in the zone.")


class StockSettings(Section):
    products: Annotated[int, Field(ge=1, le=10_000)] | list[str] | None = Field(
        None, description="How many products, or their names. Unset: 28, or 1.75 a robot if more."
    )
    items: int = Field(2, ge=1, le=16, description="Tagged items of each product.")
    drift: float = Field(1.0, ge=0, le=1000, description="Multiplies every zone's rate of drift.")
    stay: Trips = Field(17.0, description="Mean trips until an item in a calm zone is moved.")
    busy_share: Share = Field(0.4, description="Share of the zones that are busy.")
    busy_factor: float = Field(
        4.0, ge=0, le=1000, description="How many times faster a busy zone drifts."
    )
    zones: dict[str, Annotated[float, Field(ge=0, le=1000)]] = Field(
        {}, description="For a zone by name, how many times faster than a calm zone it drifts."
    )
    missing: float = Field(0.03, ge=0, lt=1, description="Chance that a moved item goes missing.")
    record_error: Share = Field(0.15, description=_RECORD_ERROR)
    count_every: Period = Field(24.0, description=_COUNT_EVERY)
    tampering: float = Field(
        0.0, ge=0, le=1000, description="Forged counts of each item in a trip. They name any zone."
    )
    restock: Period = Field(0.3, description="Trips until a delivered item is restocked.")
    survey: bool = Field(
        False, description="At step 0 each zone is scanned by one robot, the robots taking turns."
    )


class WeightSettings(Section):
    heavy: Share = Field(0.2, description="Share of the items that are heavy.")
    record_error: Share = Field(0.1, description=_RECORD_ERROR)


class GateSettings(Section):
    shut: Share = Field(0.4, description="Share of the time that a gate is shut.")
    stay: Trips = Field(6.0, description=_STAY)
    record_error: Share = Field(0.05, description=_RECORD_ERROR)
    count_every: Period = Field(24.0, description=_COUNT_EVERY)
    sight: int = Field(
        2, ge=1, le=20, description="A robot sees a gate up to this many moves away, walls or not."
    )


class ChargerSettings(Section):
    broken: Share = Field(0.25, description="Share of the time that a charger is broken.")
    stay: Trips = Field(12.0, description=_STAY)
    record_error: Share = Field(0.05, description=_RECORD_ERROR)
    count_every: Period = Field(24.0, description=_COUNT_EVERY)


class SkillSettings(Section):
    slip: list[Share] = Field(
        [0.02, 0.1, 0.3],
        min_length=2,
        max_length=8,
        description="Chance that a grip slips, for each level of skill. Levels are equally common.",
    )
    classes: int = Field(
        2, ge=1, le=8, description="Classes of load. A robot has a skill for each."
    )
    recover: Period = Field(0.1, description="Trips from a slip until the robot can try again.")
    record_error: Share = Field(0.4, description=_RECORD_ERROR)


class OrderSettings(Section):
    rate: float = Field(0.35, gt=0, le=20, description="Orders for each robot in a trip.")
    deadline: Trips = Field(1.13, description="Trips from an order's arrival to its deadline.")
    dealing: Literal["fullest", "turns"] = Field(
        "fullest", description="Which free robot gets an order: the fullest battery, or the next."
    )
    ambiguous: Share = Field(
        0.0, description="Share of the orders that are as likely to mean their product's twin."
    )


class RadioSettings(Section):
    budget: float = Field(
        128.0, ge=0, le=1e6, description="Bits that each robot may send a step, on average."
    )
    burst: int = Field(
        50, ge=1, le=10_000, description="Steps' worth of budget that a robot can save up."
    )
    delay: int = Field(
        0, ge=0, le=100, description="Steps that a message takes. With 0 it arrives at once."
    )
    actions: bool = Field(
        False, description="Under `cells` control, add the actions ask and share."
    )
    loss: Share = Field(0.0, description="Chance that one receiver misses one message.")
    liars: Share = Field(
        0.0, description="Share of the robots, by lot, whose evidence and scores go out falsified."
    )
    lying: Share = Field(1.0, description="Share of a liar's messages, by lot, that are false.")
    handovers: bool = Field(
        False, description="A handover is a message, which costs bits and can be late or lost."
    )
    channel: int = Field(
        0, ge=0, le=320, description="Bits in a [learned message](messages.md); 0 for none."
    )
    channel_actions: bool = Field(
        False, description="An action also says which learned message to send, of 8 bits at most."
    )


class BeliefSettings(Section):
    stay: Trips = Field(200.0, description="Mean trips that robots assume a drifting fact to stay.")
    record_error: Share = Field(0.02, description="Record error that robots assume.")
    recall: Share = Field(0.9, description="Scanner recall that robots assume.")
    tips: Share = Field(0.5, description="Accuracy of tips that robots assume.")
    planner: Literal["built-in", "stated"] = Field(
        "built-in",
        description="The beliefs that [steer](environment.md#beliefs-that-steer) offers and picks.",
    )


class RewardSettings(Section):
    shared: bool = Field(False, description="Every robot gets the mean of all robots' rewards.")
    on_time: float = Field(1.0, description="For a delivery by the deadline.")
    late: float = Field(0.0, description="For a delivery after the deadline.")
    pick: float = Field(0.0, description="For picking up an item of the order's product.")
    missed: float = Field(
        0.0, description="For an order that passes its deadline, is refused or is rejected."
    )
    belief: float = Field(
        0.0,
        ge=0,
        description="The weight of a score of [stated beliefs](environment.md#stating-beliefs).",
    )
    confidence: float = Field(
        0.0, ge=0, description="When an order ends, minus this times its stated confidence's Brier."
    )
    bits: float = Field(0.0, ge=0, description="Taken off for each bit that the robot sends.")


class ObservationSettings(Section):
    layout: Literal["flat", "entities"] = Field(
        "flat", description="One vector, or [tables](environment.md#the-entities-layout)."
    )
    radius: int = Field(3, ge=1, le=15, description="Cells that the window reaches each way.")
    belief: bool = Field(True, description="Include the robot's built-in belief.")
    image: bool = Field(
        False, description="Give the window apart, shaped (channels, rows, columns)."
    )
    candidates: int = Field(4, ge=1, le=12, description="Plans on offer under `plans` control.")
    messages: int = Field(
        4, ge=0, le=256, description="How many of a step's messages an observation holds."
    )
    nearest: int = Field(
        4, ge=1, le=64, description="How many robots, and gates or chargers, `entities` shows."
    )


class TrackerSettings(Section):
    own: bool = Field(
        False, description="Keep each robot's own posterior under plain `cells` actions too."
    )


class ScriptedItem(Section):
    item: Index = Field(description="Which item, counting from 0, product by product.")
    record: str = Field(description="The zone that the ledger claims, or `missing`.")
    age: Index = Field(0, description="Steps since that record was counted.")
    place: str = Field(description="The zone where the item is, or `missing`.")
    seen_by: list[Index] = Field([], description="Robots that have just seen it there.")


class ScriptedOrder(Section):
    step: Index = Field(0, description="When the order arrives.")
    product: str = Field(description="The product's name.")
    dock: Index = Field(0, description="Which dock, counting in reading order from 0.")
    deadline: Index = Field(description="The last step at which a delivery is on time.")
    robot: Index | None = Field(None, description="The robot that gets it, when that one is free.")


class ScriptSettings(Section):
    robots: list[tuple[Index, Index]] = Field(
        [], description="`[x, y]` starts of the first robots, which start fully charged."
    )
    items: list[ScriptedItem] = Field([], description="Items whose record and place are pinned.")
    orders: list[ScriptedOrder] = Field([], description="If any, these are the only orders.")


class Settings(Section):
    """A scenario file after `extends` and overrides have been applied."""

    version: Literal[1] = Field(1, description="The version of this format.")
    description: str = Field("", description="One line for `epcaw list`.")
    steps: int | None = Field(
        None, ge=1, le=1_000_000, description="Episode length. Unset: 20 trips, or 1,000 if more."
    )
    control: Literal["cells", "plans"] = Field(
        "cells", description="An action is a move, or a choice that the navigator carries out."
    )
    map: MapSettings = MapSettings()
    inventory: InventorySettings = InventorySettings()
    robots: RobotSettings = RobotSettings()
    stock: StockSettings = StockSettings()
    weight: WeightSettings = WeightSettings()
    gates: GateSettings = GateSettings()
    chargers: ChargerSettings = ChargerSettings()
    skill: SkillSettings = SkillSettings()
    orders: OrderSettings = OrderSettings()
    radio: RadioSettings = RadioSettings()
    scanners: ScannerSettings = ScannerSettings()
    lookalikes: LookalikeSettings = LookalikeSettings()
    tips: TipSettings = TipSettings()
    supervisor: SupervisorSettings = SupervisorSettings()
    bias: BiasSettings = BiasSettings()
    shift: ShiftSettings = ShiftSettings()
    belief: BeliefSettings = BeliefSettings()
    reward: RewardSettings = RewardSettings()
    observation: ObservationSettings = ObservationSettings()
    tracker: TrackerSettings = TrackerSettings()
    script: ScriptSettings = ScriptSettings()
