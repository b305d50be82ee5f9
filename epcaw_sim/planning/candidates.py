"""Stage 1, generate: the best plans for an order, by one robot's belief."""

from typing import Annotated, Any, TypeAlias

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import AS_WRITTEN, CHARGER, GATE, OPEN, WORKING, Need
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE, MAX_ASSUMPTIONS, PLAN
from epcaw_sim.core.site import Site, apart, items_of, needed_fact, sizes_of, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner, kernel
from epcaw_sim.planning.routes import (
    ALL_GATES,
    UNREACHABLE,
    Routes,
    believed_shut,
    gate_bit,
    leg,
)
from epcaw_sim.planning.scoring import PLANNER, Members, chance, thrift

_HOPELESS = 0.002  # no plan is worth less
MOST_HANDOVERS = 2  # of one order, so that robots who disagree can't pass it back and forth
_FLAT = 0.6  # what is left of the worth of a plan that leaves its robot crawling
_PROMISING = 0.2  # a peer is sent only to a place at least this likely

Proposals: TypeAlias = Annotated[Array, CANDIDATE, "members, ranks"]

# A robot's constraint: that it plan on an item being in a zone no more, until the next count.
BAN = fields(zone="i4", counted="i4")


class Commitments(Bundle):
    """The team's own picture of who is doing what, which includes this step's decisions so far."""

    plans: Annotated[Array, PLAN, "robots"]
    free: Annotated[Array, "?", "robots"]  # holds no order, and may be given one
    partners: Annotated[Array, "i8", "robots"]  # the peer chosen to do each one's order, or NONE
    bans: Annotated[Array, BAN, "thinkers, items"]
    draft: Annotated[Record, CANDIDATE]  # scratch


def new_commitments(
    site: Site, robots: int, thinkers: int, batch: int | None = None
) -> Commitments:
    commitments = Commitments.zeros(batch, sizes_of(site, robots, thinkers=thinkers))
    commitments.partners[:] = commitments.bans["zone"] = NONE
    return commitments


@inner
def propose(
    site: Site,
    known: Knowledge,
    routes: Routes,
    commitments: Commitments,
    step: int,
    holder: int,
    delegates: bool,
    members: Members,
    proposals: Proposals,
) -> None:
    """Fill each member's row of `proposals` with its plans for the holder's order, best first."""
    order, draft = known.robots[holder], commitments.draft
    draft.active, draft.planner, draft.order, draft.committed = True, holder, order.order, step
    for column in range(len(members)):
        thinker, best = members[column], proposals[column]
        for rank in range(len(best)):
            best[rank].active, best[rank].worth = False, _HOPELESS
        for item in items_of(site, order.product):
            if item == order.load:
                draft.item, draft.zone, draft.robot = item, 0, holder
                try_routes(site, known, routes, draft, thinker, best)
            elif order.load == NONE and is_available(known, commitments, item):
                _try_zones(site, known, routes, commitments, item, delegates, thinker, best)


generate = kernel(PLANNER)(propose)


@kernel("councils that wait")
def lay_out_again(
    site: Site,
    known: Knowledge,
    routes: Routes,
    commitments: Commitments,
    step: int,
    plans: Annotated[Array, CANDIDATE, "plans"],
) -> None:
    """Price plans from where the robots are now. One whose item or robot is taken has no thrift."""
    for row in range(len(plans)):
        plan, holder = plans[row], known.robots[plans[row].planner]
        plan.committed, plan.thrift = step, 0.0
        ours = plan.robot == plan.planner or commitments.free[plan.robot]
        if ours and (plan.item == holder.load or is_available(known, commitments, plan.item)):
            moves = lay_out(site, known, routes, plan, ALL_GATES & ~plan.gates)
            plan.assumptions = min(plan.assumptions, MAX_ASSUMPTIONS)
            if moves != NONE:
                price(site, known, plan, plan.planner, moves)


@inner
def is_available(known: Knowledge, commitments: Commitments, item: Any) -> bool:
    for robot in range(len(commitments.plans)):
        if commitments.plans[robot].active and commitments.plans[robot].item == item:
            return False
    return known.ledger[item].value != NONE


@inner
def _try_zones(
    site: Site,
    known: Knowledge,
    routes: Routes,
    commitments: Commitments,
    item: int,
    delegates: bool,
    thinker: int,
    best: Array,
) -> None:
    draft, ban = commitments.draft, commitments.bans[thinker, item]
    for zone in range(site.rules.zones):
        there = known.beliefs[thinker, slot(site.facts[item], zone)]
        banned = ban.zone == zone and ban.counted == known.ledger[item].step
        if banned or there <= best[len(best) - 1].worth:
            continue
        nearest = strong = NONE
        doer = commitments.partners[draft.planner]
        if doer == NONE and delegates and there >= _PROMISING:
            stand = site.shelves[item, zone].stand
            nearest = nearest_free(site, known, commitments, stand, False)
            strong = nearest_free(site, known, commitments, stand, True)
        doer = draft.planner if doer == NONE else doer
        for robot in (doer, nearest, NONE if strong == nearest else strong):
            if robot != NONE:
                draft.item, draft.zone, draft.robot = item, zone, robot
                if there * _most_thrift(site, known, draft) > best[len(best) - 1].worth:
                    try_routes(site, known, routes, draft, thinker, best)


@inner
def _most_thrift(site: Site, known: Knowledge, draft: Record) -> float:
    """That of a route with nothing in its way; 0 if even that would be late."""
    order, here = known.robots[draft.planner], site.cells[known.robots[draft.robot].cell]
    stand = site.cells[site.shelves[draft.item, draft.zone].stand]
    moves = apart(here, stand) + apart(stand, site.cells[order.dock])
    time_left = order.deadline - draft.committed
    return thrift(moves, time_left, _is_reluctant(draft)) if moves < time_left else 0.0


@inline
def _is_reluctant(draft: Record) -> bool:
    return draft.robot != draft.planner and not draft.eager


@inner
def nearest_free(
    site: Site, known: Knowledge, commitments: Commitments, cell: Any, strong_only: bool
) -> int:
    found, least = NONE, UNREACHABLE
    for index in range(len(commitments.free)):
        robot = known.robots[index]
        if commitments.free[index] and (robot.strong or not strong_only):
            moves = apart(site.cells[robot.cell], site.cells[cell])
            if moves < least and robot.battery > moves:
                found, least = index, moves
    return found


@inner
def best_charger(site: Site, known: Knowledge, thinker: Any, start: Any, end: Any) -> int:
    """The charger between two cells that a robot thinks the best bet for its detour, or NONE."""
    chargers, found, best = site.kinds[CHARGER], NONE, 0.0
    for fact in range(chargers.first, chargers.first + chargers.count):
        cell = site.facts[fact].cell
        via = site.cells[cell]
        moves = apart(site.cells[start], via) + apart(via, site.cells[end])
        works = known.beliefs[thinker, slot(site.facts[fact], WORKING)]
        merit = works / (moves + 0.25 * site.rules.trip)
        if merit > best:
            found, best = cell, merit
    return found


@inner
def try_routes(
    site: Site, known: Knowledge, routes: Routes, draft: Record, thinker: int, best: Array
) -> None:
    """Try the shortest route and, if that needs a gate, one with none; each also by a charger."""
    robot = known.robots[draft.robot]
    for barred in (believed_shut(site, known.beliefs[thinker]), ALL_GATES):
        draft.charger, gates = NONE, 0
        for _ in range(2):
            moves = lay_out(site, known, routes, draft, barred)
            if moves == NONE:
                break
            gates |= draft.gates
            price(site, known, draft, thinker, moves)
            _keep_if_good(draft, best)
            if moves <= robot.battery or robot.load != NONE:
                break
            stand = site.shelves[draft.item, draft.zone].stand
            draft.charger = best_charger(site, known, thinker, robot.cell, stand)
            if draft.charger == NONE:
                break
        if gates == 0:
            return


@inner
def price(site: Site, known: Knowledge, draft: Record, thinker: int, moves: int) -> None:
    """Fill in the probability and the worth of a draft that has been laid out."""
    time_left = known.robots[draft.planner].deadline - draft.committed
    draft.probability = chance(site, known, thinker, draft, time_left)
    draft.thrift = thrift(draft.duration, time_left, _is_reluctant(draft))
    if moves > known.robots[draft.robot].battery and draft.charger == NONE:
        draft.thrift *= _FLAT
    draft.worth = draft.probability * draft.thrift


@inner
def lay_out(site: Site, known: Knowledge, routes: Routes, draft: Record, barred: int) -> int:
    """Fill in the draft's duration and assumptions. Returns its moves; NONE if it has no route."""
    robot, dock = known.robots[draft.robot], known.robots[draft.planner].dock
    start, stand = robot.cell, site.shelves[draft.item, draft.zone].stand
    outward = homeward = to_charger = onward = charging = 0
    draft.assumptions = 0
    if robot.load != NONE:
        moves, homeward = leg(site, routes, start, dock, barred)
    else:
        _assume(draft, draft.item, draft.zone, False)
        _assume_needs(site, draft, robot.strong, False)
        if draft.charger != NONE:
            _assume(draft, site.cells[draft.charger].fact, WORKING, False)
            to_charger, outward = leg(site, routes, start, draft.charger, barred)
            start = draft.charger
        to_rack, onward = leg(site, routes, start, stand, barred)
        to_dock, homeward = leg(site, routes, dock, stand, barred)
        moves = to_charger + to_rack + to_dock
    _assume_needs(site, draft, robot.strong, True)
    if known.robots[draft.planner].ambiguous:
        _assume(draft, known.robots[draft.planner].meaning, AS_WRITTEN, True)
    gates = site.kinds[GATE]
    for fact in range(gates.first, gates.first + gates.count):
        if (outward | onward) & gate_bit(site, fact):
            _assume(draft, fact, OPEN, False)
        if homeward & gate_bit(site, fact):
            _assume(draft, fact, OPEN, True)
    if moves >= UNREACHABLE or draft.assumptions > MAX_ASSUMPTIONS:
        return NONE
    unpowered = max(0, moves - robot.battery)
    if draft.charger != NONE:
        charging = unpowered // site.rules.charge + 1
        unpowered = max(0, to_charger - robot.battery)
    handling = 1 if robot.load != NONE else 2
    by_radio = site.rules.radio_handovers and draft.robot != draft.planner
    draft.duration = moves + 2 * unpowered + charging + handling + by_radio * site.rules.radio_delay
    draft.gates = outward | onward | homeward
    return moves


@inner
def _assume_needs(site: Site, draft: Record, strong: bool, loaded: bool) -> None:
    for index in range(len(site.kinds)):
        fact = needed_fact(site.kinds[index], draft.item, draft.zone, strong)
        if fact != NONE and (site.kinds[index].need == Need.TO_DELIVER) == loaded:
            _assume(draft, fact, 0, loaded)


@inline
def _assume(draft: Record, fact: Any, value: Any, loaded: bool) -> None:
    """The count runs on past the limit, which marks the draft as too intricate to use."""
    index = min(draft.assumptions, MAX_ASSUMPTIONS - 1)
    draft.facts[index], draft.values[index] = fact, value
    draft.loaded[index], draft.spent[index] = loaded, False
    draft.assumptions += 1


@inner
def _keep_if_good(draft: Record, best: Array) -> None:
    """Keep the best plans in order, and of those for one item and zone only the best."""
    leaves = len(best) - 1
    for rank in range(len(best)):
        if best[rank].active and best[rank].item == draft.item and best[rank].zone == draft.zone:
            leaves = rank
    if draft.worth > best[leaves].worth:
        while leaves > 0 and draft.worth > best[leaves - 1].worth:
            best[leaves] = best[leaves - 1]
            leaves -= 1
        best[leaves] = draft
