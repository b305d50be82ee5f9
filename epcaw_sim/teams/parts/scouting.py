"""Idle robots scan the zones where most is likely to have changed, for the least driving.

Where robots are and which of them has just scanned are public, so scouts spread out with no radio.
"""

import math
from typing import Annotated

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, apart
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.navigator import DRIVER, idle_charger
from epcaw_sim.planning.routes import UNREACHABLE, Routes, believed_shut, field
from epcaw_sim.planning.zones import zone_centres
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

SCOUTS = "the scouts"
_RESERVE, _MOST_RESERVE = 3.0, 0.7  # trips of battery that a scout keeps; as a share, at most
_UNSEEN = 4.0  # trips since a zone was scanned, as it counts at the start
_OVERHEAD = 0.08  # trips that a visit costs besides the drive
_PEERS_ZONE = 0.3  # what is left of a zone's worth if another idle robot is nearer to it
_TOO_SOON = 0.25  # trips between two visits to a zone


class Rounds(Bundle):
    centres: Annotated[Array, "i8", "zones"]  # a cell in the middle; NONE if it can't be scanned
    # When each was last scanned by the robot, or by a peer that it believes.
    covered: Annotated[Array, "i8", "robots, zones"]
    limits: Annotated[Array, "i8", "robots, places"]  # steps for which it is then left alone
    believed: Annotated[Array, "?", "robots, robots"]  # whose findings each robot can count on


class Scouting(Part):
    def __init__(self, context: PlanningContext, believed: Array, limits: Array | None) -> None:
        """Other parts may keep `believed` and `limits` up to date."""
        self._context, briefing = context, context.briefing
        long_ago = context.views.step - int(_UNSEEN * briefing.trip)
        covered = np.full((briefing.robots, len(briefing.zones)), long_ago)
        limits = np.zeros_like(covered) if limits is None else limits
        self.rounds = Rounds(zone_centres(context.site), covered, limits, believed)

    def before_driving(self, planner: Planner) -> None:
        context = self._context
        state = context.site, context.known, context.routes, self.rounds
        free = context.commitments.free
        if context.sent:
            free = free & ~np.isin(range(len(free)), list(context.sent))
        _send_scouts(*state, free, context.navigator.drivers, planner.views.step)


@kernel(SCOUTS)
def _send_scouts(
    site: Site,
    known: Knowledge,
    routes: Routes,
    rounds: Rounds,
    free: Annotated[Array, "?", "robots"],
    drivers: Annotated[Array, DRIVER, "robots"],
    step: int,
) -> None:
    for peer in range(len(drivers)):
        if known.robots[peer].outcome == Outcome.SCANNED:
            for robot in range(len(drivers)):
                if rounds.believed[robot, peer]:
                    rounds.covered[robot, site.cells[known.robots[peer].cell].zone] = step
    reserve = min(_RESERVE * site.rules.trip, _MOST_RESERVE * site.rules.battery)
    for robot in range(len(drivers)):
        driver = drivers[robot]
        if not free[robot] or driver.charger != NONE:
            continue
        if known.robots[robot].battery < reserve:
            driver.errand, driver.charger = NONE, idle_charger(site, known, drivers, robot)
        elif driver.errand == NONE or rounds.covered[robot, site.cells[driver.errand].zone] == step:
            driver.errand = _best_zone(site, known, routes, rounds, free, robot, step)
            driver.scans = 0


@inner
def _best_zone(
    site: Site,
    known: Knowledge,
    routes: Routes,
    rounds: Rounds,
    free: Array,
    robot: int,
    step: int,
) -> int:
    """The centre of the zone with the most news for each step that it takes; NONE if none has."""
    model, here, zones = known.models[robot], known.robots[robot].cell, site.rules.zones
    shut = believed_shut(site, known.beliefs[robot])
    distances = routes.distances[field(site, routes, here, shut)]
    arriving = 0.0
    for zone in range(zones):
        arriving += model.hazard[STOCK, zone] / zones
    found, best = NONE, 0.0
    for zone in range(zones):
        centre, age = rounds.centres[zone], step - rounds.covered[robot, zone]
        due = age >= max(1.0 * rounds.limits[robot, zone], _TOO_SOON * site.rules.trip)
        if centre == NONE or distances[centre] == UNREACHABLE or not due:
            continue
        changed = 1 - math.exp(-age * (model.hazard[STOCK, zone] + arriving))
        merit = model.recall[zone] * changed / (distances[centre] + _OVERHEAD * site.rules.trip)
        if merit > best and _peer_is_nearer(site, known, rounds.believed, free, robot, centre):
            merit *= _PEERS_ZONE
        if merit > best:
            found, best = centre, merit
    return found


@inner
def _peer_is_nearer(
    site: Site, known: Knowledge, believed: Array, free: Array, robot: int, cell: int
) -> bool:
    ours = apart(site.cells[known.robots[robot].cell], site.cells[cell])
    for peer in range(len(free)):
        theirs = apart(site.cells[known.robots[peer].cell], site.cells[cell])
        if free[peer] and believed[robot, peer] and theirs < ours:
            return True
    return False
