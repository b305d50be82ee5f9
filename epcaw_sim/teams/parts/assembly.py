"""Which parts a team file's keys choose, in the order in which they act."""

from collections.abc import Iterator

import numpy as np

from epcaw_sim.core.facts import STOCK
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.parts.blind_checks import BlindQuestions, BlindScouting
from epcaw_sim.teams.parts.confidence import CorrectedConfidence
from epcaw_sim.teams.parts.experience import Experience
from epcaw_sim.teams.parts.gossip import Gossip
from epcaw_sim.teams.parts.learning import Learning
from epcaw_sim.teams.parts.no_repair import NoRepair
from epcaw_sim.teams.parts.partners import Partners
from epcaw_sim.teams.parts.plus.asking import Asking
from epcaw_sim.teams.parts.plus.dispatch import Dispatch
from epcaw_sim.teams.parts.plus.intake import Intake
from epcaw_sim.teams.parts.plus.modelling import Modelling
from epcaw_sim.teams.parts.plus.reports import Reporting
from epcaw_sim.teams.parts.plus.trust import Trust
from epcaw_sim.teams.parts.plus.vetting import Vetting
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.parts.reference import StatedBeliefs
from epcaw_sim.teams.parts.scouting import Scouting
from epcaw_sim.teams.parts.verification import Questions
from epcaw_sim.teams.settings import TeamSettings


def shipped_parts(
    settings: TeamSettings, context: PlanningContext, experience: Experience
) -> Iterator[Part]:
    """New ones, for the episode whose first views the context has."""
    refine, plus = settings.refine, settings.plus
    if not settings.repair:
        yield NoRepair()
    if settings.gossip:
        yield Gossip(context)
    if refine.drift or refine.rules:
        yield Learning(refine, context, experience)
    trust = Trust(context.briefing.robots)
    if plus.used:
        vetting = Vetting(context, plus.vet and settings.access == "own")
        intake = Intake(plus, context, experience.history, trust.log_odds, vetting)
        yield from (vetting, intake, Reporting(intake.books.reports), trust)
        yield Modelling(plus, context, experience.history, intake.books, trust)
    if plus.ask:
        yield Asking(context, trust)
    believed = trust.believed if _shares(settings) else np.eye(len(trust.believed), dtype=np.bool_)
    blind = refine.aim == "random"
    if refine.rules:
        yield (BlindQuestions if blind else Questions)(context, experience.rules)
    if plus.scout:
        yield Scouting(context, believed, None)
    elif refine.rules:
        yield (BlindScouting if blind else Scouting)(context, believed, experience.rules[STOCK])
    if plus.dispatch:
        yield Dispatch(settings.access != "own")
    if settings.partners.choice != "none":
        yield Partners(settings.partners, context)
    if refine.confidence:
        yield CorrectedConfidence(context, experience.track_record)
    if settings.access != "own":
        yield StatedBeliefs()


def _shares(settings: TeamSettings) -> bool:
    """Can a robot come by what its peers have seen?"""
    by_radio = settings.gossip or settings.plus.report or settings.plus.ask
    return by_radio or settings.council.size > 1 or settings.access != "own"
