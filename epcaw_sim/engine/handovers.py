"""Handovers that go by radio: they cost bits, keep the taker waiting, and can be lost."""

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.robots import Action
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import inner
from epcaw_sim.planning.topics import Topic
from epcaw_sim.tracking.plans import close_plan
from epcaw_sim.world.orders import assign, release_item
from epcaw_sim.world.radio import address, is_lost, send


@inner
def send_handover(site: Site, laws: Laws, state: State, plan: Record) -> None:
    """Of a plan that has just been opened. If it doesn't get through, the order stays put."""
    world, message, delay = state.world, state.outgoing, site.rules.radio_delay
    address(message, plan.planner, plan.robot, Topic.HANDOVER.value)
    message.fields[0], message.fields[1] = plan.item, plan.zone
    message.bits[0], message.bits[1] = site.rules.evidence_bits[0], site.rules.evidence_bits[1]
    number = send(site, state.air, message, world.clock.step)
    fails = number == NONE or is_lost(laws.faults.radio_loss, world.clock.seed, number, plan.robot)
    if fails or delay > 0:
        state.actions[plan.robot] = Action.WAIT.value
    if not fails:
        world.robots[plan.robot].free_at = world.clock.step + delay
        return
    state.tracker.audits[plan.robot].undelivered = True
    close_plan(site, world, state.minds, state.tracker, plan.robot, False)
    release_item(world, plan.robot)
    assign(world, plan.robot, plan.planner, plan.item)
    release_item(world, plan.planner)
