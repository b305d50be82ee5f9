"""A plan and its assumptions, as teams declare them."""

from dataclasses import dataclass

from epcaw_sim.core.arguments import as_number, as_sequence
from epcaw_sim.core.arrays import NONE, Record


@dataclass(frozen=True)
class Assumption:
    """That a fact has a value, with the probability that the plan's maker gives it."""

    fact: int
    value: int
    probability: float
    loaded: bool = False  # needed on the way to the dock, and not on the way to the rack

    def __post_init__(self) -> None:
        if type(self.probability) is not float or type(self.loaded) is not bool:
            chance = as_number(self.probability, "An assumption's probability")
            vars(self).update(probability=chance, loaded=bool(self.loaded))


@dataclass(frozen=True)
class Plan:
    """That `robot` fetches `item` from `zone` and delivers it on time, with a stated probability.

    `planner` holds the order. If `robot` is another, it must be free, and the order passes to it.
    """

    planner: int
    robot: int
    item: int
    zone: int
    probability: float
    assumptions: tuple[Assumption, ...] = ()
    duration: int = 0  # steps that it takes with no traffic and no slip
    charger: int = NONE  # the cell of a charger to stop at first

    def __post_init__(self) -> None:
        if type(self.probability) is not float:
            vars(self)["probability"] = as_number(self.probability, "A plan's probability")
        assumed = as_sequence(self.assumptions, "a plan's assumptions", Assumption)
        vars(self)["assumptions"] = tuple(assumed)


def write_plan(plan: Plan, into: Record) -> None:
    into.active = True
    into.planner, into.robot, into.item, into.zone = plan.planner, plan.robot, plan.item, plan.zone
    into.probability, into.duration, into.charger = plan.probability, plan.duration, plan.charger
    count = into.assumptions = len(plan.assumptions)
    into.facts[:count] = [assumption.fact for assumption in plan.assumptions]
    into.values[:count] = [assumption.value for assumption in plan.assumptions]
    into.stated[:count] = [assumption.probability for assumption in plan.assumptions]
    into.loaded[:count] = [assumption.loaded for assumption in plan.assumptions]
    into.spent[:] = into.doubted[:] = False


def read_plan(record: Record) -> Plan:
    count = record.assumptions
    columns = (record[name][:count].tolist() for name in ("facts", "values", "stated", "loaded"))
    return Plan(
        planner=int(record.planner),
        robot=int(record.robot),
        item=int(record["item"]),
        zone=int(record.zone),
        probability=float(record.probability),
        assumptions=tuple(
            Assumption(fact, value, stated, bool(loaded))
            for fact, value, stated, loaded in zip(*columns, strict=True)
        ),
        duration=int(record.duration),
        charger=int(record.charger),
    )
