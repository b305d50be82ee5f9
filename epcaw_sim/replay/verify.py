"""Runs a log's decisions again under today's rules, and finds the first step that differs."""

import math
from collections.abc import Collection
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.frame import LEAST_PERCENT, Frame, Header
from epcaw_sim.engine.frames import Camera, header_of
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.replay.changes import CORRECTIONS, REDEFINITIONS, is_older
from epcaw_sim.replay.logged_team import DamagedLog, LoggedTeam, simulation_of
from epcaw_sim.replay.reader import Log
from epcaw_sim.teams.episode import play
from epcaw_sim.tracking.fields import FIELDS

# Beliefs are summed in single precision, in an order that depends on the processor.
_TOLERANCE = 1e-3


class Difference(NamedTuple):
    step: int
    what: str


@dataclass(frozen=True)
class VerifiedLog:
    log: Log
    simulation: Simulation  # as far as it was played again
    difference: Difference | None
    redefined: list[str]  # the log's figures that were skipped, since they now mean something else
    corrections: list[str]  # of the rules since the log was written, that bear on its episode

    def __str__(self) -> str:
        since = f" epcaw-sim {self.log.made_by} wrote this log, and since then"
        if self.difference is not None:
            changed = f"{since} {'; '.join(self.corrections)}." if self.corrections else ""
            return f"step {self.difference.step} differs: {self.difference.what}.{changed}"
        text = f"all {len(self.log.frames) - 1} steps agree."
        if has_stated_beliefs(self.log):
            text += " Stated beliefs were not scored again."
        if self.redefined:
            text += (
                f"{since} these were redefined, so they were skipped: {', '.join(self.redefined)}."
            )
        return text


def verify(log: Log) -> VerifiedLog:
    simulation = simulation_of(log)
    corrections = corrections_since(log, simulation)
    since = {name: field.redefined for name, field in FIELDS.items() if name in log.summary}
    named = [name for name, version in since.items() if version and is_older(log.made_by, version)]
    later = [r for r in REDEFINITIONS if is_older(log.made_by, r.version) and r.bears_on(log)]
    skipped = [*named, *(name for each in later for name in each.names)]
    redefined = [*named, *(each.what for each in later)]
    difference = _first_difference(log, simulation, skipped)
    return VerifiedLog(log, simulation, difference, redefined, corrections)


def corrections_since(log: Log, simulation: Simulation) -> list[str]:
    """Those that bear on the log's episode, which `simulation` has just begun."""
    later = (each for each in CORRECTIONS if is_older(log.made_by, each.version))
    return [each.what for each in later if each.bears_on(simulation)]


def _first_difference(log: Log, simulation: Simulation, skipped: list[str]) -> Difference | None:
    logged, header = log.frames, header_of(simulation, log.frames.header.team)
    if _outline(header) != _outline(logged.header):
        return Difference(0, "the scenario no longer gives this warehouse")
    camera, decisions = Camera(simulation, header), play(simulation, LoggedTeam(log))
    for step in range(len(logged)):
        try:
            decision = next(decisions) if step else None
        except DamagedLog:
            raise
        except InputError as error:
            return Difference(step, f"its decision can't be carried out ({str(error).rstrip('.')})")
        then, now = logged.frame(step), camera.frame(decision)
        if parts := _differing(
            then, now, _kinds_in_use(logged.header), _kinds_in_use(header), skipped
        ):
            return Difference(step, f"the log and the new run differ in {', '.join(parts)}")
    if not simulation.done:  # the summary may count messages of a step that was never taken
        return None
    again, stated = simulation.summary(header.team), has_stated_beliefs(log)
    for name, value in log.summary.items():
        kept = name in FIELDS and name not in skipped and not (stated and FIELDS[name].of_beliefs)
        if kept and name not in ("team", "version") and not _close(value, again[name], ()):
            return Difference(len(logged) - 1, f"the summary's {name} is now {again[name]}")
    return None


def has_stated_beliefs(log: Log) -> bool:
    """A log keeps them to a whole percent, which is too coarse to score them again."""
    return bool(log.frames.frame(len(log.frames) - 1).tally["stated"])


def _outline(header: Header) -> list[Any]:
    """The warehouse, without the text that is only shown and the kinds that have no facts."""
    kinds = [(len(k.facts), len(k.values), k.cells) for k in header.kinds if k.facts]
    shown = ("scenario", "team", "products", "kinds", "own_posteriors")
    return [kinds, *(getattr(header, key.name) for key in fields(header) if key.name not in shown)]


def _kinds_in_use(header: Header) -> list[int]:
    return [index for index, kind in enumerate(header.kinds) if kind.facts]


def _differing(
    logged: Frame, again: Frame, its_kinds: list[int], our_kinds: list[int], skipped: list[str]
) -> list[str]:
    same = {
        "robots": np.array_equal(logged.robots, again.robots),
        "facts": np.array_equal(logged.facts, again.facts),
        "events": _close(logged.events, again.events, skipped),
        "tally": all(logged.tally[key] == again.tally[key] for key in ("on_time", "bits")),
        "posterior": _within_a_percent(logged.posterior, again.posterior),
    }
    if logged.own_posterior is not None and again.own_posterior is not None:
        same["own posteriors"] = _within_a_percent(logged.own_posterior, again.own_posterior)
    if not logged.tally["stated"]:
        same["beliefs"] = _within_a_percent(logged.beliefs, again.beliefs)
        # The other scores jump when rounding breaks a tie between two top guesses.
        same["scores"] = all(
            np.allclose(
                logged.scores[key][:, its_kinds], again.scores[key][:, our_kinds], atol=_TOLERANCE
            )
            for key in ("brier", "gap")
        )
    return [name for name, agrees in same.items() if not agrees]


def _within_a_percent(one: Array, other: Array) -> bool:
    one, other = (np.maximum(array, LEAST_PERCENT).astype(np.int16) for array in (one, other))
    return bool((abs(one - other) <= 1).all())


def _close(one: Any, other: Any, skipped: Collection[str]) -> bool:
    if is_dataclass(one) and type(one) is type(other):
        # A field that was added after the log was written has its default there, which is None.
        held = (f.name for f in fields(one) if not (f.default is None is vars(one)[f.name]))
        kept = (name for name in held if f"{type(one).__name__}.{name}" not in skipped)
        return all(_close(vars(one)[name], vars(other)[name], skipped) for name in kept)
    if isinstance(one, tuple) and isinstance(other, tuple):
        pairs = zip(one, other, strict=False)
        return len(one) == len(other) and all(_close(*pair, skipped) for pair in pairs)
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, abs_tol=_TOLERANCE)
    return bool(one == other)
