"""Which parts a team file's keys choose, in the order in which they act."""

from collections.abc import Iterator

from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.parts.experience import Experience
from epcaw_sim.teams.parts.gossip import Gossip
from epcaw_sim.teams.parts.partners import Partners
from epcaw_sim.teams.parts.plus.asking import Asking
from epcaw_sim.teams.parts.plus.dispatch import Dispatch
from epcaw_sim.teams.parts.plus.intake import Intake
from epcaw_sim.teams.parts.plus.modelling import Modelling
from epcaw_sim.teams.parts.plus.reports import Reporting
from epcaw_sim.teams.parts.plus.scouting import Scouting
from epcaw_sim.teams.parts.plus.trust import Trust
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.parts.reference import StatedBeliefs
from epcaw_sim.teams.parts.refinement import CorrectedConfidence, Learning, OutcomeTally
from epcaw_sim.teams.parts.verification import Verification
from epcaw_sim.teams.settings import TeamSettings


def shipped_parts(
    settings: TeamSettings, context: PlanningContext, experience: Experience
) -> Iterator[Part]:
    """New ones, for the episode whose first views the context has."""
    refine, plus = settings.refine, settings.plus
    yield OutcomeTally(experience)
    if settings.gossip:
        yield Gossip(context)
    if refine.drift or refine.rules:
        yield Learning(refine, context, experience)
    if refine.rules:
        yield Verification(context, experience)
    if plus.used:
        trust = Trust(context.briefing.robots)
        intake = Intake(plus, context, experience.history, trust.log_odds)
        yield from (intake, Reporting(intake.books.reports), trust)
        yield Modelling(plus, context, experience.history, intake.books, trust)
    if plus.ask:
        yield Asking(context, trust)
    if plus.scout:
        yield Scouting(context, trust)
    if plus.dispatch:
        yield Dispatch()
    if settings.partners.choice != "none":
        yield Partners(settings.partners, context)
    if refine.confidence:
        yield CorrectedConfidence(experience)
    if settings.access != "own":
        yield StatedBeliefs()
