"""`epcaw_sim.evaluate`"""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.cells import toml_text, value_text
from epcaw_sim.experiments.chapters import evaluation_report
from epcaw_sim.experiments.design import FIRST_SEED, Design, source_text
from epcaw_sim.experiments.experiment import Evaluation, Experiment, conduct
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.experiments.running import Logs
from epcaw_sim.experiments.users_metrics import UsersMetrics


def evaluate(
    scenarios: str | Path | Sequence[str | Path] = "logistics",
    *,
    teams: Sequence[Any] | Mapping[str, Any],
    episodes: int,
    out: str | Path | None = None,
    seed: int = FIRST_SEED,
    overrides: Mapping[str, Any] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    sequence: int = 1,
    logs: Logs = "none",
    jobs: int | None = 1,
    cluster: str | None = None,
    progress: bool = True,
    time_limit: float | None = None,
    metrics: UsersMetrics | None = None,
    budget: int | None = None,
) -> Evaluation:
    """Play every team on every scenario on the same seeds, and write any results to `out`.

    A team is a shipped name, a file, `module:attribute`, or your own team or per-robot policy as
    a class, a function that makes one, or an object. A dict of teams gives them names, and a list
    in it is the training runs of one method. Gains are over the first.

    `overrides` sets dotted keys and `vary` tries each of a key's values; keys
    under `team.` go to every team, and those under `NAME:team.` to one. Each team object plays
    `sequence` episodes in a row. `jobs=None` uses every core, and `cluster` is the address of a
    Dask scheduler. An episode fails after `time_limit` seconds. `metrics` names your own functions
    from an episode's replay to a number or None. `budget` is the most tokens that language teams
    may spend in this call.

    With no `out`, nothing is written. With one, calling again resumes, and more `episodes` extend
    the folder.
    """
    if isinstance(teams, Mapping):
        entered = [Entrant(source, str(name)) for name, source in teams.items()]
    else:
        entered = _listed(teams)
    varied = {key: _values(values) for key, values in (vary or {}).items()}
    design = Design(
        _listed(scenarios),
        entered,
        episodes,
        seed,
        dict(overrides or {}),
        varied,
        sequence,
        metrics=metrics or {},
    )
    if not isinstance(design.metrics, Mapping):
        raise InputError('metrics is a dict of functions by name, such as {"mine": function}.')
    experiment = Experiment([design], evaluation_report, _command(design, out, logs, time_limit))
    jobs = None if cluster and jobs == 1 else jobs
    return conduct(experiment, out, jobs, cluster, logs, progress, time_limit, budget)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _values(given: Any) -> Any:
    """Plain numbers in a list, from an array, a range or a list of NumPy's numbers."""
    if not isinstance(given, list | tuple | range | np.ndarray):
        return given
    return [value.tolist() if isinstance(value, np.generic) else value for value in given]


def _command(design: Design, out: str | Path | None, logs: Logs, time_limit: float | None) -> str:
    """For the shell if the teams can be named there, and for Python if not."""
    if design.metrics or not all(isinstance(team, str | Path) for team in design.teams):
        return _call(design, out, logs, time_limit)
    words: list[Any] = [
        "epcaw",
        "eval",
        *design.scenarios,
        "--teams",
        ",".join(map(str, design.teams)),
    ]
    words += ["--episodes", str(design.episodes), "--seed", str(design.seed)]
    for key, value in design.overrides.items():
        words += ["--set", f"{key}={value_text(value)}"]
    for key, values in design.vary.items():
        words += ["--vary", f"{key}={toml_text(values)[1:-1]}"]
    if design.sequence != 1:
        words += ["--sequence", str(design.sequence)]
    if logs != "none":
        words += ["--logs", logs]
    if time_limit is not None:
        words += ["--time-limit", time_limit]
    return shlex.join(map(str, [*words, "--out", out]))


def _call(design: Design, out: str | Path | None, logs: Logs, time_limit: float | None) -> str:
    def spelled(team: Any) -> str:
        if isinstance(team, Entrant):
            return f"{team.name!r}: {spelled(team.source)}"
        return repr(str(team)) if isinstance(team, str | Path) else source_text(team)

    teams = ", ".join(map(spelled, design.teams))
    teams = f"{{{teams}}}" if any(isinstance(t, Entrant) for t in design.teams) else f"[{teams}]"
    more = "" if logs == "none" else f", logs={logs!r}"
    if time_limit is not None:
        more += f", time_limit={time_limit}"
    if design.metrics:
        named = (f"{name!r}: {source_text(code)}" for name, code in design.metrics.items())
        more += f", metrics={{{', '.join(named)}}}"
    return (
        f"epcaw_sim.evaluate({list(map(str, design.scenarios))}, teams={teams}, "
        f"episodes={design.episodes}, out={str(out)!r}, seed={design.seed}, "
        f"overrides={design.overrides}, vary={design.vary}, sequence={design.sequence}{more})"
    )
