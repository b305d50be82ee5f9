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
    claim_bits = site.rules.evidence_bits[:2].tolist()  # those of a fact and of a value
    yield from channel.announce(Topic.CLAIM, claims, claim_bits)
    said = _freshness(context.testimony(channel.members, claims), context.views.step)
    freshness = yield from channel.collect(Topic.FRESHNESS, said, [_FRESHNESS_BITS] * len(claims))
    members, summons = channel.members.tolist(), []
    for claim, said_of_it in enumerate(freshness.T.tolist()):
        if (freshest := max(said_of_it)) > min(said_of_it):
            summons.append((claim, members[said_of_it.index(freshest)]))
    if not summons:
        return []
    bits = [bits_for(len(claims)), bits_for(context.briefing.robots)]
    yield from channel.announce(Topic.WITNESS, np.array(summons), bits)

    members = channel.members.tolist()
    present = np.array([each for each in summons if each[1] in members], np.int64).reshape(-1, 2)
    witnesses = present[:, 1].copy()
    evidence = context.testimony(witnesses, claims[present[:, 0]]).diagonal()
    unique = {piece: place for place, piece in enumerate(evidence.tolist())}.values()
    steps = evidence["step"].tolist()
    speaks = [place for place in unique if steps[place] != NONE]
    if not speaks:
        return []
    witnesses, evidence = witnesses.take(speaks), evidence.take(speaks)
    numbers = context.views.radio.share(witnesses, evidence)
    yield from arrival(context, numbers)
    spoken = numbers != NONE
    return list(zip(witnesses[spoken].tolist(), evidence["fact"][spoken].tolist(), strict=True))


def disputed_claims(slate: Array, scores: Array) -> Array:
    """(claims, 2): the fact and value of each assumption of the disputed plans, best first."""
    rows, thrifts = scores.tolist(), slate["thrift"].tolist()
    best_mean = max(sum(row) / len(row) * thrift for row, thrift in zip(rows, thrifts, strict=True))
    hopes = [max(row) * thrift for row, thrift in zip(rows, thrifts, strict=True)]
    counts, facts, values = (slate[name].tolist() for name in ("assumptions", "facts", "values"))
    claims: dict[tuple[int, int], None] = {}
    for plan in sorted(range(len(rows)), key=hopes.__getitem__, reverse=True):
        differ = min(rows[plan]) < (1 - _DISPUTED) * max(rows[plan])
        if differ and hopes[plan] >= _MATTERS * best_mean:
            claims |= dict.fromkeys(zip(facts[plan][: counts[plan]], values[plan], strict=False))
    return np.array(list(claims)[: MAX_FIELDS - 1], np.int64).reshape(-1, 2)


def _freshness(evidence: Array, now: int) -> Array:
    """Higher is fresher, on a logarithmic scale of age; 0 for nothing newer than the record."""
    top = 2**_FRESHNESS_BITS - 1
    by_age = np.maximum(1, top - (2.5 * np.log2(1 + now - evidence["step"])).astype(np.int64))
    return np.where(evidence["step"] == NONE, 0, by_age)
