"""How a mark writes a figure. An `Estimate` comes with its interval, and its `.value` without."""

import math
import textwrap
from collections.abc import Mapping

from epcaw_sim.experiments.metric import written
from epcaw_sim.experiments.statistics import Estimate

Figure = Estimate | float


def num(figure: Figure, digits: int = 0, scale: float = 1, signed: bool = False) -> str:
    """Such as `12,540` or `0.223 [0.216, 0.231]`."""
    found = figure if isinstance(figure, Estimate) else Estimate(figure, math.nan, math.nan)
    return written(found, scale, digits, signed).replace("-", "−")


def pct(share: Figure, digits: int = 1) -> str:
    """In per cent, without the sign for it: `66.8 [65.3, 68.3]`."""
    return num(share, digits, 100)


def gain(difference: Figure, digits: int = 1) -> str:
    """A difference of shares, in points: `+22.1 [20.7, 23.5]`."""
    return num(difference, digits, 100, signed=True)


def bare(cell: str) -> str:
    """A cell of a study's table, without its interval or a plus sign."""
    return cell.partition(" [")[0].removeprefix("+")


def command(about: Mapping[str, str]) -> str:
    """A source's command as a block of code: `command(about.speed)`."""
    joined = about["command"].replace(" ", "\0").replace("\0--", " --")  # break only at an option
    lines = textwrap.wrap(
        joined, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(["```", " \\\n".join(lines).replace("\0", " "), "```"])


FUNCTIONS = [num, pct, gain, bare, command]
