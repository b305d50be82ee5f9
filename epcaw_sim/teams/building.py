"""From a team's settings to the team."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from epcaw_sim.engine.delivery import RADIO
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.files.writing import note_input
from epcaw_sim.planning.scoring import PLANNER
from epcaw_sim.teams.aided import AidedTeam
from epcaw_sim.teams.councils.network import NetworkCouncil
from epcaw_sim.teams.councils.radio import RadioCouncil
from epcaw_sim.teams.councils.selection import RULES, Rule
from epcaw_sim.teams.description import Description, fingerprint_of
from epcaw_sim.teams.fair.policy import FairTeam
from epcaw_sim.teams.game.readers.baselines import FirstReader, LedgerReader, RandomReader
from epcaw_sim.teams.game.readers.bayesian import BayesianReader
from epcaw_sim.teams.game.team import GameTeam
from epcaw_sim.teams.importing import copy_of, is_reference, maker, resolve
from epcaw_sim.teams.language import LanguageTeam, check_language, described
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.loop import PlannerTeam
from epcaw_sim.teams.parts.plus.sightings import PLUS
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.parts.remedies.part import Remedies
from epcaw_sim.teams.parts.remedies.settings import RemedySettings
from epcaw_sim.teams.parts.scouting import SCOUTS
from epcaw_sim.teams.protocol import Team
from epcaw_sim.teams.random import RandomTeam
from epcaw_sim.teams.settings import TeamSettings
from epcaw_sim.teams.trained import TrainedTeam
from epcaw_sim.teams.weights import read_weights

_PLANNER = Description(
    "built-in",
    "its robots' own beliefs",
    False,
    compiles=(PLANNER, RADIO),
    uses_filter=True,
)
_READERS: dict[str, Callable[[], Any]] = {
    "bayesian": BayesianReader,
    "ledger": LedgerReader,
    "random": RandomReader,
    "first": FirstReader,
}


def team_of(path: Path, settings: TeamSettings, parts: Any) -> Team:
    if settings.kind == "planner":
        return _scripted_team(path.stem, settings, parts)
    if parts:
        raise InputError(f"The team {path.stem} doesn't plan, so a part can't join it.")
    if settings.kind == "random":
        return aided(RandomTeam(path.stem, settings.control), settings.remedies)
    if settings.kind == "fair":
        return aided(FairTeam(path.stem, settings.control), settings.remedies)
    if settings.kind == "text":
        description = Description(remembers=False, settings=(settings.reader, settings.rates))
        team = GameTeam(path.stem, settings.rates, description, _READERS[settings.reader])
        return aided(team, settings.remedies)
    if settings.weights is None:
        raise InputError(f"{path}: a trained team needs `weights`, the name of its file.")
    note_input(settings.weights)
    weights = read_weights(Path(settings.weights))
    return aided(TrainedTeam(path.stem, weights, settings.greedy), settings.remedies)


def aided(team: Team, remedies: RemedySettings) -> Team:
    return AidedTeam(team, Remedies(remedies, team.control)) if remedies.used else team


def language_team(name: str, language: LanguageSettings, parts: Any) -> Team:
    prompts = Prompts(language.prompts)
    check_language(name, language)
    joined = _joined(language.remedies, parts, described(_PLANNER, language, prompts))
    return LanguageTeam(name, language, prompts, *joined)


def _scripted_team(name: str, settings: TeamSettings, parts: Any) -> Team:
    council, selection = settings.council, settings.council.selection
    kind = RadioCouncil if council.network is None else NetworkCouncil
    needs = {PLUS: settings.plus.used, SCOUTS: settings.plus.scout or settings.refine.rules}
    description = replace(
        _PLANNER,
        remembers=settings.remember,
        settings=(settings.model_dump(mode="json", exclude={"description", "memory", "remedies"}),),
        files=(settings.memory,) if settings.memory else (),
        code=(selection,) if is_reference(selection) else (),
        compiles=(*_PLANNER.compiles, *(purpose for purpose, used in needs.items() if used)),
    )
    convene = partial(kind, council, settings.refine, _rule(selection))
    return PlannerTeam(name, settings, convene, *_joined(settings.remedies, parts, description))


def _joined(
    chosen: RemedySettings, parts: Any, description: Description
) -> tuple[list[Part], Description]:
    """A user's parts and then the remedies, and the description of a team that has them."""
    named = tuple(parts) if isinstance(parts, list | tuple) else (parts,)
    added = [_users_part(each) for each in named]
    if added:
        description = replace(
            description,
            remembers=description.remembers or None,  # a user's part may keep anything
            code=(*description.code, *named),
            fingerprint=[fingerprint_of(part) for part in added],
        )
    if chosen.used:
        added.append(remedies := Remedies(chosen, "cells"))
        description = remedies.added_to(description)
    return added, description


def _users_part(given: Any) -> Part:
    """From `module:attribute`, a class, a function that makes one, or an object to copy."""
    name = given if isinstance(given, str) else getattr(given, "__name__", repr(given))
    code = resolve(given) if isinstance(given, str) and is_reference(given) else given
    part = maker(code, name, {})() if callable(code) else copy_of(code, name)
    if not isinstance(part, Part):
        raise InputError(
            f"team.parts: {name} is not a part. Name a subclass of epcaw_sim.Part as MODULE:PART, "
            'or several as ["a:One", "b:Other"].'
        )
    return part


def _rule(name: str) -> Rule:
    if is_reference(name):
        return resolve(name)
    if name not in RULES:
        hint = did_you_mean(name, RULES) or f" The rules are: {', '.join(RULES)}."
        raise InputError(f"There is no selection rule named {name!r}.{hint}")
    return RULES[name]
