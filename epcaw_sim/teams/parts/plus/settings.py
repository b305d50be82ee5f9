"""The `plus` section of a team file."""

from pydantic import Field

from epcaw_sim.files.section import Section, Share


class PlusSettings(Section):
    report: bool = Field(False, description="Broadcast the evidence that would surprise a peer.")
    surprise: Share = Field(
        0.05, description="Confirm a sighting again once peers would doubt it this much."
    )
    once: bool = Field(False, description="Don't report what a peer has reported already.")
    ask: bool = Field(False, description="Before planning, ask near peers for fresher evidence.")
    scout: bool = Field(False, description="Idle robots scan where most is likely to have changed.")
    audit: bool = Field(
        False, description="Scan again after a surprising miss, and second a lone witness."
    )
    dispatch: bool = Field(
        False, description="Pass orders on freely, and prefer plans that need no unchecked record."
    )
    trust: bool = Field(False, description="Ignore a peer whose sightings keep being contradicted.")
    vet: bool = Field(False, description="Reject a find from a zone that its witness wasn't in.")
    ledger: bool = Field(False, description="Learn how often a fresh record is wrong.")
    drift: bool = Field(False, description="Learn each zone's drift from successive sightings.")
    change: bool = Field(False, description="Notice a change in drift, and discount older lessons.")
    recall: bool = Field(False, description="Learn each zone's recall, and so find blind spots.")

    @property
    def used(self) -> bool:
        return any(value is True for _, value in self)
