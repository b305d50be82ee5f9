"""Checks a decision in full before any of it is carried out."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from epcaw_sim.core.arguments import as_numbers, check_index
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import BeliefModel, Decision
from epcaw_sim.core.facts import MAX_ROBOTS, kind_named
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import MAX_ASSUMPTIONS
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.site import Site
from epcaw_sim.engine.calls import check_calls
from epcaw_sim.errors import InputError


def checked_action(action: Any, robot: int, choices: int) -> int:
    whole = isinstance(action, Integral) or (
        isinstance(action, np.ndarray) and action.shape == () and action.dtype.kind in "iu"
    )
    if not whole or not 0 <= action < choices:
        raise InputError(
            f"The action of robot_{robot} must be a whole number from 0 to {choices - 1}, "
            f"not {action!r}."
        )
    return int(action)


def checked_actions(actions: Any, robots: int, choices: int) -> list[int]:
    given = actions.tolist() if isinstance(actions, np.ndarray) else actions
    if not (type(given) is list or isinstance(given, Sequence)) or len(given) != robots:
        raise InputError(f"A decision needs a sequence of {robots} actions, one for each robot.")
    try:  # the quick way to check that each is a whole number, and not negative
        if max(whole := bytes(iter(given))) < choices:
            return list(whole)
    except (TypeError, ValueError):
        pass
    return [checked_action(action, robot, choices) for robot, action in enumerate(given)]


def check_decision(
    site: Site, known: Knowledge, decision: Decision, piloted: set[int], step: int
) -> None:
    """Its robots, calls, refusals and plans. `piloted` robots are under plans control."""
    robots = len(known.robots)
    members = [member for vote in decision.votes for member in vote.members]
    for robot in (
        *decision.dropped,
        *decision.refused,
        *decision.models,
        *decision.rules,
        *members,
    ):
        check_index(robot, robots, "robot")
    check_calls(site, robots, decision.calls)
    check_refusals(known.robots, decision.refused, decision.plans)
    if decision.plans or decision.dropped:
        planners = {*decision.dropped, *(r for p in decision.plans for r in (p.planner, p.robot))}
        if planners & piloted:
            raise InputError("Under plans control, a robot's plans follow from its actions.")
        kept = known.plans["active"].copy()
        kept[list(decision.dropped)] = False
        check_plans(site, known.robots, known.ledger, decision.plans, kept, step)


def check_plans(
    site: Site, robots: Array, ledger: Array, plans: Sequence[Plan], kept: Array, step: int
) -> None:
    """`kept` says which robots still have a plan once this decision's drops are made."""
    planned = set(np.flatnonzero(kept).tolist())
    reserved = set(robots["reserved"][kept].tolist())
    for plan in plans:
        check_plan_ranges(site, len(robots), plan)
        holder, problem = robots[plan.planner], None
        if planned & {plan.planner, plan.robot}:
            problem = "that robot or its planner already has a plan"
        elif holder.order == NONE or holder.deadline <= step:
            problem = f"robot {plan.planner} holds no order that can still be on time"
        elif site.facts[plan.item].product != holder.product:
            problem = f"item {plan.item} is not of the order's product"
        elif holder.load != NONE:
            if (plan.robot, plan.item) != (plan.planner, holder.load):
                problem = f"robot {plan.planner} must deliver the item that it carries"
        elif plan.robot != plan.planner and robots[plan.robot].order != NONE:
            problem = "that robot is not free"
        elif plan.item in reserved or ledger[plan.item].value == NONE:
            problem = f"item {plan.item} is reserved, carried or shipped"
        if problem:
            raise InputError(f"The plan for robot {plan.robot} can't be declared: {problem}.")
        planned |= {plan.planner, plan.robot}
        reserved.add(plan.item)


def check_refusals(robots: Array, refused: Sequence[int], plans: Sequence[Plan]) -> None:
    for robot in refused:
        if robots[robot].order == NONE or robots[robot].load != NONE:
            raise InputError(f"Robot {robot} can't refuse: it holds no order, or carries a load.")
        if any(plan.planner == robot for plan in plans):
            raise InputError(f"Robot {robot} can't both refuse its order and plan for it.")


def check_plan_ranges(site: Site, robots: int, plan: Plan) -> None:
    if not isinstance(plan, Plan):
        raise InputError(f"A plan must be a Plan, not {plan!r}.")
    check_index(plan.planner, robots, "robot")
    check_index(plan.robot, robots, "robot")
    check_index(plan.item, len(site.shelves), "item")
    check_index(plan.zone, site.rules.zones, "zone")
    check_index(plan.duration, 2**31, "duration")
    if not isinstance(plan.charger, Integral) or plan.charger != NONE:
        check_index(plan.charger, len(site.cells), "cell")
        if site.cells[plan.charger].terrain != Terrain.CHARGER:
            raise InputError(f"Cell {plan.charger} is not a charger.")
    if len(plan.assumptions) > MAX_ASSUMPTIONS:
        raise InputError(f"A plan has at most {MAX_ASSUMPTIONS} assumptions.")
    for assumption in plan.assumptions:
        check_index(assumption.fact, len(site.facts), "fact")
        check_index(assumption.value, site.facts[assumption.fact]["values"], "value")
    _check_shares([plan.probability, *(a.probability for a in plan.assumptions)], "A plan's odds")


def changed_model(site: Site, models: Array, robot: int, change: BeliefModel) -> Array:
    """(1,) MODEL"""
    changed = models.take([robot])
    model, hazard, zones = changed[0], changed["hazard"][0], len(site.shelves[0])
    sizes, drifts = site.kinds["values"].tolist(), site.kinds["drifts"].tolist()
    for name, drift in change.drift.items():
        index = kind_named(name)
        rates = _spread(drift, sizes[index], f"The drift of {name}", "value")
        if not drifts[index] and any(rates):
            raise InputError(f"A fact of the kind {name} never drifts.")
        hazard[index, : len(rates)] = rates
    for name, error in change.record_error.items():
        changed["record_error"][0, kind_named(name)] = error
    if change.recall is not None:
        model.recall[:zones] = _spread(change.recall, zones, "Recall", "zone")
    if change.tip_accuracy is not None:
        model.tip_accuracy = change.tip_accuracy
    if change.ignored is not None:
        for sender in change.ignored:
            check_index(sender, len(models), "robot")
        flags = np.zeros(MAX_ROBOTS, np.bool_)
        flags[[int(sender) for sender in change.ignored]] = True
        model.ignored[:] = np.packbits(flags, bitorder="little")
    numbers = hazard.ravel(), model.record_error, model.recall, changed["tip_accuracy"]
    _check_shares(np.concatenate(numbers), "A belief model's numbers")
    return changed


def _spread(given: Any, count: int, what: str, each: str) -> list[float]:
    """`given` is a float, or lists of them."""
    if isinstance(given, float):
        return [given] * count
    if len(given) != count or not isinstance(given[0], float):
        raise InputError(f"{what} is one number, or {count}: one for each {each}.")
    return given


def checked_confidence(confidence: Any, shape: tuple[int, ...]) -> Array:
    """With NONE in place of NaN, which stands for no statement."""
    stated = as_numbers(confidence, "Stated confidence")
    if stated.shape != shape:
        raise InputError(f"Stated confidence must be shaped {shape}, not {stated.shape}.")
    _check_shares(stated[~np.isnan(stated)], "Stated confidence")
    return np.nan_to_num(stated, nan=NONE)


def _check_shares(numbers: Any, what: str) -> None:
    shares = np.asarray(numbers)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise InputError(f"{what} must be between 0 and 1.")
