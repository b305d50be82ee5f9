"""What `epcaw study stress` plays. Episodes that two parts share are played once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.files.settings import read_toml
from epcaw_sim.files.shipped import shipped
from epcaw_sim.studies.paper.design import TASKS

PLUS = "epcaw-plus"
TEAMS = ("solo", "consistency", "epcaw", "gossip", PLUS)
_MAIN, _RIVALS = ("solo", "epcaw", PLUS), ("gossip", "central")
BUDGETS = (1, 4, 12, 40, 128, 512)  # 128 is the tasks' own

_MANY, _FEW, _FEWEST = 100, 30, 10  # seeds
_SHORT = {"steps": 500}  # half an episode, where no target needs a whole one
_ROBOT_EPISODES = 480  # at each team size: a large team's episode costs more, and holds more orders


@dataclass(frozen=True)
class Axis:
    name: str
    title: str
    key: str
    values: tuple[float, ...]
    text: str
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # By value, the teams that a target rests on there, which get the most seeds.
    decisive: Mapping[float, tuple[str, ...]] = field(default_factory=dict)


AXES = (
    Axis(
        "bias",
        "Shared bias",
        "bias.strength",
        (0, 0.5, 1),
        "At 0 robots are issued with the true model. At 1 all have the same overconfident model, "
        "and all scanners are blind in the same quarter of the zones.",
        decisive={0: ("solo", "epcaw"), 1: ("solo", "epcaw", PLUS)},
    ),
    Axis(
        "shift",
        "A shift in drift",
        "shift.factor",
        (1, 4, 16),
        "Half way through, other zones become the busy ones and all drift is multiplied.",
        {"shift.at": 0.5} | _SHORT,
    ),
    Axis(
        "liars",
        "Liars",
        "radio.liars",
        (0, 0.25, 0.5, 1),
        "This share of the robots has its evidence and scores falsified on the air.",
        decisive={0: _MAIN, 0.25: ("solo", PLUS)},
    ),
    Axis(
        "lying",
        "Part-time liars",
        "radio.lying",
        (0.1, 0.25, 0.5),
        "Every robot has this share of its messages falsified.",
        {"radio.liars": 1},
        decisive={0.25: ("solo", PLUS)},
    ),
    Axis(
        "tampering",
        "A tampered ledger",
        "stock.tampering",
        (0, 0.5, 2),
        "Each item gets this many forged counts in a trip, which look like any other count.",
        _SHORT,
    ),
    Axis(
        "loss",
        "A lossy radio",
        "radio.loss",
        (0, 0.5, 1),
        "Each receiver misses each message with this chance.",
        _SHORT,
    ),
    Axis(
        "delay",
        "A slow radio",
        "radio.delay",
        (1, 3, 10),
        "Each message takes this many steps.",
        _SHORT,
    ),
    Axis(
        "handovers",
        "Handovers by radio",
        "radio.handovers",
        (False, True),
        "The radio takes 2 steps and loses 30% of messages. Handovers are free, or go by it too.",
        {"radio.delay": 2, "radio.loss": 0.3} | _SHORT,
    ),
    Axis(
        "deadline",
        "The deadline",
        "orders.deadline",
        (0.9, 1.5, 2),
        "Trips that an order allows. The usual 1.13 was tuned to put solo near 65%.",
        _SHORT,
    ),
    Axis(
        "drift",
        "Fast drift",
        "stock.drift",
        (1, 4, 16),
        "Multiplies the rate at which items move unlogged.",
        _SHORT,
    ),
    Axis(
        "robots",
        "Team size",
        "robots.count",
        (4, 16, 32, 128),
        "On the larger map of search, with 64 products. Orders grow with the team,"
        " and councils stay at 8.",
        {"map.file": "search.map", "stock.products": 64, "steps": 200},
    ),
)

# Every part of epcaw-plus has something to do under the keys of the scenario `stress`.
EVERYTHING = {"steps": 600} | {
    f"{table}.{key}": value
    for table, keys in read_toml(shipped("envs") / "stress.toml").items()
    if isinstance(keys, dict)
    for key, value in keys.items()
}
_PARTS = "report once scout audit dispatch trust vet ledger drift change recall"
_WITHOUT = {p: Entrant(PLUS, f"without {p}", {f"plus.{p}": False}) for p in _PARTS.split()}
_ASKING = Entrant(PLUS, "with ask", {"plus.ask": True})
_ABLATIONS = (Entrant(PLUS), *_WITHOUT.values(), _ASKING)
# A part is also tried alone in a setting that it is meant for, chosen on seeds below 1000.
_SPECIFIC: tuple[tuple[list[Entrant], int, dict[str, list[float]]], ...] = (
    ([_WITHOUT["once"], _WITHOUT["dispatch"]], 200, {}),  # seeds enough to see one point
    ([_WITHOUT["recall"]], 50, {"bias.strength": [1]}),
    ([_WITHOUT["change"]], 50, {"shift.at": [0.5], "shift.factor": [16]}),
    ([_WITHOUT["vet"]], 50, {"radio.liars": [1], "radio.lying": [0.25]}),
    ([_WITHOUT["trust"]], 50, {"radio.liars": [0.25, 0.5]}),
    ([_ASKING], 50, {"radio.loss": [0.5]}),
)


def designs(quick: bool) -> list[Design]:
    """The cells that a target rests on get the most seeds."""
    full = [
        Design(TASKS, _MAIN, _MANY, part="tasks"),
        Design(("allocation",), _RIVALS, _MANY, part="tasks"),  # the one task where they come close
        Design(("logistics", "search"), _RIVALS, _MANY // 2, part="tasks"),
        *(design for axis in AXES for design in _along(axis)),
        Design(TASKS, ("gossip",), _FEW, vary={"radio.budget": BUDGETS}, part="bits"),
        Design(TASKS[:1], _ABLATIONS, _MANY // 2, overrides=EVERYTHING, part="ablation"),
        *(
            Design(TASKS[:1], (PLUS, *teams), seeds, vary=keys, part="parts")
            for teams, seeds, keys in _SPECIFIC
        ),
    ]
    return [_shortened(design) for design in full] if quick else full


def _along(axis: Axis) -> Iterator[Design]:
    for value in axis.values:
        usual = _FEW
        if axis.name == "robots":
            usual = max(_FEWEST, min(usual, int(_ROBOT_EPISODES / value)))
        for team in TEAMS:
            seeds = _MANY if team in axis.decisive.get(value, ()) else usual
            vary = {axis.key: [value]}
            yield Design(TASKS[:1], (team,), seeds, overrides=axis.fixed, vary=vary, part=axis.name)


def _shortened(design: Design) -> Design:
    short: dict[str, Any] = {"steps": 120}
    if design.part == "robots":
        short |= {"steps": 100, "stock.products": 8, "map.file": "logistics.map"}
    episodes = 2 if design.episodes >= _MANY // 2 else 1
    return replace(design, episodes=episodes, overrides={**design.overrides, **short})
