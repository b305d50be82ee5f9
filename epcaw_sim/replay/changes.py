"""What has changed since a release, by which its logs may no longer verify as they are."""

import re
from collections.abc import Callable
from typing import NamedTuple

from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.replay.reader import Log
from epcaw_sim.rules.ageing import STEPPED_TRIPS


class Correction(NamedTuple):
    version: str  # the first that has it
    what: str
    bears_on: Callable[[Simulation], bool]  # given the episode at its reset


class Redefinition(NamedTuple):
    """Of figures in a log's events. The summary's table of fields has the rest."""

    version: str
    what: str
    names: tuple[str, ...]  # not compared: each a field of the summary, or Class.attribute
    bears_on: Callable[[Log], bool] = lambda log: True


def is_older(version: str, than: str) -> bool:
    """A version that can't be read is older than none."""
    one, other = ([int(part) for part in re.findall(r"\d+", text)[:3]] for text in (version, than))
    return bool(one) and one < other


def _has_overdue_records(simulation: Simulation) -> bool:
    periods = simulation.site.kinds["count_every"][simulation.site.facts["kind"]]
    return bool(((periods > 0) & (-simulation.state.world.ledger["step"][0] >= periods)).any())


def _has_ancient_records(simulation: Simulation) -> bool:
    oldest = -simulation.state.world.ledger["step"].min()
    return bool(oldest > STEPPED_TRIPS * simulation.site.rules.trip)


def _declares_under_plans_control(log: Log) -> bool:
    piloted = log.resolved["settings"].get("control") == "plans"
    return piloted and any("confidence" in record for record in log.inputs)


_OF_A_FAILURE = (
    "cause failed_on explanation fact assumed actual record_age stated posterior warranted"
)
REDEFINITIONS = (
    Redefinition(
        "0.2.0",
        "each failure's cause",
        tuple(f"Verdict.{name}" for name in _OF_A_FAILURE.split()),
    ),
    Redefinition(
        "0.2.0",
        "each plan's probability, overconfidence, plan_brier",
        ("Plan.probability", "Verdict.probability", "overconfidence", "plan_brier"),
        _declares_under_plans_control,
    ),
)
CORRECTIONS = (
    Correction(
        "0.2.0",
        "records that are overdue at step 0 are counted over one period, and not all at step 1",
        _has_overdue_records,
    ),
    Correction(
        "0.2.0",
        f"drift from more than {STEPPED_TRIPS} trips before the episode is drawn in one leap",
        _has_ancient_records,
    ),
)
