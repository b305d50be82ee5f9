"""A log as users read it from Python."""

import warnings
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.frame import Frame, Header
from epcaw_sim.errors import InputError
from epcaw_sim.render.steps import check_step, chosen_steps
from epcaw_sim.replay.reader import Log, read_log
from epcaw_sim.replay.tables import TABLES, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from epcaw_sim.render.page.document import Page
    from epcaw_sim.rl.parallel import WarehouseEnv
    from epcaw_sim.teams.protocol import Team

_UNASKED_SHARE = 0.1  # of a page's limits, for a replay that a notebook shows of its own accord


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

    def _repr_html_(self) -> str:
        from epcaw_sim.render.page.document import Framing, first_part
        from epcaw_sim.render.page.limits import PYTHON_ADVICE

        return first_part(self._log.frames, Framing(), _UNASKED_SHARE, PYTHON_ADVICE).frame

    def show(
        self,
        beside: "Replay | None" = None,
        *,
        step: int | None = None,
        first: int | None = None,
        last: int | None = None,
    ) -> "Page":
        """A page that a notebook shows, and that `.save("FILE.html")` writes for a browser.

        It holds the steps from `first` to `last`, and opens at `step`. A replay of the same map and
        seed can play `beside` it.
        """
        from epcaw_sim.render.page.document import Framing, make_page
        from epcaw_sim.render.page.limits import PYTHON_ADVICE, PageTooLarge

        if beside is not None and not isinstance(beside, Replay):
            raise InputError(f"`beside` is another Replay, not {type(beside).__name__}.")
        stores = [each._log.frames for each in (self, beside) if each is not None]
        steps = chosen_steps(max(map(len, stores)) - 1, first, last)
        check_step(step, steps)
        try:
            return make_page(stores, steps, Framing(step=None if step is None else int(step)))
        except PageTooLarge as error:
            raise PageTooLarge(error.first, error.fits, PYTHON_ADVICE) from None

    def plot_belief(
        self, item: int | str | None = None, robot: int | None = None
    ) -> "tuple[Axes, Axes]":
        """Plot a robot's belief in an item's place against the truth, over the episode.

        An item is a name or an index. By default they are those of the first plan for the item, or
        of the first plan of all. Returns the two axes of a new matplotlib figure.
        """
        from epcaw_sim.render.belief_plot import plot_belief

        return plot_belief(self._log.frames, item, robot)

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
