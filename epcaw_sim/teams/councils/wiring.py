"""A council's wiring: an acyclic graph of links that lead to the chair, who has seat 0."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

CHAIR = 0

# The seat that each seat reports to.
SHAPES: dict[str, Callable[[int], int]] = {
    "star": lambda seat: CHAIR,
    "tree": lambda seat: (seat - 1) // 2,
    "chain": lambda seat: seat - 1,
}


class Link(NamedTuple):
    sender: int
    to: int
    bits: int  # the most that it carries in one sitting


@dataclass(frozen=True)
class Network:
    seats: int
    links: tuple[Link, ...]
    review: frozenset[int] = frozenset()  # seats that may ask the supervisor before they speak

    @cached_property
    def rounds(self) -> list[list[int]]:
        """The seats in the order in which they speak: each after all that it listens to."""
        sorter: TopologicalSorter[int] = TopologicalSorter({CHAIR: []})
        for link in self.links:
            sorter.add(link.to, link.sender)
        sorter.prepare()
        rounds = []
        while sorter.is_active():
            rounds.append(sorted(sorter.get_ready()))
            sorter.done(*rounds[-1])
        return rounds

    @property
    def depth(self) -> int:
        """Links on the longest path to the chair."""
        return len(self.rounds) - 1

    def links_from(self, seat: int) -> list[Link]:
        return [link for link in self.links if link.sender == seat]

    def fault(self) -> str | None:
        """Why a council can't sit like this, if it can't."""
        linked = {seat for link in self.links for seat in link[:2]}
        if strays := sorted(seat for seat in linked | self.review if not 0 <= seat < self.seats):
            return (
                f"there is no seat {strays[0]}, since council.size is {self.seats} "
                f"and the seats run from 0 to {self.seats - 1}"
            )
        pairs = set()
        for sender, to, _ in self.links:
            if sender == CHAIR:
                return f"a link goes from the chair, seat 0, to seat {to}, but all must lead to it"
            if (sender, to) in pairs:
                return f"the link from seat {sender} to seat {to} is given twice"
            pairs.add((sender, to))
        try:
            _ = self.rounds
        except CycleError as error:
            return f"the links go in a circle: {' -> '.join(map(str, error.args[1]))}"
        speakers = {link.sender for link in self.links} | {CHAIR}
        if cut_off := sorted((linked | self.review) - speakers):
            return f"no link leads from seat {cut_off[0]} towards the chair, seat 0"
        return None


def wired(
    reports_to: Callable[[int], int], seats: int, bits: int, review: Iterable[int] = ()
) -> Network:
    """Every member has one link, and all links are alike."""
    links = tuple(Link(seat, reports_to(seat), bits) for seat in range(1, seats))
    return Network(seats, links, frozenset(review))
