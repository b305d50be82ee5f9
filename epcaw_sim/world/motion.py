"""Robots move at once, one to a cell: following and rotating are allowed, and swapping is not."""

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import SHUT
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.robots import FIRST_MOVE, Outcome
from epcaw_sim.core.site import Site
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.rules.chance import Stream, uniform
from epcaw_sim.world.state import World


@inline
def is_shut(site: Site, world: World, cell: int) -> bool:
    here = site.cells[cell]
    return here.terrain == Terrain.GATE and world.truth[here.fact] == SHUT


@inner
def move(site: Site, world: World, actions: Array) -> None:
    robots, floor, targets = world.robots, world.floor, world.targets
    _claim_cells(site, world, actions)
    for index in range(len(robots)):
        target = targets[index]
        if target == robots[index].cell:
            _hold_back(world, index)
        else:
            ahead = floor[target].occupant
            if ahead != NONE and targets[ahead] == robots[index].cell:
                _hold_back(world, index)
    for index in range(len(robots)):
        floor[robots[index].cell].occupant = NONE
    for index in range(len(robots)):
        robot = robots[index]
        if targets[index] != robot.cell:
            robot.cell, robot.outcome = targets[index], Outcome.MOVED
            robot.battery = max(0, robot.battery - 1)
        floor[robot.cell].occupant, floor[robot.cell].claimant = index, NONE
        if site.cells[robot.cell].terrain == Terrain.GATE:
            robot.relied_on = site.cells[robot.cell].fact


@inner
def _claim_cells(site: Site, world: World, actions: Array) -> None:
    """Give each wanted cell to one claimant, by lot. Everyone else's target is its own cell."""
    seed, step = world.clock.seed, world.clock.step
    for index in range(len(world.robots)):
        robot, direction = world.robots[index], actions[index] - FIRST_MOVE
        world.targets[index] = robot.cell
        if not 0 <= direction < 4:
            continue
        robot.outcome = Outcome.BLOCKED
        target = site.cells[robot.cell].next[direction]
        if is_shut(site, world, target):
            continue
        rival = world.floor[target].claimant
        if rival != NONE:
            lot = uniform(seed, Stream.CONTEST, step, index)
            if lot < uniform(seed, Stream.CONTEST, step, rival):
                continue
            world.targets[rival] = world.robots[rival].cell
        world.floor[target].claimant, world.targets[index] = index, target


@inner
def _hold_back(world: World, index: int) -> None:
    """Keep a robot where it is, and with it the whole queue that wanted to follow it."""
    while index != NONE:
        cell = world.robots[index].cell
        world.targets[index] = cell
        index = world.floor[cell].claimant
        world.floor[cell].claimant = NONE
