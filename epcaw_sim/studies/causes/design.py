"""What `epcaw study causes` plays."""

from dataclasses import replace

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.studies.paper.design import TASKS
from epcaw_sim.studies.study import shortened

# The rules send scouts, so with them epcaw would have evidence that the references lack.
_TEAMS = (
    Entrant("solo", "solo"),
    Entrant("gossip", "gossip"),
    Entrant("epcaw", "epcaw, no rules", {"refine.rules": False}),
)
# Each team, and its name when its robots are issued with the true model.
TRUE_MODEL = {str(team.name): f"{team.name}, true model" for team in _TEAMS}
_SEEDS = 40
_REFERENCES = ("central", "oracle")
_ENDLESS = {"robots.battery": 100}  # in trips, which is more than an episode holds


def designs(quick: bool) -> list[Design]:
    """`bias.strength=0` changes only the robots' model, so all teams meet the same worlds."""
    corrected = [replace(team, name=TRUE_MODEL[str(team.name)]) for team in _TEAMS]
    true = {"bias.strength": 0}
    full = [
        Design(TASKS, _TEAMS, _SEEDS, part="tasks"),
        Design(TASKS, corrected, _SEEDS, overrides=true, part="tasks"),
        Design(TASKS, _REFERENCES, _SEEDS, part="tasks"),
        Design(["allocation"], corrected[:1], _SEEDS, overrides=true | _ENDLESS, part="batteries"),
        Design(["allocation"], _REFERENCES, _SEEDS, overrides=_ENDLESS, part="batteries"),
    ]
    return [shortened(design) for design in full] if quick else full
