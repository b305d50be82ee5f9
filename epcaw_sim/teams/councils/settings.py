"""The parts that a planning team combines. Team files set these keys."""

from typing import Annotated, Literal, NoReturn, Self

from pydantic import Field, ValidationError, model_validator

from epcaw_sim.core.messages import MAX_FIELDS
from epcaw_sim.files.section import Section, Share
from epcaw_sim.teams.councils.wiring import SHAPES, Link, Network, wired

MAX_CANDIDATES = MAX_FIELDS - 4  # the scores of one member go in one message


MAX_MEMBERS = 64
_USUAL_SEATS = 8

Bits = Annotated[int, Field(ge=1, le=10_000)]


class LinkSettings(Section):
    sender: int = Field(description="The seat that speaks.")
    to: int = Field(description="The seat that listens.")
    bits: Bits | None = Field(None, description="In place of the network's `bits`.")


class NetworkSettings(Section):
    """Seat 0 is the chair's, and the other members sit in order of nearness to it."""

    shape: Literal["star", "tree", "chain", "links"] | None = Field(
        None, description="Unset: `links` if there are any, and otherwise `star`."
    )
    bits: Bits = Field(20, description="The most that a link carries in one sitting.")
    links: list[LinkSettings] = Field([], description="An acyclic graph that leads to the chair.")
    review: list[int] = Field([], description="Seats that may ask the supervisor.")

    @property
    def seats_needed(self) -> int:
        named = [seat for link in self.links for seat in (link.sender, link.to)]
        return 1 + max(*self.review, *(named or [_USUAL_SEATS - 1]), 0)

    def seating(self, seats: int) -> Network:
        if self.shape == "links" or (self.links and self.shape is None):
            links = (Link(link.sender, link.to, link.bits or self.bits) for link in self.links)
            return Network(seats, tuple(links), frozenset(self.review))
        return wired(SHAPES[self.shape or "star"], seats, self.bits, self.review)


class CouncilSettings(Section):
    size: int = Field(
        1, ge=1, le=MAX_MEMBERS, description="Members: the order's holder and its nearest."
    )
    candidates: int = Field(9, ge=1, le=MAX_CANDIDATES, description="Plans that are scored.")
    selection: str = Field(
        "own", description="`own`, `mean`, `variance`, `ips`, `pooling`, or `module:function`."
    )
    floor: Share = Field(0.6, description="A plausible plan is worth this share of the best.")
    mean_weight: float = Field(
        0.2, ge=0, le=100, description="`variance` picks the highest of this × mean − deviation."
    )
    specialists: bool = Field(
        False, description="Seat by seat, members judge only stock, only resources or only time."
    )
    network: NetworkSettings | None = Field(
        None, description="Members pass opinions along links, and the chair alone plans."
    )

    @model_validator(mode="after")
    def _specialists_can_sit(self) -> Self:
        if self.specialists and (self.size < 3 or self.network):
            _refuse(("specialists",), True, "they need a council of 3 or more, and no network")
        return self

    @model_validator(mode="after")
    def _network_can_sit(self) -> Self:
        if (given := self.network) is None:
            return self
        if given.links and given.shape in SHAPES:
            _refuse(
                ("network", "shape"),
                given.shape,
                'with links, it should be "links". Or set links = []',
            )
        if "size" not in self.model_fields_set:  # such as in a file that inherits it
            self.__dict__["size"] = min(MAX_MEMBERS, given.seats_needed)
        if fault := given.seating(self.size).fault():
            if not given.links:
                _refuse(("network", "review"), given.review, fault)
            _refuse(
                ("network", "links"),
                " ".join(f"{link.sender}>{link.to}" for link in given.links),
                fault,
            )
        return self


def _refuse(key: tuple[str, ...], given: object, reason: str) -> NoReturn:
    """A plain ValueError would be blamed on the whole council, and the message would quote it."""
    raise ValidationError.from_exception_data(
        "council", [{"type": "value_error", "loc": key, "input": given, "ctx": {"error": reason}}]
    )


class RefineSettings(Section):
    witness: bool = Field(False, description="Members send their evidence on disputed facts.")
    confidence: bool = Field(False, description="Past outcomes correct each stated probability.")
    drift: bool = Field(False, description="Robots learn drift and record error, and assume them.")
    rules: bool = Field(
        False, description="Learned rules send idle robots and questions to distrusted records."
    )
    aim: Literal["rules", "random"] = Field(
        "rules", description="As a control, `random` makes as many checks but places them blindly."
    )
    constraints: bool = Field(
        False, description="A planner that is overruled drops that record from its plans."
    )
