"""What `epcaw study confidence` plays."""

from typing import Any

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.studies.study import shortened

FAULTS = ("logistics", "unfillable", "ambiguous", "broken-scanners", "false-tips", "lookalikes")
THRESHOLDS = (0.15, 0.3, 0.45)


def _solo(name: str, **remedies: Any) -> Entrant:
    return Entrant("solo", name, {"remedies": remedies})


# These three act alike, so they judge the very same attempts.
UNAIDED = _solo("unaided", confidence="own")
JUDGES = (
    UNAIDED,
    _solo("critic's word", confidence="critic"),
    _solo("calibrator", confidence="calibrator"),
)
REFUSAL, CRITIC = _solo("refusal", refusal=True), _solo("critic", critic=True)
ASKERS = (
    _solo("ask gate", ask="gate"),
    _solo("random plans, weakest assumption", ask="weakest"),
    _solo("random plans, random assumption", ask="random"),
)
ALL = Entrant("careful", "all remedies")


def designs(quick: bool) -> list[Design]:
    refusers = [_solo(f"below {at}", refusal=True, refuse_below=at) for at in THRESHOLDS]
    full = [
        Design(["hard"], [*JUDGES, REFUSAL, CRITIC, *ASKERS, ALL], 100, part="hard"),
        Design(["unfillable"], [UNAIDED, REFUSAL], 100, part="unfillable"),
        Design(
            ["hard"], [UNAIDED, CRITIC], 30, overrides={"supervisor.questions": 0}, part="alone"
        ),
        Design(["hard", "unfillable"], [UNAIDED, *refusers], 25, part="thresholds"),
        Design(FAULTS, [UNAIDED], 25, part="faults"),
    ]
    return [shortened(design) for design in full] if quick else full
