"""The true model of a scenario, and the one that its robots assume."""

import numpy as np

from epcaw_sim.core.arrays import Record
from epcaw_sim.core.facts import MODEL, STOCK
from epcaw_sim.rules.chance import Stream, shuffled
from epcaw_sim.scenario.kinds import describe_kinds, hazard_of, stock_hazard
from epcaw_sim.scenario.scenario import Scenario


def true_model(scenario: Scenario, shifted: bool = False) -> Record:
    """Its recall is that of a scanner that isn't broken."""
    settings, zones = scenario.settings, len(scenario.floor.zone_names)
    model = np.zeros(1, MODEL)[0]
    for kind, spec in describe_kinds(scenario).items():
        model.record_error[kind] = spec.record_error
        model.hazard[kind, : len(spec.values)] = 0.0 if spec.hazard is None else spec.hazard
    model.hazard[STOCK, : zones + 1] = stock_hazard(scenario, shifted)
    model.recall[:], model.tip_accuracy = settings.robots.recall, settings.tips.accuracy
    blind = shuffled(zones, Stream.BLIND)[: round(settings.bias.zones * zones)]
    model.recall[blind] *= 1 - (settings.bias.strength or 0.0)
    return model


def assumed_model(scenario: Scenario) -> Record:
    """The belief model that every robot starts with. No robot knows of the blind spot."""
    belief, strength = scenario.settings.belief, scenario.settings.bias.strength
    model = np.zeros(1, MODEL)[0]
    model.recall[:], model.record_error[:] = belief.recall, belief.record_error
    model.tip_accuracy = belief.tips
    for kind, spec in describe_kinds(scenario).items():
        if spec.hazard is not None:
            model.hazard[kind, : len(spec.values)] = hazard_of(scenario, belief.stay)
    if strength is not None:
        true = true_model(scenario)
        true.recall[:] = scenario.settings.robots.recall
        for name in ("hazard", "record_error", "recall", "tip_accuracy"):
            model[name] = strength * model[name] + (1 - strength) * true[name]
    return model
