"""What a team says of itself, so that no other code needs to know its class."""

from dataclasses import dataclass, replace
from typing import Any

from epcaw_sim.engine.simulation import Access, Simulation

_SEES = {"posterior": "the exact posterior", "truth": "the truth"}


@dataclass(frozen=True)
class Description:
    """The defaults are those of a user's team, of which nothing more is known."""

    navigator: str = "its own, if any"
    plans_from: str = "its robots' views"
    remembers: bool | None = None  # from one episode to the next; None if it may or may not
    # Together, these four decide its rows: JSON values, arrays by name, files, and users' code.
    settings: tuple[Any, ...] = ()
    arrays: tuple[dict[str, Any], ...] = ()
    files: tuple[str, ...] = ()
    code: tuple[Any, ...] = ()  # each a class, a function, an object or `module:attribute`
    fingerprint: Any = None  # what a user's team or policy offers to tell its versions apart
    compiles: tuple[str, ...] = ()  # the purposes of the kernels that it is known to need
    # Its choices rest on the built-in beliefs, so their scores are its own even if it states none.
    uses_filter: bool = False
    transcribed: bool = False  # it may call a model, so an episode can't be had again for free
    rehearsable: bool = False  # its calls are ours, so a stand-in can take the model's place
    overlap: int = 1  # its episodes that may wait for a server at once


class ShippedTeam:
    """The base of our own teams. A user's team needs none."""

    control: str

    def _describe(self) -> Description:
        raise NotImplementedError

    def _control_at(self, step: int) -> str:
        return self.control

    def _fit(self, simulation: Simulation) -> None:
        """Before it is reset: refuse a simulation that it can't play, or adapt to it."""


def describe(team: Any) -> Description:
    own = team._describe() if isinstance(team, ShippedTeam) else Description()
    navigator = "built-in" if team.control == "plans" else own.navigator
    return replace(
        own,
        navigator=navigator,
        plans_from=_SEES.get(access_of(team), own.plans_from),
        fingerprint=fingerprint_of(team) if own.fingerprint is None else own.fingerprint,
    )


def control_of(team: Any, step: int) -> str:
    """The control under which it would start to play at this step."""
    return team._control_at(step) if isinstance(team, ShippedTeam) else team.control


def fingerprint_of(code: Any) -> Any:
    offered = getattr(code, "fingerprint", None)
    return offered() if callable(offered) else offered


def name_of(team: Any) -> str:
    return str(getattr(team, "name", type(team).__name__))


def access_of(team: Any) -> Access:
    return getattr(team, "access", "own")
