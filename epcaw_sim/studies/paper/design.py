"""What `epcaw study paper` plays. Episodes that two parts share are played once."""

from dataclasses import replace

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant

TASKS = ("logistics", "allocation", "search")
DRIFTS = (0, 1, 2, 4, 8)

_NO_WITNESS = Entrant("epcaw", "epcaw without the witness", {"refine.witness": False})
_ABLATIONS = (
    Entrant("epcaw"),
    _NO_WITNESS,
    Entrant("epcaw", "without corrected confidence", {"refine.confidence": False}),
    Entrant("epcaw", "without learned drift", {"refine.drift": False}),
    Entrant("epcaw", "without learned rules", {"refine.rules": False}),
    Entrant("epcaw", "without the plausibility floor", {"council.floor": 0}),
    Entrant("epcaw", "selecting by mean", {"council.selection": "mean"}),
    Entrant("epcaw", "selecting by pooling", {"council.selection": "pooling"}),
    Entrant("epcaw", "with a council of 3", {"council.size": 3}),
    Entrant("epcaw", "with 3 candidates", {"council.candidates": 3}),
    Entrant("consistency"),
    Entrant("solo"),
)
_MEMORIES = (
    Entrant("epcaw", "epcaw, memory wiped"),
    Entrant("epcaw", "epcaw, memory kept", {"remember": True}),
)


def designs(quick: bool) -> list[Design]:
    """Fewer seeds go where the differences are large or the cells many, to keep to 12 minutes."""
    full = [
        Design(TASKS, ("solo", "consistency", "epcaw", "epcaw-ips", "gossip"), 100, part="tasks"),
        Design(TASKS, (_NO_WITNESS, "central", "oracle"), 40, part="tasks"),
        Design(TASKS[:1], _MEMORIES, 160, sequence=20, part="learning"),
        Design(TASKS[:1], _ABLATIONS, 30, part="ablations"),
        Design(
            TASKS[:1], ("solo", "epcaw", "gossip"), 25, vary={"stock.drift": DRIFTS}, part="drift"
        ),
    ]
    return [_shortened(design) for design in full] if quick else full


def _shortened(design: Design) -> Design:
    sequence = min(4, design.sequence)
    return replace(design, episodes=3 * sequence, sequence=sequence, overrides={"steps": 300})
