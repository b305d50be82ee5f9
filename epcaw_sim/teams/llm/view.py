"""What one robot knows, in words: what is public, and its own evidence."""

from collections.abc import Iterable

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.facts import CERTAIN, STOCK, Kind, Need, Subject
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.site import (
    Site,
    apart,
    distribution,
    items_of,
    needed_fact,
    slot,
    twin_of,
)
from epcaw_sim.core.views import Briefing, Views, knowledge_of, phrases_of, site_of
from epcaw_sim.teams.llm.quoting import labels, quoted

_NEAREST = 6  # gates and chargers that are listed
_MISSES = 8  # for an item: the latest
_SIGHTINGS = 12
_GUESSES = 3  # values of a fact, when beliefs are shown


class Wording:
    """One warehouse's names, as prompts and replies spell them."""

    def __init__(self, briefing: Briefing) -> None:
        self.site, self._facts = site_of(briefing), briefing.facts
        self._phrases = [phrases_of(briefing, kind) for kind in Kind]
        self.items = labels(briefing.facts[: len(self.site.shelves)])
        self.zones, self.products = labels(briefing.zones), labels(briefing.products)
        self.places = labels((*briefing.zones, "missing"))

    def fact(self, fact: int) -> str:
        entry = self.site.facts[fact]
        if entry.kind == STOCK:
            return quoted(self.items[fact])
        # A name that is neither of a place nor of an item may hold a product's.
        return self._facts[fact] if entry.cell != NONE else quoted(self._facts[fact])

    def value(self, fact: int, value: int) -> str:
        kind = self.site.facts[fact].kind
        if kind == STOCK:
            return f"in {quoted(self.zones[value])}" if value < len(self.zones) else "missing"
        return self._phrases[kind][value]

    def claim(self, fact: int, value: int) -> str:
        return f"{self.fact(fact)} is {self.value(fact, value)}"

    def where(self, cell: int) -> str:
        zone = self.site.cells["zone"][cell]
        return "between zones" if zone == NONE else f"in {quoted(self.zones[zone])}"


def describe(
    words: Wording, views: Views, robot: int, beliefs: bool, also: Iterable[int] = ()
) -> str:
    """The facts that bear on the robot's order, and those in `also`."""
    site, state = words.site, views.robots[robot]
    placed = np.flatnonzero(site.facts["cell"] != NONE).tolist()
    placed.sort(
        key=lambda fact: apart(site.cells[state.cell], site.cells[site.facts["cell"][fact]])
    )
    relevant = [*_order_facts(site, views, robot), *sorted(placed[:_NEAREST]), *also]
    facts = dict.fromkeys(map(int, relevant))
    lines = [
        f"Step {views.step}. You are {robot_line(words, views, robot)}.",
        _order_line(words, views, robot),
        *(f"- {_fact_line(words, views, robot, fact, beliefs)}" for fact in facts),
    ]
    if state.order != NONE and state.load == NONE:
        lines.append(_zones_line(words, views, robot))
    return "\n".join(lines)


def latest_sightings(views: Views, robot: int) -> list[int]:
    """For a robot with no order, the items in stock that it has most lately seen."""
    if views.robots["order"][robot] != NONE:
        return []
    known, items = knowledge_of(views), len(site_of(views).shelves)
    return sorted(seen_items(known, robot, items)[:_SIGHTINGS])


def seen_items(known: Knowledge, robot: int, items: int) -> list[int]:
    """Those in stock of which it holds a sighting, the latest first."""
    seen = known.sightings[robot, :items]
    held = np.flatnonzero((seen["value"] != NONE) & (known.ledger["value"][:items] != NONE))
    return held[np.argsort(-seen["step"][held], kind="stable")].tolist()


def _order_facts(site: Site, views: Views, robot: int) -> list[int]:
    state, ledger = views.robots[robot], knowledge_of(views).ledger
    if state.order == NONE:
        return []
    shelved = [item for item in items_of(site, state.product) if ledger[item].value != NONE]
    if state.load == NONE:
        claimed = [(item, min(ledger[item].value, site.rules.zones - 1)) for item in shelved]
        needs = (needed_fact(kind, *at, state.strong) for kind in site.kinds for at in claimed)
        facts = [*shelved, *needs]
    else:
        carried = [kind for kind in site.kinds if kind.subject == Subject.ITEM]
        kinds = [kind for kind in carried if kind.need == Need.TO_DELIVER]
        facts = [needed_fact(kind, state.load, 0, state.strong) for kind in kinds]
    if state.ambiguous:
        facts.append(state.meaning)
    return [fact for fact in facts if fact != NONE]


def robot_line(words: Wording, views: Views, robot: int) -> str:
    state = views.robots[robot]
    where, lifts = words.where(state.cell), "any item" if state.strong else "light items only"
    return f"robot {robot}, {where}, with battery for {state.battery} moves, able to lift {lifts}"


def plan_line(words: Wording, plan: Plan) -> str:
    """As its planner is told it."""
    who = "you" if plan.robot == plan.planner else f"robot {plan.robot}"
    item, zone = words.fact(plan.item), quoted(words.zones[plan.zone])
    fetched = any(assumption.fact == plan.item for assumption in plan.assumptions)
    what = f"to fetch {item} from {zone}" if fetched else f"to deliver {item}"
    return f"{who} {what}, in about {plan.duration} steps"


def _order_line(words: Wording, views: Views, robot: int) -> str:
    state = views.robots[robot]
    if state.order == NONE:
        return "You hold no order."
    left = state.deadline - views.step
    due = f"within {left} steps" if left > 0 else "though its deadline has passed"
    line = f"Your order: bring one {quoted(words.products[state.product])} to the dock {due}."
    if state.ambiguous:
        line += f" It may mean the twin product, {quoted(words.products[twin_of(state.product)])}."
    return line if state.load == NONE else f"{line} You carry {words.fact(state.load)}."


def _fact_line(words: Wording, views: Views, robot: int, fact: int, beliefs: bool) -> str:
    known, entry = knowledge_of(views), words.site.facts[fact]
    record, sighting = known.ledger[fact], known.sightings[robot, fact]

    def sensed(evidence: np.record) -> tuple[str, str]:
        who = "you" if evidence["robot"] == robot else f"robot {evidence['robot']}"
        return who, _ago(views.step - evidence["step"])

    counted = _ago(views.step - record.step)
    parts = [f"the ledger has it {words.value(fact, record.value)}, counted {counted}"]
    if words.site.kinds[entry.kind].labelled or record.value == NONE:
        parts = ["the ledger can't tell"]
    if record.tip != NONE:
        parts.append(
            f"a tip had it {words.value(fact, record.tip)} {_ago(views.step - record.tipped)}"
        )
    if record.reserved_by not in (NONE, robot) and entry.kind == STOCK:
        parts.append(f"robot {record.reserved_by} has reserved it")
    if sighting.value != NONE:
        who, when = sensed(sighting)
        parts.append(f"{who} found it {words.value(fact, sighting.value)} {when}")
    misses = [(value, known.absences[robot, slot(entry, value)]) for value in range(entry.values)]
    misses = [(v, miss) for v, miss in misses if miss.times and miss.step > sighting.step]
    for value, miss in sorted(misses, key=lambda each: -each[1].step)[:_MISSES]:
        (who, when), place = sensed(miss), words.value(fact, value)
        if miss.times == CERTAIN:
            parts.append(f"{who} made sure that it was not {place} {when}")
        else:
            scans = "a scan" if miss.times == 1 else f"{miss.times} scans, the last"
            parts.append(f"{who} did not find it {place} in {scans} {when}")
    if beliefs:
        chances = distribution(known.beliefs[robot], entry)
        likely = [int(v) for v in np.argsort(-chances, kind="stable")[:_GUESSES]]
        guesses = ", ".join(f"{chances[v]:.0%} {words.value(fact, v)}" for v in likely)
        parts.append(f"your filter says {guesses}")
    return f"{words.fact(fact)}: {'; '.join(parts)}."


def _zones_line(words: Wording, views: Views, robot: int) -> str:
    site, state = words.site, views.robots[robot]
    here, dock = site.cells[state.cell], site.cells[state.dock]
    stands = site.cells[site.shelves["stand"][items_of(site, state.product)]].T
    trips = (
        f"{quoted(zone)} {np.mean([apart(here, at) + apart(at, dock) for at in each]):.0f}"
        for zone, each in zip(words.zones, stands, strict=True)
    )
    return f"Rough moves to each zone and on to the dock: {', '.join(trips)}."


def _ago(steps: int) -> str:
    return "just now" if steps <= 0 else f"{steps} step{'s' * (int(steps) != 1)} ago"
