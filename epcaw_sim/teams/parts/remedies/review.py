"""A look at where an order stands: by the robot itself, by the critic, and as plain features."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.views import Views, knowledge_of, site_of
from epcaw_sim.teams.parts.remedies.critic import STANDING, Critic, appraise
from epcaw_sim.teams.parts.remedies.trajectory import Trajectories, Trajectory

# What is predicted: a new plan's success; and the order's, before its item is picked, and after.
Head = Literal["plan", "fetching", "carrying"]
FEATURES = (
    *("constant", "own", "on_time", "spare", "time_left", "ambiguous", "checked", "misses"),
    *("backtracks", "replans", "finds", "record_age", "sighted", "by_record", "by_tip"),
)
_SURE = 1e-3  # how near to 0 or 1 a probability may be, as a feature


@dataclass(frozen=True)
class Review:
    path: Trajectory
    head: Head
    is_new: bool  # its plan is
    own: float  # the robot's probability of success
    critic: float
    weakest: list[tuple[float, int]]  # the critic's probability and the fact, of each assumption
    duration: int  # steps that are still needed
    time_left: int
    features: Array  # FEATURES


def review(views: Views, critic: Critic, paths: Trajectories, path: Trajectory) -> Review:
    """For an order whose holder has a plan or a load."""
    site, known, holder, step = site_of(views), knowledge_of(views), path.robot, views.step
    found, is_new = np.zeros(1, STANDING), path.planned and path.noticed == step
    appraise(site, known, critic, holder, paths.plans[holder], is_new, step, found[0])
    count, facts, beliefs, doubts, duration, on_time = found[0].item()
    robots = known.robots[["load", "deadline", "ambiguous", "checked"]]
    load, deadline, ambiguous, checked = robots[holder].item()
    own, left, trip = on_time * beliefs[:count].prod(), deadline - step, site.rules["trip"]
    features = [
        *(1.0, _log_odds(own), _log_odds(on_time)),
        *(min(1.0, max(-1.0, (left - duration) / trip)), min(3.0, left / trip), ambiguous, checked),
        *(math.log1p(path.misses), math.log1p(path.backtracks), math.log(max(1, path.plans))),
        min(1.0, (paths.finds[holder] + 1) / (paths.scans[holder] + 1)),
        *(_grounds(views, paths, holder) if load == NONE else (0.0,) * 4),
    ]
    return Review(
        path,
        "fetching" if load == NONE else "carrying",
        is_new,
        float(own),
        float(on_time * doubts[:count].prod()),
        sorted(zip(doubts[:count].tolist(), facts[:count].tolist(), strict=True)),
        duration,
        left,
        np.array(features),
    )


def _grounds(views: Views, paths: Trajectories, holder: int) -> tuple[float, bool, bool, bool]:
    """The age of the claim that a plan rests on, and if it is a sighting, a record or a tip."""
    known = knowledge_of(views)
    item, zone = paths.plans["item"][holder], paths.plans["zone"][holder]
    counted, seen = known.ledger["step"][item], known.sightings["step"][holder, item]
    sighted = known.sightings["value"][holder, item] == zone and seen >= counted
    age = math.log1p((views.step - (seen if sighted else counted)) / site_of(views).rules["trip"])
    by_record = not sighted and known.ledger["value"][item] == zone
    return age, sighted, by_record, known.ledger["tip"][item] == zone


def _log_odds(probability: float) -> float:
    clipped = min(1 - _SURE, max(_SURE, probability))
    return math.log(clipped / (1 - clipped))
