"""What `epcaw study paper` plays. Episodes that two parts share are played once."""

from typing import Any

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.studies.study import shortened

TASKS = ("logistics", "allocation", "search")
DRIFTS = (0, 1, 2, 4, 8)

LADDER_TASKS = ("logistics", "audit")
_SEEDS = 100

TRUE_MODEL = Entrant("solo", "solo with the true model")
_TRUE_RATES = {"bias.strength": 0}
_SCOUTS = {f"plus.{part}": True for part in ("scout", "dispatch", "drift", "ledger")}
_UNLEARNED = {f"refine.{part}": False for part in ("drift", "confidence", "rules")}
_NO_RULES = Entrant("epcaw", "without learned rules", {"refine.rules": False})
_BASELINES = (
    Entrant("solo", "scouts with no radio", _SCOUTS),
    Entrant("solo", "asking alone", {"plus.ask": True}),
    Entrant("gossip"),
)
STAGES = (  # each adds to the one before it, and the first to solo
    Entrant("consistency", "stages 1 and 2: a council", {"council.selection": "mean"}),
    Entrant("consistency", "stage 3: consistency"),
    Entrant("epcaw", "stage 5: the witness", _UNLEARNED),
    Entrant("epcaw", "stage 5: drift and confidence", _NO_RULES.overrides),
    Entrant("epcaw", "stage 5: rules (epcaw)"),
)

_REFINING = {f"refine.{part}": True for part in ("drift", "confidence", "rules")}
_AT_RANDOM = {"refine.aim": "random"}
CHECKS = (  # in threes: with the rules, with as many checks at random, and with none
    Entrant("solo", "refinement with no radio", _REFINING),
    Entrant("solo", "no radio, checks at random", _REFINING | _AT_RANDOM),
    Entrant("solo", "no radio, no rules", _REFINING | {"refine.rules": False}),
    Entrant("epcaw"),
    Entrant("epcaw", "epcaw, checks at random", _AT_RANDOM),
    Entrant("epcaw", "epcaw, no rules", _NO_RULES.overrides),
)
_KEEPING = (
    Entrant("solo", "refinement with no radio", _REFINING | {"remember": True}),
    Entrant("epcaw", "epcaw", {"remember": True}),
)
_RADIOS: tuple[dict[str, list[float]], ...] = (
    {},
    {"radio.delay": [1]},
    {"radio.delay": [3], "radio.loss": [0.3]},
)

REGIMES: dict[str, tuple[str, dict[str, Any]]] = {  # each a scenario and its keys
    "plain": ("logistics", {}),
    "half the scanners broken": ("logistics", {"scanners.broken": 0.5}),
    "specialists": ("logistics", {"team.council.specialists": True}),
    "a quarter lie": ("logistics", {"radio.liars": 0.25}),
    "uneven zones": ("audit", {}),
    "four items a product": ("logistics", {"stock.items": 4, "stock.products": 14}),
}
MAP = "map: "  # and a regime's name, is a part
RULE, SHARING = "team.council.selection", "team.refine.witness"
RULES = ("mean", "variance", "ips", "pooling")

_NO_WITNESS = Entrant("epcaw", "epcaw without the witness", {"refine.witness": False})
_ABLATIONS = (
    Entrant("epcaw"),
    _NO_WITNESS,
    Entrant("epcaw", "without corrected confidence", {"refine.confidence": False}),
    Entrant("epcaw", "without learned drift", {"refine.drift": False}),
    _NO_RULES,
    Entrant("epcaw", "without the plausibility floor", {"council.floor": 0}),
    Entrant("epcaw", "selecting by mean", {"council.selection": "mean"}),
    Entrant("epcaw", "with a council of 3", {"council.size": 3}),
    Entrant("consistency"),
    Entrant("solo"),
)
_MEMORIES = (
    Entrant("epcaw", "epcaw, memory wiped"),
    Entrant("epcaw", "epcaw, memory kept", {"remember": True}),
)


def designs(quick: bool) -> list[Design]:
    """Fewer seeds go where no claim rests on a small difference."""
    full = [
        Design(LADDER_TASKS, ("no-repair", "solo"), _SEEDS, part="ladder"),
        Design(LADDER_TASKS, (TRUE_MODEL,), _SEEDS, overrides=_TRUE_RATES, part="ladder"),
        Design(
            LADDER_TASKS,
            (*_BASELINES, *STAGES, "epcaw-plus", "central-plus"),
            _SEEDS,
            part="ladder",
        ),
        *(
            Design(
                TASKS[:1], ("solo", "epcaw", _NO_RULES, "gossip"), _SEEDS, vary=keys, part="radio"
            )
            for keys in _RADIOS
        ),
        Design(("audit",), CHECKS, _SEEDS, part="checks"),
        Design(("audit",), _KEEPING, 10 * _SEEDS, sequence=10, part="memory"),
        *(
            Design(
                (scenario,),
                ("consistency",),
                _SEEDS,
                overrides=keys,
                vary={SHARING: (False, True), RULE: RULES},
                part=MAP + name,
            )
            for name, (scenario, keys) in REGIMES.items()
        ),
        Design(
            TASKS, ("solo", "consistency", "epcaw", "epcaw-ips", "gossip"), _SEEDS, part="tasks"
        ),
        Design(TASKS, (_NO_WITNESS, "central", "oracle"), 40, part="tasks"),
        Design(TASKS[:1], _MEMORIES, 160, sequence=20, part="learning"),
        Design(TASKS[:1], _ABLATIONS, _SEEDS, part="ablations"),
        Design(
            TASKS[:1], ("solo", "epcaw", "gossip"), 25, vary={"stock.drift": DRIFTS}, part="drift"
        ),
    ]
    return [shortened(design) for design in full] if quick else full
