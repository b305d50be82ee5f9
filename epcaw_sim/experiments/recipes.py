"""How a worker makes a fresh team."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.cells import Means
from epcaw_sim.experiments.fingerprints import digest, team_outline, users_outline
from epcaw_sim.files.reading import is_file
from epcaw_sim.files.settings import Table
from epcaw_sim.teams.description import access_of, describe, name_of
from epcaw_sim.teams.importing import is_reference
from epcaw_sim.teams.load import make_team, users_team
from epcaw_sim.teams.protocol import Team


@dataclass(frozen=True)
class Entrant:
    """A team as it is entered in an experiment."""

    source: Any  # a shipped name, a file, module:attribute, or a user's class, function or object
    name: str | None = None  # in results, in place of the team's own
    overrides: Mapping[str, Any] = field(default_factory=dict)  # without the prefix `team.`
    method: str = ""  # of which it is one run, if of any


@dataclass(frozen=True, eq=False)
class Recipe:
    """A team from a name or a file travels ready-made, so that workers don't need the file."""

    code: Any  # module:attribute, or what `users_team` takes
    arguments: Table
    name: str
    control: str
    means: Means
    remembers: bool | None  # None for a user's code, which may or may not
    fingerprint: str
    compiles: tuple[str, ...]  # as in its description

    def make(self) -> Team:
        if isinstance(self.code, str):
            return make_team(self.code, self.arguments)
        return users_team(self.code, self.name, self.arguments)


def entrants_of(team: Any) -> list[Entrant]:
    """A team, or each run of a method: `NAME=A+B+C`, or a name with a list of sources."""
    entrant = team if isinstance(team, Entrant) else Entrant(team)
    name, sources = entrant.name, entrant.source
    if name is None and isinstance(sources, str) and "=" in sources and not is_file(Path(sources)):
        name, _, joined = (part.strip() for part in sources.partition("="))
        sources = [source.strip() for source in joined.split("+")]
        if not name or not all(sources):
            raise InputError(f"{team!r} should be NAME=A+B, such as mine=one.npz+two.npz.")
    if not isinstance(sources, list | tuple):
        return [entrant]
    if name is None or not sources:
        raise InputError(
            'Give a method a name and its runs, as in teams={"mine": ["one.npz", "two.npz"]}.'
        )
    if len(sources) == 1:
        return [Entrant(sources[0], name, entrant.overrides)]
    named = [Path(source) for source in sources if isinstance(source, str | Path)]
    if repeated := [path for path in named if named.count(path) > 1]:
        raise InputError(f"{repeated[0]} is given twice as a run of {name}, and can count once.")
    return [
        Entrant(source, f"{name}/{number}", entrant.overrides, name)
        for number, source in enumerate(sources, 1)
    ]


def recipe_for(source: Any, overrides: Table) -> Recipe:
    """Makes the team once, so that a bad name or key is refused before anything runs."""
    if isinstance(source, str | Path):
        team = make_team(source, overrides)
    else:
        team = users_team(source, getattr(source, "__name__", name_of(source)), overrides)
    name, own = name_of(team), describe(team)
    outline = [team_outline(name, own)]
    ours = isinstance(source, Path) or (isinstance(source, str) and not is_reference(source))
    if not ours:
        outline.append(users_outline(source, overrides))
    return Recipe(
        team if ours else source,
        {} if ours else overrides,
        name,
        team.control,
        Means(own.navigator, own.plans_from, access_of(team), own.uses_filter),
        bool(own.remembers) if ours else None,
        digest(outline),
        own.compiles,
    )
