"""What `epcaw study causes` plays."""

from dataclasses import replace

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.studies.paper.design import TASKS

# Each team, and its name when its robots are issued with the true model.
TRUE_MODEL = {team: f"{team}, true model" for team in ("solo", "gossip", "epcaw")}
_SEEDS = 40


def designs(quick: bool) -> list[Design]:
    """`bias.strength=0` changes only the robots' model, so all teams meet the same worlds."""
    corrected = [Entrant(team, name) for team, name in TRUE_MODEL.items()]
    full = [
        Design(TASKS, tuple(TRUE_MODEL), _SEEDS),
        Design(TASKS, corrected, _SEEDS, overrides={"bias.strength": 0}),
        Design(TASKS, ("central", "oracle"), _SEEDS),
    ]
    return [_shortened(design) for design in full] if quick else full


def _shortened(design: Design) -> Design:
    return replace(design, episodes=3, overrides={**design.overrides, "steps": 300})
