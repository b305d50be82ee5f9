"""What reaches every robot beside the honest ledger: tips, and forged counts."""

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.facts import STOCK, Reading
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.jit.decorators import inner
from epcaw_sim.rules.chance import Stream, below, uniform
from epcaw_sim.world.state import World, report


@inner
def give_tips(site: Site, laws: Laws, world: World) -> None:
    seed, step, stock = world.clock.seed, world.clock.step, site.kinds[STOCK]
    items = stock.count
    for item in range(items if laws.faults.tips > 0 else 0):
        record = world.ledger[item]
        if record.value != NONE and uniform(seed, Stream.TIP, step, item) < laws.faults.tips:
            record.tip, record.tipped = world.truth[item], step
            if uniform(seed, Stream.TIP, step, items + item) >= laws.model.tip_accuracy:
                record.tip = below(stock.values, uniform(seed, Stream.TIP, step, 2 * items + item))
            report(world, NONE, item, Reading.TIPPED, record.tip)


@inner
def forge_counts(site: Site, laws: Laws, world: World) -> None:
    """The last evidence of a step. A forgery names any zone, and looks like any other count."""
    clock, items = world.clock, site.kinds[STOCK].count
    clock.honest = clock.evidence
    for item in range(items if laws.faults.forgeries > 0 else 0):
        record = world.ledger[item]
        forged = uniform(clock.seed, Stream.FORGERY, clock.step, item) < laws.faults.forgeries
        if forged and record.value != NONE and record.step < clock.step:
            lot = uniform(clock.seed, Stream.FORGERY, clock.step, items + item)
            record.value, record.step = below(site.rules.zones, lot), clock.step
            report(world, NONE, item, Reading.COUNTED, record.value)
