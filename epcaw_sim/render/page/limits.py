"""How much of an episode a page can hold."""

from collections.abc import Iterable, Sequence

from epcaw_sim.core.events import Event, ModelCalled
from epcaw_sim.core.frame import Header
from epcaw_sim.errors import InputError

MOST_ROBOT_STEPS = 250_000
MOST_PROBABILITIES = 5_000_000_000  # of every robot at every step
MOST_TEXT = 100_000_000  # characters of a model's calls
MOST_PACKED = 50_000_000  # characters of beliefs, once packed

# How to ask for a range of steps.
COMMAND_ADVICE = "--from {} --to {}"
PYTHON_ADVICE = "replay.show(first={}, last={})"


class PageTooLarge(InputError):
    def __init__(self, first: int, fits: int, advice: str = COMMAND_ADVICE) -> None:
        """`fits` is the last step of a range that would do."""
        self.first, self.fits = first, fits
        super().__init__(
            f"This is too large for a page, which holds {fits - first + 1:,} steps of it. "
            f"Take a range of steps, such as {advice.format(first, fits)}."
        )


def check_size(
    headers: Sequence[Header], events: Iterable[Event], steps: range, share: float = 1.0
) -> None:
    """Against a `share` of each limit. One step is always allowed."""
    robots = sum(header.robots for header in headers)
    numbers = sum(header.robots * header.blocks[-1].stop for header in headers)
    most = int(share * min(MOST_ROBOT_STEPS / robots, MOST_PROBABILITIES / numbers))
    fits, text = steps.start + most - 1, 0
    calls = (e for e in events if isinstance(e, ModelCalled) and e.step in steps)
    for event in sorted(calls, key=lambda event: event.step):
        text += len(event.call.prompt) + len(event.call.reply) + len(event.call.reasoning)
        if text > share * MOST_TEXT:
            fits = min(fits, event.step - 1)
            break
    if (fits := max(fits, steps.start)) < steps[-1]:
        raise PageTooLarge(steps.start, fits)
