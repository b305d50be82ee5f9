"""The five kinds of question, and which of a patrol's readings each shows.

Readings are chosen by their source and their time. Among items, one is preferred whose shown
readings make the kind's point. Nothing here reads the truth, or what an unshown reading said.
"""

from collections.abc import Callable

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import CHARGER, GATE, GENUINE, WEIGHT
from epcaw_sim.core.site import facts_of
from epcaw_sim.exam.drafts import Draft, chances
from epcaw_sim.exam.patrols import Patrol
from epcaw_sim.teams.text.journal import Clue, since_sighting

Lot = np.random.Generator
Rated = tuple[Draft, bool]  # and whether it makes its kind's point

_CONSIDERED = 32  # items of one patrol
_ONE_IN = 8  # of which so many give one question
_MATTERS = 0.02  # the squared distance by which readings must move an answer to make a point
_AS_RECORDED = 0.75  # the share of plans that go where the latest count says
_HOPELESS_KEPT = 0.2  # most plans made by lot are hopeless, and only so many of those are asked


def _stale(patrol: Patrol, item: int, lot: Lot) -> Rated:
    """A record that is long forgotten leaves the same answer whatever it said."""
    *earlier, last = counts = _counts(patrol, item)
    other = last._replace(value=(last.value + 1) % len(patrol.words.places))
    draft = Draft(patrol, {item: counts})
    return draft, _differ(draft.answer(), chances(patrol, item, [*earlier, other]))


def _missed(patrol: Patrol, item: int, lot: Lot) -> Rated:
    reader, counts = int(lot.integers(len(patrol.strong))), _counts(patrol, item)
    scans = _scans(patrol, item, reader, 6)
    draft, matters = _adding(patrol, item, counts, scans, reader)
    return draft, matters and all(scan.type == "missed" for scan in scans)


def _pooled(patrol: Patrol, item: int, lot: Lot) -> Rated:
    reader, *peers = lot.permutation(len(patrol.strong)).tolist()
    own = [*_counts(patrol, item), *_scans(patrol, item, reader, 2)]
    reports = [scan for peer in peers for scan in _scans(patrol, item, peer, 3)]
    return _adding(patrol, item, own, reports, reader)


def _unreliable(patrol: Patrol, item: int, lot: Lot) -> Rated:
    reader = int(lot.integers(len(patrol.strong)))
    own = [*_counts(patrol, item), *_scans(patrol, item, reader, 2)]
    tips = [clue for clue in patrol.journal.clues(item) if clue.type == "tipped"][-3:]
    draft, matters = _adding(patrol, item, own, tips, reader)
    return draft, matters or (bool(tips) and not patrol.rates.tip_accuracy)


def _plan(patrol: Patrol, item: int, lot: Lot) -> Rated:
    site, reader = patrol.words.site, int(lot.integers(len(patrol.strong)))
    clues = _in_order([*_counts(patrol, item), *_scans(patrol, item, reader, 2)])
    zone, zones = [c for c in clues if c.type in ("counted", "seen")][-1].value, site.rules.zones
    if zone == zones or lot.random() > _AS_RECORDED:
        zone = int(lot.integers(zones))
    facts = [
        int(site.kinds["first"][kind]) + item
        for kind in (GENUINE, *([] if patrol.strong[reader] else [WEIGHT]))
        if site.kinds["count"][kind] and patrol.rates.kinds[kind].prior[1]
    ]
    shown = {fact: _whole(patrol, fact) for fact in facts}
    for kind in (GATE, CHARGER):
        fixtures = lot.permutation(np.arange(len(site.facts))[facts_of(site, kind)])[:2].tolist()
        known = {fact: _whole(patrol, fact) for fact in fixtures}
        if known:  # as a planner would, it takes the likelier of two
            best = max(known, key=lambda fact: chances(patrol, fact, known[fact])[0])
            shown[best] = known[best]
    needs = {item: zone} | dict.fromkeys(shown, 0)
    draft = Draft(patrol, {item: clues} | shown, reader, needs)
    return draft, bool(lot.random() < _HOPELESS_KEPT + draft.answer()[0])


KINDS: dict[str, Callable[[Patrol, int, Lot], Rated]] = {
    "stale": _stale,
    "missed": _missed,
    "pooled": _pooled,
    "unreliable": _unreliable,
    "plan": _plan,
}


def drafts_of(kind: str, patrol: Patrol, lot: Lot) -> list[Rated]:
    """The best of one patrol. No two are about the same fact, so they are independent."""
    items = lot.permutation(len(patrol.words.items))[:_CONSIDERED].tolist()
    if kind == "plan":  # two might share a gate
        items = items[:1]
    rated = sorted((KINDS[kind](patrol, item, lot) for item in items), key=lambda each: not each[1])
    return rated[: max(1, len(items) // _ONE_IN)]


def _counts(patrol: Patrol, item: int) -> list[Clue]:
    """The first, at which the item had its prior, and the latest two."""
    first, *later = (clue for clue in patrol.journal.clues(item) if clue.type == "counted")
    return [first, *later[-2:]]


def _scans(patrol: Patrol, item: int, robot: int, most: int) -> list[Clue]:
    return [clue for clue in patrol.journal.clues(item) if clue.robot == robot][-most:]


def _whole(patrol: Patrol, fact: int) -> list[Clue]:
    """Robots steer by gates and chargers, so none of their readings may be left out."""
    site = patrol.words.site
    labelled = site.kinds["labelled"][site.facts["kind"][fact]]
    return [
        c for c in since_sighting(patrol.journal.clues(fact)) if c.robot != NONE or not labelled
    ]


def _adding(patrol: Patrol, item: int, base: list[Clue], more: list[Clue], reader: int) -> Rated:
    draft = Draft(patrol, {item: _in_order([*base, *more])}, reader)
    return draft, _differ(draft.answer(), chances(patrol, item, _in_order(base)))


def _differ(one: Array, other: Array) -> bool:
    return bool((one - other) @ (one - other) > _MATTERS)


def _in_order(clues: list[Clue]) -> list[Clue]:
    return sorted(clues, key=lambda clue: clue.step)
