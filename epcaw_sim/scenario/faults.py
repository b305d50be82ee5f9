"""The sections of a scenario that mislead robots, and the supervisor who can put them right."""

from pydantic import Field

from epcaw_sim.files.section import Index, Period, Section, Share, Trips


class ScannerSettings(Section):
    broken: Share = Field(0.0, description="Share of the robots, by lot, whose scanner is broken.")
    remaining: Share = Field(0.1, description="Share of its recall that a broken scanner keeps.")


class LookalikeSettings(Section):
    share: float = Field(
        0.0, ge=0, lt=1, description="Share of the items that only look like their product."
    )
    check: Trips = Field(0.1, description="Trips for which a full check holds a robot still.")


class TipSettings(Section):
    every: Period = Field(
        0.0, description="Mean trips between two tips on an item's place; 0 for no tips."
    )
    accuracy: Share = Field(
        0.0, description="Chance that a tip is the truth. Otherwise it is any place, by lot."
    )


class SupervisorSettings(Section):
    questions: Index = Field(20, description="Questions that the team may ask in an episode.")
    delay: Trips = Field(0.1, description="Trips from a question to its answer.")


class BiasSettings(Section):
    strength: Share | None = Field(
        None,
        description="From 0, where robots assume the true rates, to 1, where they assume "
        "`belief.*` and are all blind in the same zones. Unset: `belief.*`, and no blind spot.",
    )
    zones: Share = Field(0.25, description="Share of the zones that are in the blind spot.")


class ShiftSettings(Section):
    at: Share | None = Field(
        None, description="Share of the episode after which other zones are the busy ones."
    )
    factor: float = Field(
        1.0, ge=0, le=1000, description="From then on, multiplies every zone's rate of drift."
    )
