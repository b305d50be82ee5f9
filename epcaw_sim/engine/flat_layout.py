"""The slices of the flat observation in one scenario."""

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.choices import ACTIVITIES, OFFER_FEATURES
from epcaw_sim.core.facts import GENUINE, MAX_VALUES, MEANING, Subject
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site
from epcaw_sim.engine.layout import Layout, Shape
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


def flat_layout(scenario: Scenario, site: Site) -> Layout:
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
    channel, side = scenario.settings.radio.channel, 2 * settings.radius + 1
    sizes["channel"] = scenario.robots * (1 + channel) * (channel > 0)
    shapes: dict[str, Shape] = {name: (size,) for name, size in sizes.items()}
    shapes["window"] = (len(CHANNELS), side, side)
    shapes["belief_stock"] = (each * settings.belief, len(scenario.places))
    return Layout(shapes, ("window",) if settings.image else ())


def template_of(scenario: Scenario, site: Site, layout: Layout) -> Template:
    """In the entities layout, only the starts of the offers, activity and channel are read."""
    settings, spans = scenario.settings.observation, layout.spans
    starts = np.zeros(1, STARTS)[0]
    for name in spans.keys() & set(STARTS.names or ()):
        starts[name] = spans[name].start
    starts.kinds[:] = NONE
    for kind, spec in describe_kinds(scenario).items():
        if spec.observed_as and spec.observed_as in layout.sizes:
            starts.kinds[kind] = spans[spec.observed_as].start
    ages = [pin.age for pin in scenario.settings.script.items] + [a for _, a in scenario.records]
    starts.radius, starts.heard = settings.radius, settings.messages
    starts.horizon = scenario.steps + max([site.kinds["count_every"].max(), *ages])
    return _with_terrain(scenario, starts)


def _with_terrain(scenario: Scenario, starts: Record) -> Template:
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
