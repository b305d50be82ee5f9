"""What a worker does: play one episode, or one sequence with one team."""

import errno
import json
import tempfile
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, Protocol

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.pilot import PLANS_CONTROL
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.engine.state import SIMULATOR
from epcaw_sim.errors import WriteError, reason_of
from epcaw_sim.experiments.recipes import Recipe
from epcaw_sim.experiments.users_metrics import MetricError, UsersMetrics, measure
from epcaw_sim.files.writing import writing
from epcaw_sim.jit.kernels import compile_expected, expect
from epcaw_sim.replay.reader import SUFFIX
from epcaw_sim.replay.writer import run_logged
from epcaw_sim.scenario.load import scenario_from_dict
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.description import access_of, name_of
from epcaw_sim.teams.llm.server import ServerError
from epcaw_sim.teams.llm.spending import OverBudget, Purse, paying_from
from epcaw_sim.teams.protocol import Team, require_fit
from epcaw_sim.tracking.feasibility import JUDGING

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Meter(Protocol):
    """Figures that a study takes from an episode, beyond the summary's. It must change nothing."""

    def read(self, simulation: Simulation, team: Team) -> None:
        """Called each step, after the team has decided and before the world moves on."""

    def figures(self) -> Mapping[str, float]:
        """The same names for every episode. They become columns of episodes.csv and of samples."""


@dataclass(frozen=True, eq=False)
class Work:
    fingerprint: str  # the cell's
    world: str
    recipe: Recipe
    seeds: range
    logs: dict[int, str]  # by seed, the file that its log goes to
    memory: str | None  # the file that what the team has learned goes to
    meter: Callable[[], Meter] | None  # makes one for each episode
    metrics: UsersMetrics = field(default_factory=dict)
    purse: Purse = field(default_factory=Purse)


@dataclass(frozen=True)
class Episode:
    seed: int
    summary: dict[str, Any]
    details: dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class Done:
    """Files come back as bytes, because a worker may be on another machine."""

    episodes: list[Episode] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Raised:
    seed: int
    message: str
    traceback: str
    over_budget: bool = False


class _Metered:
    """Plays as its team does, and shows each decision's moment to a meter."""

    def __init__(self, team: Team, meter: Meter, simulation: Simulation) -> None:
        self.name, self.control, self.access = name_of(team), team.control, access_of(team)
        self._team, self._meter, self._simulation = team, meter, simulation

    def reset(self, briefing: Briefing, seed: int) -> None:
        require_fit(self._team, self._simulation)
        self._team.reset(briefing, seed)

    def decide(self, views: Views) -> Decision:
        decision = self._team.decide(views)
        self._meter.read(self._simulation, self._team)
        return decision


def perform(work: Work, starting: Callable[[int], None] = lambda seed: None) -> Done | Raised:
    """`starting` is told each seed as its episode begins."""
    done, seed = Done(), work.seeds[0]
    try:
        with closing(Simulation(scenario_of(work.world))) as simulation, paying_from(work.purse):
            team = work.recipe.make()
            for seed in work.seeds:
                starting(seed)
                summary = _play(work, seed, simulation, team, done.files)
                done.episodes.append(Episode(seed, summary, simulation.details()))
            if work.memory is not None:
                with _scratch(work.memory) as file:
                    team.save_memory(file)  # type: ignore[attr-defined]
                    done.files[work.memory] = file.read_bytes()
    except ConnectionError as error:  # an outage, of which a traceback tells nothing
        message = " ".join(str(error).split()) or type(error).__name__
        return Raised(seed, message, "", isinstance(error, OverBudget))
    except (ServerError, MetricError, WriteError):
        raise  # no fault of the team's, and other episodes would meet it too
    except (Exception, SystemExit) as error:
        _raise_if_out_of_room(error)
        return Raised(seed, f"{type(error).__name__}: {error}", traceback.format_exc())
    return done


def compile_kernels(recipes: Collection[Recipe]) -> None:
    """Fill the cache of compiled code, which each worker would otherwise do for itself."""
    for recipe in recipes:
        expect(SIMULATOR, JUDGING, *recipe.compiles)
        if recipe.control == "plans":
            expect(PLANS_CONTROL)
    compile_expected()


def _play(
    work: Work, seed: int, simulation: Simulation, team: Team, files: dict[str, bytes]
) -> dict[str, Any]:
    """Returns the episode's row, and adds its log to `files` if that is wanted."""
    simulation.reset(seed)
    meter = work.meter() if work.meter else None
    playing = team if meter is None else _Metered(team, meter, simulation)
    if seed in work.logs or work.metrics:
        with _scratch(work.logs.get(seed, f"{seed}{SUFFIX}")) as log:
            row = run_logged(simulation, playing, log)
            row |= measure(work.metrics, log, seed) if work.metrics else {}
            if seed in work.logs:
                files[work.logs[seed]] = log.read_bytes()
    else:
        row = run_logged(simulation, playing, None)
    return row | dict({} if meter is None else meter.figures())


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    """A place for a file that is gone afterwards."""
    with writing(Path(name)):
        folder = tempfile.TemporaryDirectory()
    with folder as made:
        file = Path(made, PurePath(name).name)
        try:
            yield file
        except WriteError:
            raise
        except OSError as error:
            _raise_if_out_of_room(error, file)
            raise


def _raise_if_out_of_room(error: BaseException | None, where: Path | None = None) -> None:
    """A full disk is never a team's failure, whatever error it was turned into."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            file = error.filename or where or "A file of the team's"
            raise WriteError(f"{file}: can't be written ({reason_of(error)}).") from None
        error = error.__context__


@lru_cache(maxsize=8)
def scenario_of(world: str) -> Scenario:
    return scenario_from_dict(json.loads(world))
