"""A log as users read it from Python."""

import warnings
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.frame import Frame, Header
from epcaw_sim.errors import InputError
from epcaw_sim.replay.reader import Log, read_log
from epcaw_sim.replay.tables import TABLES, Table

if TYPE_CHECKING:
    from epcaw_sim.rl.parallel import WarehouseEnv
    from epcaw_sim.teams.protocol import Team


class Replay:
    """A sequence of frames: `replay[0]` is the reset, and `replay[n]` follows the nth step."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self.header: Header = log.frames.header
        self.summary: dict[str, Any] = log.summary

    def __len__(self) -> int:
        return len(self._log.frames)

    def __getitem__(self, step: int) -> Frame:
        return self._log.frames.frame(range(len(self))[index(step)])

    def __repr__(self) -> str:
        header, figures = self.header, self.summary
        done = f"{figures.get('on_time')} of {figures.get('orders')} orders on time"
        played = f"{header.team} on {header.scenario}, seed {header.seed}, {len(self) - 1} steps"
        return f"<Replay of {played}: {done}>"

    def table(self, name: str) -> Table:
        """Columns for pandas: of tracker, items, plans, assumptions, votes, calls or statements."""
        if name not in TABLES:
            raise InputError(f"There is no table {name!r}. The tables are {', '.join(TABLES)}.")
        return TABLES[name](self._log.frames)

    def env_at(self, step: int, render_mode: str | None = None) -> "WarehouseEnv":
        """A live parallel environment, as the episode was after `step` steps.

        It needs no `reset`: step it with any actions, or with `actions_from(team)` for any team.
        """
        from epcaw_sim.rl.forking import fork  # reading a log needs no simulator

        check_index(step, len(self), "step")
        return fork(self._log, int(step), render_mode)

    def as_team(self) -> "Team":
        """A team that makes the logged decisions again, from whichever step it is put to work."""
        from epcaw_sim.replay.logged_team import LoggedTeam

        return LoggedTeam(self._log)


def load_replay(path: str | Path) -> Replay:
    """A log file, or a shipped sample by name. One that was cut off loads with a warning."""
    log = read_log(path)
    if log.warning:
        warnings.warn(log.warning, stacklevel=2)
    return Replay(log)
