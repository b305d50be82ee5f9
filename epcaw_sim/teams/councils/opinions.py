"""What passes along a network's links: opinions on where an order's items are.

An opinion says that an item is, or is not, in a place, and how fresh the evidence for that is. The
freshest on each claim stands, so evidence that arrives by two paths counts once.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import STOCK, Reading
from epcaw_sim.core.messages import bits_for
from epcaw_sim.planning.context import PlanningContext

_AGE_BITS = 3
_MISSES = 2  # an opinion against a place is taken for so many scans that missed


class Opinions(NamedTuple):
    """One seat's opinion on each claim: (items, places)."""

    step: Array  # of the evidence; minus infinity for no opinion
    holds: Array

    def hear(self, claim: tuple[int, int], holds: bool, step: float) -> None:
        """A sighting is certain and a miss is not, so of two as fresh the sighting stands."""
        if (step, holds) > (self.step[claim], self.holds[claim]):
            self.step[claim], self.holds[claim] = step, holds

    def sightings(self) -> tuple[Array, Array]:
        """(items,) the step and the place of the freshest opinion in favour."""
        steps = np.where(self.holds, self.step, -np.inf)
        return steps.max(axis=1), steps.argmax(axis=1)


def own_opinions(context: PlanningContext, robot: int, items: Array) -> Opinions:
    """From the evidence that a robot holds and that is no older than the record."""
    places = int(context.site.kinds[STOCK]["values"])
    claims = np.stack([np.repeat(items, places), np.tile(np.arange(places), len(items))], axis=1)
    said = context.testimony(np.array([robot]), claims).reshape(len(items), places)
    direct = (said["step"] != NONE) & (said["value"] == np.arange(places))
    holds = direct & (said["reading"] == Reading.IS)
    return Opinions(np.where(direct, said["step"], -np.inf), holds)


def verdict(context: PlanningContext, robot: int, items: Array, pooled: Opinions) -> Array:
    """(items, places): the robot's belief, revised by what it heard that is fresher."""
    views, model = context.views, context.known.models[robot]
    own, beliefs = own_opinions(context, robot, items), views.beliefs()[robot, items].astype(float)
    places = beliefs.shape[1]
    prior = context.site.kinds[STOCK]["prior"][:places]
    stays = (1 - model.hazard[STOCK, :places]) ** np.minimum(views.step - pooled.step, 1e9)
    refutes = stays * (1 - (1 - model.recall[:places]) ** _MISSES)
    for item, (seen, place, own_seen) in enumerate(
        zip(*pooled.sightings(), own.sightings()[0], strict=True)
    ):
        against = ~pooled.holds[item] & (pooled.step[item] > seen)
        if seen > own_seen:
            beliefs[item] = (1 - stays[item, place]) * prior
            beliefs[item, place] += stays[item, place]
        else:  # its own misses are in its belief already
            against &= pooled.step[item] > own.step[item]
        revised = beliefs[item] * (1 - against * refutes[item])
        beliefs[item] = revised / revised.sum() if revised.sum() > 0 else prior
    return beliefs


@dataclass(frozen=True)
class Code:
    """How a link of so many bits writes opinions. Both ends work it out from what is public.

    An opinion is one field: a 0, the claim's number and the age on a logarithmic scale. An opinion
    against is that field upside down, so a liar's opinions come out as their opposites.
    """

    claims: list[tuple[int, int]]  # (item, place) of those that the link can name
    claim_bits: int
    age_bits: int
    room: int  # opinions that fit
    horizon: int  # the greatest age

    @classmethod
    def of(cls, bits: int, records: Array, places: int, horizon: int) -> "Code":
        """A link too narrow to name every claim names only the places on record."""
        claims = list(enumerate(records.tolist()))
        if bits > bits_for(len(records) * places):
            claims = [(item, place) for item in range(len(records)) for place in range(places)]
        claim_bits = min(bits - 1, (len(claims) - 1).bit_length())
        age_bits = min(_AGE_BITS, bits - 1 - claim_bits)
        room = bits // (1 + claim_bits + age_bits)
        return cls(claims[: 2**claim_bits], claim_bits, age_bits, room, horizon)

    @property
    def width(self) -> int:
        return 1 + self.claim_bits + self.age_bits

    def write(self, opinions: Opinions, records: Array, now: int) -> list[int]:
        """Sightings go first, then denials of the record, then other misses; the freshest first."""
        (seen, seen_at), (items, places) = opinions.sightings(), np.array(self.claims).T
        step, holds = opinions.step[items, places], opinions.holds[items, places]
        on_record = places == records[items]
        if len(self.claims) < opinions.step.size:  # it can only say that the item was elsewhere
            elsewhere = (seen[items] > step) & (seen_at[items] != places)
            step, holds = np.where(elsewhere, seen[items], step), holds & ~elsewhere
        stands = np.isfinite(step) & (step >= seen[items]) & (~holds | (seen_at[items] == places))
        ranked = np.lexsort((-step, ~(on_record & np.isinf(seen[items])), ~holds))
        chosen = ranked[stands[ranked]][: self.room]
        scale = np.log1p(now - step[chosen]) / np.log1p(self.horizon)
        ages = np.minimum(scale * 2**self.age_bits, 2**self.age_bits - 1).astype(np.int64)
        fields = chosen << self.age_bits | ages
        return np.where(holds[chosen], fields, 2**self.width - 1 - fields).tolist()

    def read(self, fields: list[int], sent: int, into: Opinions) -> None:
        for field in fields:
            holds = field < 2 ** (self.width - 1)
            claim, age = divmod(field if holds else 2**self.width - 1 - field, 2**self.age_bits)
            steps = (1 + self.horizon) ** ((age + 0.5) / 2**self.age_bits) - 1
            into.hear(self.claims[claim], holds, sent - steps)
