"""Checks that what a log says can be drawn: that every index in it points at something."""

from dataclasses import is_dataclass
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.events import Event, PlanDeclared, QuestionAnswered
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.frame import Header
from epcaw_sim.core.robots import Outcome
from epcaw_sim.errors import InputError

_VALUE_FIELDS = ("value", "assumed", "actual")  # of the fact that the same record names


def check_header(header: Header) -> None:
    cells, kinds = len(header.terrain), header.kinds
    _require(header.width > 0 and cells > 0 and cells % header.width == 0, "the map's size")
    _require(bool(kinds and header.items and header.zones and header.products), "the stock")
    counts = header.robots, header.battery, header.steps
    _require(all(0 < count < 2**63 for count in counts), "a count")
    firsts, ends = header.firsts, (0, len(header.items))
    _require(len(firsts) == len(header.products) + 1, "the number of products")
    _require((firsts[0], firsts[-1]) == ends and firsts == tuple(sorted({*firsts})), "a product")
    _require(len(header.cell_zones) == cells, "the map's size")
    _within(header.terrain, 0, len(Terrain), "a cell's terrain")
    _within(header.cell_zones, NONE, len(header.zones), "a cell's zone")
    _require(set(header.cell_zones) >= set(range(len(header.zones))), "the list of zones")
    for table in (header.racks, header.stands):
        sizes = [len(header.zones)] * len(header.items)
        _require([len(row) for row in table] == sizes, "the table of racks")
        _within(table, 0, cells, "a rack")
    for kind in kinds:
        _require(len(kind.values) > 1 and len(kind.cells) in (0, len(kind.facts)), "a kind of fact")
        _within(kind.cells, 0, cells, "a fact's cell")


def check_arrays(header: Header, arrays: dict[str, Array]) -> None:
    robots, limits = arrays["robots"], _limits(header)
    _within(robots["cell"], 0, len(header.terrain), "a robot's cell")
    _within(robots["outcome"], 0, len(Outcome), "a robot's outcome")
    for name in ("load", "product", "dock", "item", "zone", "charger"):
        _within(robots[name], NONE, limits[name], f"a robot's {name}")
    values = np.array([len(fact.values) for fact in header.facts])
    for name in ("truth", "record"):
        _within(arrays["facts"][name], NONE, values, f"a fact's {name}")
    for name in arrays.keys() & {"beliefs", "posterior", "own_posterior"}:
        _within(arrays[name], 0, 101, "a probability")
    _within(arrays["bins"].view("<f4"), 0, np.inf, "a bin of confidence")


def check_event(header: Header, event: Event) -> None:
    if isinstance(event, PlanDeclared):
        given = (each for each in (event.posterior, event.own_posterior) if each is not None)
        _require(all(len(each) == len(event.plan.assumptions) for each in given), "a plan's odds")
    _check_fields(header, _limits(header), event)


def check_vote(header: Header, vote: Vote) -> None:
    """One that a team has just made."""
    try:
        _check_fields(header, _limits(header), vote)
    except InputError as error:
        raise InputError(f"The team's vote on order {vote.order} is not valid: {error}.") from None


def _check_fields(header: Header, limits: dict[str, int], record: Any) -> None:
    if isinstance(record, Vote):
        _check_table(limits, record)
    for name, value in vars(record).items():
        if name in limits and value is not None:
            least = NONE if name == "charger" else 0
            _require(least <= value < limits[name], f"an event's {name}")
        elif name in _VALUE_FIELDS and record.fact is not None:
            values = len(header.facts[record.fact].values)
            unknown = value is None and isinstance(record, QuestionAnswered)
            _require(unknown or (value is not None and 0 <= value < values), "a fact's value")
        elif name in ("plans", "assumptions", "statements"):
            for part in value:
                _check_fields(header, limits, part)
        elif isinstance(value, int | float):
            _require(abs(value) < 2**63, f"an event's {name}")
        elif is_dataclass(value):
            _check_fields(header, limits, value)


def _check_table(limits: dict[str, int], vote: Vote) -> None:
    rows = (*vote.scores, *vote.first_scores)
    _require(len(vote.first_scores) <= len(vote.scores) == len(vote.plans), "a vote's table")
    _require(0 <= vote.winner < len(vote.plans), "a vote's winner")
    _require(len(vote.roles) in (0, len(vote.members)), "a vote's roles")
    _require(all(len(row) == len(vote.members) > 0 for row in rows), "a vote's table")
    _within(rows, -1e9, 1e9, "a vote's score")
    for robot in (*vote.members, *(robot for robot, _ in vote.witnesses)):
        _require(0 <= robot < limits["robot"], "a vote's member")
    _require(all(0 <= fact < limits["fact"] for _, fact in vote.witnesses), "a witness's fact")


def _limits(header: Header) -> dict[str, int]:
    return {
        **dict.fromkeys(("robot", "planner", "scout"), header.robots),
        **dict.fromkeys(("item", "load"), len(header.items)),
        **dict.fromkeys(("dock", "charger"), len(header.terrain)),
        "zone": len(header.zones),
        "product": len(header.products),
        "fact": len(header.facts),
    }


def _within(numbers: Any, least: float, limit: Any, what: str) -> None:
    array = np.asarray(numbers)
    _require(bool(((array >= least) & (array < limit)).all()), what)


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise InputError(f"{what} is out of range")
