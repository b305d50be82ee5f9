"""The actions beyond the moves, and what a robot observes in order to choose among them."""

from enum import IntEnum


class RadioAction(IntEnum):
    """With `radio.actions`, these follow the seven of `cells` control."""

    ASK = 7
    SHARE = 8


class Choice(IntEnum):
    """An action under `plans` control. PLAN + k commits to offer k."""

    CONTINUE = 0
    ASK = 1
    VERIFY = 2
    CHARGE = 3
    REFUSE = 4
    PLAN = 5


OFFER_FEATURES = (
    "present",
    "probability",
    "duration",
    "slack",
    "belief",
    "age",
    "sighted",
    "handover",
    "charger",
)
ACTIVITIES = ("planned", "plan_belief", "verifying", "charging", "asked", "since_asked")
