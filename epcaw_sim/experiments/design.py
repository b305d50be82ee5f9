"""From what was asked for to the cells of an experiment, each checked before anything runs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.experiments.cells import MAX_EPISODES, Cell, is_team_key
from epcaw_sim.experiments.fingerprints import digest, function_outline
from epcaw_sim.experiments.recipes import Entrant, Recipe, entrants_of, recipe_for
from epcaw_sim.experiments.users_metrics import UsersMetrics, check_metrics
from epcaw_sim.files.settings import TEAM_PREFIX, Table, split_overrides
from epcaw_sim.scenario.load import load_scenario, scenario_to_dict
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.description import name_of
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.load import needs_model
from epcaw_sim.teams.protocol import require_fit, with_default_control
from epcaw_sim.teams.settings import TeamSettings

FIRST_SEED = 1000  # the shipped teams were tuned on lower ones
MAX_CELLS = 2_000
_MODELS_KEYS = LanguageSettings.model_fields.keys() - TeamSettings.model_fields.keys()


@dataclass(frozen=True)
class Design:
    """Every team on every scenario with every combination of the varied keys."""

    scenarios: Sequence[str | Path]
    teams: Sequence[Any]  # each as `entrants_of` takes it
    episodes: int
    seed: int = FIRST_SEED
    overrides: Mapping[str, Any] = field(default_factory=dict)
    vary: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    sequence: int = 1  # episodes that one team object plays in a row
    part: str = ""  # of a study
    metrics: UsersMetrics = field(default_factory=dict)
    title: str = ""  # in results, in place of the name of its one scenario


@dataclass(frozen=True, eq=False)
class PlayableCell(Cell):
    """With what it takes to play its episodes, none of which is stored."""

    world: str  # the scenario as JSON, which refers to no file
    recipe: Recipe
    measures: UsersMetrics

    @property
    def unit_size(self) -> int:
        """A team that is known to forget needs no sequence played whole."""
        return 1 if self.recipe.remembers is False else self.sequence

    @cached_property
    def units(self) -> tuple[range, ...]:
        """The seeds of each unit of work."""
        size = self.unit_size
        return tuple(self.seeds[at : at + size] for at in range(0, len(self.seeds), size))


def cells_of(designs: Sequence[Design]) -> list[PlayableCell]:
    cells = [cell for design in designs for cell in _cells(design)]
    seen = set()
    for cell in cells:
        if (cell.part, cell.title) in seen:
            raise InputError(f"{cell.title} is asked for twice.")
        seen.add((cell.part, cell.title))
    return cells


def _cells(design: Design) -> Iterator[PlayableCell]:
    entrants = [entrant for team in design.teams for entrant in entrants_of(team)]
    _check(replace(design, teams=entrants))
    check_metrics(design.metrics, design.vary)
    measured = digest({name: function_outline(code) for name, code in design.metrics.items()})
    known_as = [each.method or each.name or source_text(each.source) for each in entrants]
    for key in (*design.overrides, *design.vary):
        owner = key.rpartition(":")[0]
        if owner and is_team_key(key) and owner not in known_as:
            raise InputError(
                f"{key}: no team is given as {owner!r}.{did_you_mean(owner, known_as)}"
            )
    models = [needs_model(entrant.source) for entrant in entrants]
    designs = [design if model or not any(models) else _without_models(design) for model in models]
    variants = [
        (entrant, varied, recipe_for(entrant.source, _team_keys(own, entrant, name, varied)))
        for entrant, name, own in zip(entrants, known_as, designs, strict=True)
        for varied in _combinations(own, [key for key in own.vary if _goes_to(name, key)])
    ]
    names = _team_names([(entrant, recipe) for entrant, _, recipe in variants])
    if taken := {entrant.method for entrant in entrants if entrant.method}.intersection(names):
        raise InputError(f"{min(taken)} is the name of a team and of a method. Rename the method.")
    stems = [Path(source).stem for source in design.scenarios]
    seeds = range(design.seed, design.seed + design.episodes)
    for source, stem in zip(design.scenarios, stems, strict=True):
        for setting in _combinations(design, [key for key in design.vary if not is_team_key(key)]):
            keys = {**design.overrides, **setting}
            scenario = load_scenario(source, {k: v for k, v in keys.items() if not is_team_key(k)})
            title = design.title or (scenario.name if stems.count(stem) == 1 else str(source))
            for name, (entrant, varied, recipe) in zip(names, variants, strict=True):
                world = json.dumps(scenario_to_dict(_paired(recipe, scenario, design.sequence)))
                cell = PlayableCell(
                    part=design.part,
                    scenario=title,
                    team=name,
                    varied=setting | varied,
                    seeds=seeds,
                    sequence=int(design.sequence),
                    means=recipe.means,
                    metrics=tuple(design.metrics),
                    fingerprint="",
                    method=entrant.method,
                    world=world,
                    recipe=recipe,
                    measures=design.metrics,
                )
                yield replace(cell, fingerprint=_fingerprint(cell, measured))


def _fingerprint(cell: PlayableCell, measured: str) -> str:
    size = cell.unit_size
    # Two pieces of users' code may differ in ways that can't be seen, so they never share.
    name = cell.variant if cell.recipe.remembers is None else None
    return digest([cell.world, cell.recipe.fingerprint, name, size, cell.seeds[0] % size, measured])


def _check(design: Design) -> None:
    for name, value, low, high in (
        ("The number of episodes", design.episodes, 1, MAX_EPISODES),
        ("The length of a sequence", design.sequence, 1, MAX_EPISODES),
        ("The first seed", design.seed, 0, MAX_SEED - MAX_EPISODES),
    ):
        if isinstance(value, bool) or not isinstance(value, Integral) or not low <= value <= high:
            raise InputError(
                f"{name} must be a whole number from {low} to {high:,}, not {value!r}."
            )
    if design.episodes % design.sequence:
        raise InputError(
            f"{design.episodes} episodes don't make whole sequences of {design.sequence}. "
            f"Ask for a multiple of {design.sequence}."
        )
    if not design.teams or not design.scenarios:
        raise InputError("An evaluation needs at least one team and one scenario.")
    size = len(design.teams) * len(design.scenarios)
    for key, values in design.vary.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise InputError(f"{key} needs a list of values to vary over, not {values!r}.")
        if key in design.overrides:
            raise InputError(f"{key} is both set and varied.")
        size *= len(values)
    if size > MAX_CELLS:
        raise InputError(f"That makes {size:,} combinations, and the limit is {MAX_CELLS:,}.")


def _paired(recipe: Recipe, scenario: Scenario, sequence: int) -> Scenario:
    """The scenario as this team plays it, if it can."""
    team = recipe.make()
    simulation = Simulation(with_default_control(scenario, team.control))
    require_fit(team, simulation)
    if recipe.remembers and sequence == 1:
        raise InputError(
            f"The team {recipe.name} remembers from one episode to the next. "
            "Only `epcaw eval` plays such a team, with --sequence N."
        )
    return simulation.scenario


def _without_models(design: Design) -> Design:
    """Beside a language team, `team.model` and its like go to no other kind of team."""

    def rest(keys: Mapping[str, Any]) -> Table:
        taken = [key for key in keys if key.startswith(TEAM_PREFIX)]
        taken = [key for key in taken if key.split(".")[1] in _MODELS_KEYS]
        return {key: value for key, value in keys.items() if key not in taken}

    return replace(design, overrides=rest(design.overrides), vary=rest(design.vary))


def _combinations(design: Design, keys: list[str]) -> list[Table]:
    chosen = product(*(design.vary[key] for key in keys))
    return [dict(zip(keys, values, strict=True)) for values in chosen]


def _goes_to(team: str, key: str) -> bool:
    return is_team_key(key) and key.rpartition(":")[0] in ("", team)


def _team_keys(design: Design, entrant: Entrant, name: str, varied: Table) -> Table:
    """A key for this team alone outranks one for all."""
    given = sorted({**design.overrides, **varied}.items(), key=lambda item: ":" in item[0])
    own = {key.rpartition(":")[2]: value for key, value in given if _goes_to(name, key)}
    return {**entrant.overrides, **split_overrides(own)[1]}


def _team_names(variants: list[tuple[Entrant, Recipe]]) -> list[str]:
    """Each team's own name, unless another team has it too."""
    names = []
    for entrant, recipe in variants:
        shared = any(other is not entrant and r.name == recipe.name for other, r in variants)
        names.append(entrant.name or (source_text(entrant.source) if shared else recipe.name))
    return names


def source_text(source: Any) -> str:
    if isinstance(source, str | Path):
        return str(source)
    if isinstance(source, list | tuple):
        runs = (repr(str(r)) if isinstance(r, str | Path) else source_text(r) for r in source)
        return f"[{', '.join(runs)}]"
    return getattr(source, "__name__", name_of(source))
