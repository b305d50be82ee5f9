"""The bytes of a world's largest arrays, worked out without making them."""

from epcaw_sim.core.facts import ABSENCE, EVIDENCE, SIGHTING
from epcaw_sim.core.messages import MAX_SENDS, MESSAGE
from epcaw_sim.scenario.scenario import Scenario

_NUMBER = 4  # bytes of a probability or a step


def radio_bytes(scenario: Scenario) -> int:
    """Every message that can be on the air, who has heard it, and the slots for learned ones."""
    channel = scenario.settings.radio.channel
    slots = scenario.robots**2 * (1 + channel) * _NUMBER if channel else 0
    messages = MAX_SENDS * scenario.robots * (scenario.settings.radio.delay + 2)
    return messages * (MESSAGE.itemsize + scenario.robots) + slots


def knowledge_bytes(scenario: Scenario) -> int:
    """What is kept for each robot about items and skills. Other facts are too few to matter."""
    settings, robots, items = scenario.settings, scenario.robots, len(scenario.items)
    two_valued = items * (1 + (settings.lookalikes.share > 0))  # weights and identities
    skills = robots * settings.skill.classes
    facts = items + two_valued + skills
    values = items * len(scenario.places) + 2 * two_valued + skills * len(settings.skill.slip)
    # A belief, the tracker's copy under the true model and, if messages get lost, when one did.
    each_value = ABSENCE.itemsize + _NUMBER * (2 + (settings.radio.loss > 0))
    evidence = 2 * items * EVIDENCE.itemsize
    return robots * (facts * (SIGHTING.itemsize + 2 * _NUMBER) + values * each_value + evidence)
