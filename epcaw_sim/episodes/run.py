"""`epcaw_sim.run`"""

import io
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from epcaw_sim.core.decision import Decision
from epcaw_sim.episodes.replay import Replay
from epcaw_sim.errors import InputError
from epcaw_sim.files.settings import split_overrides
from epcaw_sim.replay.reader import parse_log, read_log
from epcaw_sim.replay.sinks import Sink
from epcaw_sim.replay.writer import LogWriter
from epcaw_sim.rl.forking import rewound
from epcaw_sim.rl.parallel import WarehouseEnv
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.description import control_of
from epcaw_sim.teams.episode import play, start
from epcaw_sim.teams.load import as_team


def run(
    scenario: str | Path | WarehouseEnv = "logistics",
    team: Any = "epcaw",
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    log: str | Path | None = None,
) -> Replay:
    """Play one episode, and return its Replay. With `log`, it is also written to that file.

    A team is a shipped name, a file, `module:attribute`, or your own team or per-robot policy.
    Keys of `overrides` that start with `team.` go to the team. In place of a scenario, a fork from
    `Replay.env_at` has the team take that episode over; the fork itself stays as it is.
    """
    for_scenario, for_team = split_overrides(overrides)
    past: Iterator[Decision]
    players, sink = as_team(team, for_team), Sink(log)
    if not isinstance(scenario, WarehouseEnv):
        simulation, past = start(load_scenario(scenario, for_scenario), players, seed), iter(())
    elif for_scenario or seed:
        raise InputError("A fork has its own seed and scenario. Give it only team.* keys.")
    else:
        simulation, past = rewound(scenario, control_of(players, 0))
    with closing(LogWriter(sink, simulation)) as writer:
        for decisions in (past, play(simulation, players)):
            for decision in decisions:
                writer.note(decision)
    if log is not None:
        return Replay(read_log(Path(log).absolute()))
    return Replay(parse_log(io.BufferedReader(io.BytesIO(sink.kept)), "the episode"))
