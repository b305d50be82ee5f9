"""Scores the confidence that robots state in delivering their orders on time."""

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site
from epcaw_sim.jit.decorators import inner
from epcaw_sim.tracking.state import Tracker
from epcaw_sim.world.state import World


@inner
def note_claims(world: World, tracker: Tracker, confidence: Array) -> None:
    """Take the statements in `confidence`, and leave NONE in their place."""
    for index in range(len(confidence)):
        robot, claim, stated = world.robots[index], tracker.claims[index], confidence[index]
        if claim.order != robot.order:  # what it said of an order that it passed on is void
            claim.order, claim.count, claim.sum, claim.squares = robot.order, 0, 0.0, 0.0
        if stated >= 0 and robot.order != NONE and world.clock.step < robot.deadline:
            claim.count += 1
            claim.sum += stated
            claim.squares += stated * stated
        confidence[index] = NONE


@inner
def settle_claims(site: Site, world: World, tracker: Tracker) -> None:
    """An order's score is the mean over its statements, so stating more often changes nothing."""
    for index in range(len(tracker.claims)):
        robot, claim = world.robots[index], tracker.claims[index]
        success = robot.outcome == Outcome.DELIVERED
        if claim.count > 0 and (success or robot.missed == claim.order):
            mean = claim.sum / claim.count
            brier = claim.squares / claim.count - 2 * mean * success + success
            tracker.totals.claims += 1
            tracker.totals.claim_brier += brier
            tracker.totals.claim_excess += mean - success
            robot.reward -= site.rules.reward_confidence * brier
            claim.order, claim.count = NONE, 0
