"""The tables of the `entities` observation in one scenario."""

import numpy as np
from scipy.spatial import KDTree

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.choices import ACTIVITIES, OFFER_FEATURES
from epcaw_sim.core.site import Site
from epcaw_sim.engine.entities import COLUMNS, TABLE_STARTS, Surroundings
from epcaw_sim.engine.layout import Layout, Shape
from epcaw_sim.scenario.cells import drivable
from epcaw_sim.scenario.scenario import Scenario


def entity_layout(scenario: Scenario, site: Site) -> Layout:
    settings, piloted = scenario.settings.observation, scenario.settings.control == "plans"
    each, reach = int(site.rules.items_each), range(-settings.radius, settings.radius + 1)
    channel = scenario.settings.radio.channel
    rows = {
        "own": (1,),
        "items": (each,),
        "places": (each, len(scenario.places)),
        "robots": (settings.nearest,),
        "fixtures": (settings.nearest,),
        "obstacles": (len(reach) * (not piloted),),
        "messages": (settings.messages,),
        "offers": (settings.candidates * piloted,),
        "activity": (int(piloted),),  # straight after the offers, as in the flat layout
        "channel": (scenario.robots * (channel > 0),),
    }
    columns = COLUMNS | {
        "obstacles": tuple(f"dx {dx}" for dx in reach),
        "offers": OFFER_FEATURES,
        "activity": ACTIVITIES,
        "channel": ("heard", *(f"bit {bit}" for bit in range(channel))),
    }
    shapes: dict[str, Shape] = {name: (*rows[name], len(columns[name])) for name in rows}
    shapes |= {f"{name}_mask": shape for name, shape in rows.items()}
    return Layout(shapes, tuple(shapes), {name: columns[name] for name in rows if rows[name][0]})


def surroundings_of(scenario: Scenario, site: Site, layout: Layout) -> Surroundings:
    settings, starts = scenario.settings.observation, np.zeros(1, TABLE_STARTS)[0]
    for name in layout.spans.keys() & set(TABLE_STARTS.names or ()):
        starts[name] = layout.spans[name].start
    starts.nearest, starts.heard = settings.nearest, settings.messages
    starts.piloted, starts.belief = scenario.settings.control == "plans", settings.belief
    blocked = ~drivable(scenario.floor.terrain)
    points = np.column_stack([site.cells["x"], site.cells["y"]])
    return Surroundings(
        starts,
        np.pad(blocked, settings.radius, constant_values=True).astype(np.float32),
        _nearest_fixtures(site, points, settings.nearest),
        (points[site.shelves["rack"]] / scenario.trip).astype(np.float32),
    )


def _nearest_fixtures(site: Site, points: Array, most: int) -> Array:
    facts = np.flatnonzero(site.facts["cell"] != NONE).astype(np.int32)
    if len(facts) == 0:
        return np.zeros((len(points), 0), np.int32)
    ranks = range(1, min(most, len(facts)) + 1)
    return facts[KDTree(points[site.facts["cell"][facts]]).query(points, ranks, p=1)[1]]
