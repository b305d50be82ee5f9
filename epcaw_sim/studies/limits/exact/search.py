"""The best way to spend a council's bits: which links to lay, and how wide."""

from collections.abc import Callable, Iterator
from functools import cache

from epcaw_sim.studies.limits.exact.case import Outcomes
from epcaw_sim.studies.limits.exact.enumeration import Hearing, Identity, hear
from epcaw_sim.teams.councils.wiring import Link, Network

_BEAM = 6  # networks kept at each budget


def best_networks(
    outcomes: Outcomes, budget: int, score: Callable[[Hearing], Identity]
) -> list[Network]:
    """The best network found for each budget from 0 up, counting the bits of all its links.

    A beam search adds a bit at a time. Then single bits of the leader are moved while that helps.
    """

    @cache
    def rank(network: Network) -> tuple[float, int, tuple[Link, ...]]:
        # Rounded, so that of networks that are as good the simplest wins on every machine.
        return round(score(hear(outcomes, network)).chair, 12), network.depth, network.links

    beam = [Network(len(outcomes.seen), ())]
    best = beam[:1]
    for _ in range(budget):
        found = {wider for network in beam for wider in _changed(network, +1)}
        leader = None
        while leader != (leader := min(found, key=rank)):
            found |= {moved for less in _changed(leader, -1) for moved in _changed(less, +1)}
        beam = sorted(found, key=rank)[:_BEAM]
        best.append(beam[0])
    return best


def _changed(network: Network, by: int) -> Iterator[Network]:
    """Every sound network with one link a bit wider or narrower. A link of no bits is no link."""
    widths = {(link.sender, link.to): link.bits for link in network.links}
    for pair in ((a, b) for a in range(1, network.seats) for b in range(network.seats) if a != b):
        if (bits := widths.get(pair, 0) + by) >= 0:
            links = sorted(Link(*ends, n) for ends, n in (widths | {pair: bits}).items() if n)
            changed = Network(network.seats, tuple(links))
            if changed.fault() is None:
                yield changed
