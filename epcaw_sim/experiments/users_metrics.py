"""A user's own metrics: each is a function from an episode's replay to a number."""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

import epcaw_sim
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.metrics import ALL
from epcaw_sim.scenario.load import load_scenario

UsersMetrics = Mapping[str, Callable[[Any], float | None]]


class MetricError(InputError):
    """It is no fault of the team's, and other episodes would meet it too, so the run ends."""


def check_metrics(metrics: UsersMetrics, varied: Iterable[str]) -> None:
    taken = {*_taken_names(), *varied} if metrics else set()
    for name, function in metrics.items():
        if not isinstance(name, str) or not name.strip() or "." in name:  # dots belong to keys
            raise InputError(f"A metric's name must be text with no dot in it, not {name!r}.")
        if name in taken:
            raise InputError(f"The results already have a field {name!r}. Rename your metric.")
        if not callable(function):
            raise InputError(f"The metric {name!r} must be a function of a replay.")


def measure(metrics: UsersMetrics, log: Path, seed: int) -> dict[str, float | None]:
    replay, found = epcaw_sim.load_replay(log), {}
    for name, function in metrics.items():
        which = f"On seed {seed}, the metric {name!r}"
        try:
            value = function(replay)
        except (Exception, SystemExit) as error:
            raise MetricError(f"{which} raised {type(error).__name__}: {error}") from error
        found[name] = _number(value, which)
    return found


def _number(value: Any, which: str) -> float | None:
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if value is not None and (not isinstance(value, Real) or math.isinf(value)):
        raise MetricError(f"{which} gave {reprlib.repr(value)}, and not a finite number or None.")
    return None if value is None or math.isnan(value) else float(value)


def _taken_names() -> set[str]:
    """The columns of episodes.csv, and the rows of summary.csv."""
    simulation = Simulation(load_scenario("tiny"))
    simulation.reset(0)
    columns = {"part", "sequence", "position", *simulation.summary("")}
    return columns | {metric.key for metric in ALL}
