"""What a team is told beyond its robots' evidence, in a batch of one world."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.site import Site, block, facts_of
from epcaw_sim.core.views import Briefing
from epcaw_sim.engine.batch import Batch
from epcaw_sim.scenario.kinds import describe_kinds


def briefing_of(batch: Batch, read_only_site: Site) -> Briefing:
    scenario, kinds = batch.scenario, describe_kinds(batch.scenario).values()
    return Briefing(
        robots=scenario.robots,
        steps=scenario.steps,
        zones=scenario.floor.zone_names,
        products=scenario.products,
        facts=tuple(name for spec in kinds for name in spec.names),
        outsiders=batch.outsiders,
        starts=tuple(batch.starts[0].tolist()),
        observation_slices=dict(batch.layout.slices),
        _site=read_only_site,
        _model=batch.laws.assumed.copy(),
        _phrases=tuple(spec.phrases or spec.values for spec in kinds),
    )


def reference_beliefs(batch: Batch, knows_truth: bool) -> Array:
    """(robots, vector) the posterior for every robot, or the truth of each fact that has one."""
    site, shared = batch.site, batch.state.tracker.posterior[0].astype(np.float32)
    for kind in range(len(site.kinds) if knows_truth else 0):
        chances, truth = block(site, shared, kind), batch.state.world.truth[0, facts_of(site, kind)]
        present = truth != NONE
        chances[present] = truth[present, None] == np.arange(chances.shape[-1])
    return np.tile(shared, (batch.scenario.robots, 1))
