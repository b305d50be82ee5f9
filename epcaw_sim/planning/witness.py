"""Stage 5, in the sitting: where scores differ, the freshest witness sends its evidence."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import EVIDENCE
from epcaw_sim.core.messages import MAX_FIELDS, bits_for
from epcaw_sim.core.views import Views
from epcaw_sim.planning.council import Sitting, Stage
from epcaw_sim.planning.testimony import gather_testimony
from epcaw_sim.planning.topics import Topic

_DISPUTED = 0.15  # scores of a plan differ when the lowest is this share short of the highest
_MATTERS = 0.4  # and that matters if its best score makes it worth this share of the best mean
_FRESHNESS_BITS = 5


def hear_witnesses(sitting: Sitting) -> Stage[bool]:
    """Returns whether any witness spoke."""
    claims = _disputed_claims(sitting)
    if not len(claims):
        return False
    site = sitting.floor.views._site
    claim_bits = [bits_for(len(site.facts)), bits_for(site.kinds["values"].max())]
    yield from sitting.announce(Topic.CLAIM, claims, claim_bits)
    views = sitting.floor.views
    said = _freshness(testimony(views, sitting.members, claims), views.step)
    freshness = yield from sitting.collect(Topic.FRESHNESS, said, [_FRESHNESS_BITS] * len(claims))
    uneven = np.flatnonzero(freshness.max(axis=0) > freshness.min(axis=0))
    witnesses = sitting.members[freshness.argmax(axis=0)[uneven]]
    summons = np.stack([uneven, witnesses], axis=1)
    robots = len(views.robots)
    yield from sitting.announce(Topic.WITNESS, summons, [bits_for(len(claims)), bits_for(robots)])

    present = np.isin(witnesses, sitting.members)
    witnesses, claims = witnesses[present], claims[uneven[present]]
    evidence = testimony(sitting.floor.views, witnesses, claims).diagonal()
    unique = list({piece: place for place, piece in enumerate(evidence.tolist())}.values())
    speaks = [place for place in unique if evidence["step"][place] != NONE]
    if not speaks:
        return False
    numbers = sitting.floor.views.radio.share(witnesses[speaks], evidence[speaks])
    yield from sitting.floor.arrival(numbers)
    spoken = np.array(speaks)[numbers != NONE]
    sitting.witnesses += zip(
        witnesses[spoken].tolist(), evidence["fact"][spoken].tolist(), strict=True
    )
    return len(spoken) > 0


def testimony(views: Views, robots: Array, claims: Array) -> Array:
    """(robots, claims) EVIDENCE"""
    found = np.zeros((len(robots), len(claims)), EVIDENCE)
    gather_testimony(views._site, views._knowledge, robots, claims, found)
    return found


def _disputed_claims(sitting: Sitting) -> Array:
    """(claims, 2): the fact and value of each assumption of the disputed plans, best first."""
    scores, slate = sitting.scores, sitting.slate
    highest, thrift = scores.max(axis=1), slate["thrift"]
    differ = scores.min(axis=1) < (1 - _DISPUTED) * highest
    matter = highest * thrift >= _MATTERS * (scores.mean(axis=1) * thrift).max()
    ranked = np.argsort(-highest * thrift, kind="stable")
    plans = slate[ranked[(differ & matter)[ranked]]]
    used = np.arange(plans["facts"].shape[1]) < plans["assumptions"][:, None]
    pairs = zip(plans["facts"][used].tolist(), plans["values"][used].tolist(), strict=True)
    return np.array(list(dict.fromkeys(pairs))[: MAX_FIELDS - 1], np.int64).reshape(-1, 2)


def _freshness(evidence: Array, now: int) -> Array:
    """Higher is fresher, on a logarithmic scale of age; 0 for nothing newer than the record."""
    top = 2**_FRESHNESS_BITS - 1
    by_age = np.maximum(1, top - (2.5 * np.log2(1 + now - evidence["step"])).astype(np.int64))
    return np.where(evidence["step"] == NONE, 0, by_age)
