"""Every key of a team file."""

from typing import Literal

from pydantic import Field

from epcaw_sim.engine.simulation import Access
from epcaw_sim.files.section import Section
from epcaw_sim.teams.councils.settings import CouncilSettings, RefineSettings
from epcaw_sim.teams.parts.partners import PartnerSettings
from epcaw_sim.teams.parts.plus.settings import PlusSettings
from epcaw_sim.teams.parts.remedies.settings import RemedySettings
from epcaw_sim.teams.text.rates import Disclosure


class TeamSettings(Section):
    version: Literal[1] = Field(1, description="The version of this format.")
    description: str = Field("", description="One line for `epcaw list`.")
    kind: Literal["planner", "random", "fair", "trained", "text"] = Field(
        "planner", description="How robots choose actions."
    )
    control: Literal["cells", "plans"] = Field(
        "cells", description="For `random` and `fair`: which actions."
    )
    weights: str | None = Field(None, description="For `trained`: a file that `epcaw train` wrote.")
    greedy: bool = Field(False, description="For `trained`: take the likeliest action, not a draw.")
    reader: Literal["bayesian", "ledger", "random", "first"] = Field(
        "bayesian", description="For `text`: the scripted agent that plays each robot's turns."
    )
    rates: Disclosure = Field(
        "stated", description="For `text`: whether turns give the true rates."
    )
    access: Access = Field(
        "own", description="Plan from `own` beliefs or, as a reference, `posterior` or `truth`."
    )
    gossip: bool = Field(False, description="Broadcast evidence, most surprising first.")
    repair: bool = Field(True, description="Plan again for an order whose plan has failed.")
    remember: bool = Field(False, description="Keep what was learned from one episode to the next.")
    memory: str | None = Field(None, description="A saved memory to start from.")
    council: CouncilSettings = CouncilSettings()
    refine: RefineSettings = RefineSettings()
    partners: PartnerSettings = PartnerSettings()
    plus: PlusSettings = PlusSettings()
    remedies: RemedySettings = RemedySettings()
