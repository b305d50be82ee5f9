"""What makes a reference's figures its own."""

from dataclasses import replace

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner


class StatedBeliefs(Part):
    """The beliefs that the team plans from are scored, in place of the built-in ones."""

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        return replace(decision, beliefs={kind: planner.views.beliefs(kind) for kind in KIND_NAMES})
