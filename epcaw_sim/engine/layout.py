"""The named parts of an observation, and where each lies in its vector."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.choices import ACTIVITIES, OFFER_FEATURES
from epcaw_sim.core.facts import GENUINE, MAX_VALUES, MEANING, Subject
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site
from epcaw_sim.engine.observation import (
    CHANNELS,
    LEAD_SIZE,
    MESSAGE_SIZE,
    STARTS,
    Template,
    first_shown,
)
from epcaw_sim.jit.lanes import LANES
from epcaw_sim.scenario.kinds import describe_kinds
from epcaw_sim.scenario.scenario import Scenario


class Layout(NamedTuple):
    """Compiled code fills one vector. With an image, the window is cut off the front of it."""

    slices: dict[str, slice]  # of what is left
    template: Template
    size: int  # of the whole
    skipped: int
    image: tuple[int, int, int] | None

    def parts(self, vectors: Array, masks: Array) -> dict[str, Array]:
        parts = {"observation": vectors[..., self.skipped :], "action_mask": masks}
        if self.image:
            parts["window"] = vectors[..., : self.skipped].reshape(*vectors.shape[:-1], *self.image)
        return parts


def observation_layout(scenario: Scenario, site: Site) -> Layout:
    settings, kinds = scenario.settings.observation, site.kinds
    each, facts = int(site.rules.items_each), len(site.facts)
    piloted = scenario.settings.control == "plans"
    lookalikes, ambiguous = (int(kinds[kind]["count"] > 0) for kind in (GENUINE, MEANING))
    sizes = {
        "window": len(CHANNELS) * (2 * settings.radius + 1) ** 2,
        "position": 2,
        "robot": 1,
        "time": 1,
        "battery": 1,
        "strong": 1,
        "loaded": 1,
        "checked": lookalikes,
        "outcome": len(Outcome) if lookalikes or ambiguous else Outcome.REJECTED.value,
        "has_order": 1,
        "ambiguous": ambiguous,
        "product": 1,
        "time_left": 1,
        "to_dock": 2,
        "records": facts,
        "record_ages": facts,
        "tips": len(scenario.items) * (scenario.settings.tips.every > 0),
        "evidence_readings": facts,
        "evidence_values": facts,
        "messages": MESSAGE_SIZE * settings.messages,
        "belief_stock": each * len(scenario.places),
        "belief_leads": each * LEAD_SIZE,
    }
    specs = describe_kinds(scenario)
    shown = {kind: spec.observed_as for kind, spec in specs.items() if spec.observed_as}
    for kind in sorted(shown, key=lambda kind: specs[kind].subject != Subject.ITEM):
        sizes[shown[kind]] = _size_shown(site, kinds[kind], scenario.robots)
    if not settings.belief:
        sizes |= {name: 0 for name in sizes if name.startswith("belief_")}
        sizes |= dict.fromkeys(shown.values(), 0)
    sizes["offers"] = len(OFFER_FEATURES) * settings.candidates * piloted
    sizes["activity"] = len(ACTIVITIES) * piloted
    ends = np.cumsum(list(sizes.values())).tolist()
    slices = {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}
    starts = np.zeros(1, STARTS)[0]
    for name in slices.keys() - shown.values():
        starts[name] = slices[name].start
    starts.kinds[:] = NONE
    for kind, name in shown.items():
        starts.kinds[kind] = slices[name].start if sizes[name] else NONE
    pinned = [pin.age for pin in scenario.settings.script.items]
    oldest = max([kinds["count_every"].max(), *pinned, *(age for _, age in scenario.records)])
    starts.radius, starts.heard = settings.radius, settings.messages
    starts.horizon = scenario.steps + oldest
    side = 2 * settings.radius + 1
    image = (len(CHANNELS), side, side) if settings.image else None
    skipped = sizes["window"] if image else 0
    named = {
        name: slice(part.start - skipped, part.stop - skipped)
        for name, part in slices.items()
        if part.stop > max(part.start, skipped)
    }
    return Layout(named, _template(scenario, starts), ends[-1], skipped, image)


def _template(scenario: Scenario, starts: Record) -> Template:
    floor, radius = scenario.floor, scenario.settings.observation.radius
    margins = (radius, radius), (radius, radius + LANES)
    padded = np.pad(floor.terrain, margins, constant_values=Terrain.WALL)
    channels = [padded == Terrain[name.upper()] for name in CHANNELS[: CHANNELS.index("robot")]]
    lowest = minimum_filter(np.where(floor.zones == NONE, MAX_VALUES, floor.zones), 2 * radius + 1)
    zones = lowest.ravel(), maximum_filter(floor.zones, 2 * radius + 1).ravel()
    return Template(starts, np.stack(channels, 1, dtype=np.float32), np.stack(zones, 1, dtype="i1"))


def _size_shown(site: Site, kind: Record, robots: int) -> int:
    counts = {Subject.ITEM: site.rules.items_each, Subject.ROBOT: kind.count // robots}
    facts = counts.get(kind.subject, kind.count) if kind.count else 0
    return int(facts * (kind.values - first_shown(kind)))
