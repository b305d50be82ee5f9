"""The keys under `remedies` in a team file."""

from typing import Literal

from pydantic import Field

from epcaw_sim.files.section import Section, Share, Trips


class RemedySettings(Section):
    confidence: Literal["none", "own", "critic", "calibrator"] = Field(
        "none", description="Whose probability of success the robots state."
    )
    critic: bool = Field(False, description="Test the weakest assumption before handing a load in.")
    refusal: bool = Field(False, description="Refuse an order that can hardly be filled.")
    patience: Trips = Field(0.1, description="Trips spent on an order between two thoughts of it.")
    refuse_below: Share = Field(0.3, description="The chance that it can be filled, to go on.")
    ask: Literal["never", "gate", "weakest", "random"] = Field(
        "never", description="Which plans, and which assumptions, go to the supervisor."
    )
    calibrator: str = Field("hard", description="A shipped name, or a file of `epcaw calibrate`.")

    @property
    def used(self) -> bool:
        return self.confidence != "none" or self.critic or self.refusal or self.ask != "never"
