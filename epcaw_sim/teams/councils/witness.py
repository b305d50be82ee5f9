"""Stage 5, in the sitting: where scores differ, the freshest witness sends its evidence."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.messages import MAX_FIELDS, bits_for
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel, arrival
from epcaw_sim.teams.councils.protocol import Stage

_DISPUTED = 0.15  # scores of a plan differ when the lowest is this share short of the highest
_MATTERS = 0.4  # and that matters if its best score makes it worth this share of the best mean
_FRESHNESS_BITS = 5


def hear_witnesses(channel: Channel, claims: Array) -> Stage[list[tuple[int, int]]]:
    """Returns the robot and the fact of each witness that spoke."""
    if not len(claims):
        return []
    context, site = channel.context, channel.context.site
    claim_bits = [bits_for(len(site.facts)), bits_for(site.kinds["values"].max())]
    yield from channel.announce(Topic.CLAIM, claims, claim_bits)
    said = _freshness(context.testimony(channel.members, claims), context.views.step)
    freshness = yield from channel.collect(Topic.FRESHNESS, said, [_FRESHNESS_BITS] * len(claims))
    uneven = np.flatnonzero(freshness.max(axis=0) > freshness.min(axis=0))
    witnesses = channel.members[freshness.argmax(axis=0)[uneven]]
    summons = np.stack([uneven, witnesses], axis=1)
    robots = context.briefing.robots
    yield from channel.announce(Topic.WITNESS, summons, [bits_for(len(claims)), bits_for(robots)])

    present = np.isin(witnesses, channel.members)
    witnesses, claims = witnesses[present], claims[uneven[present]]
    evidence = context.testimony(witnesses, claims).diagonal()
    unique = list({piece: place for place, piece in enumerate(evidence.tolist())}.values())
    speaks = [place for place in unique if evidence["step"][place] != NONE]
    if not speaks:
        return []
    numbers = context.views.radio.share(witnesses[speaks], evidence[speaks])
    yield from arrival(context, numbers)
    spoken = np.array(speaks)[numbers != NONE]
    return list(zip(witnesses[spoken].tolist(), evidence["fact"][spoken].tolist(), strict=True))


def disputed_claims(slate: Array, scores: Array) -> Array:
    """(claims, 2): the fact and value of each assumption of the disputed plans, best first."""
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
