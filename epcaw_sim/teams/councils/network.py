"""A sitting held as a network: opinions pass from seat to seat, and the chair alone plans."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, read_only
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.messages import MAX_FIELDS
from epcaw_sim.core.site import block, items_of
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel, wait
from epcaw_sim.teams.councils.opinions import Code, Opinions, own_opinions, verdict
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.councils.radio import RadioCouncil
from epcaw_sim.teams.councils.selection import Rule
from epcaw_sim.teams.councils.settings import CouncilSettings, RefineSettings
from epcaw_sim.teams.councils.sitting import Minutes, RadioSitting
from epcaw_sim.teams.councils.wiring import CHAIR, Link, Network


class Finding(NamedTuple):
    """A network's verdict on where an order's items are."""

    step: int
    items: Array
    beliefs: Array  # (items, places)


class NetworkCouncil(RadioCouncil):
    def __init__(
        self,
        settings: CouncilSettings,
        refine: RefineSettings,
        rule: Rule,
        context: PlanningContext,
    ) -> None:
        super().__init__(settings, refine, rule, context)
        assert settings.network is not None
        self.network = settings.network.seating(settings.size)
        self.findings: list[Finding] = []  # oldest first

    def convene(self, chair: int) -> RadioSitting:
        return _NetworkSitting(self, self._context, self._settings, chair)


class _NetworkSitting(RadioSitting):
    """A proposal or a witness would be a way round the links, so there are none."""

    def __init__(
        self,
        council: NetworkCouncil,
        context: PlanningContext,
        settings: CouncilSettings,
        chair: int,
    ) -> None:
        super().__init__(context, settings, council.code, chair, Minutes(), witness=False)
        self._council = council

    def generate(self) -> Stage[bool]:
        channel = self._channel
        finding = yield from _Relay(channel, self._council.network).hold(self._delegates)
        if finding is not None:
            self._council.findings.append(finding)
            beliefs = self._context.known.beliefs.copy()
            stock = block(self._context.site, beliefs, STOCK)
            stock[channel.chair, finding.items] = finding.beliefs
            self._believed = replace(self._context.known, beliefs=read_only(beliefs))
        channel.members = channel.members[:1]
        return (yield from super().generate())


class _Message(NamedTuple):
    to: int  # a seat
    code: Code
    step: int  # when it was sent
    fields: list[int]


class _Relay:
    """The seats are the channel's members in their order: the chair, and then the nearest first."""

    def __init__(self, channel: Channel, network: Network) -> None:
        self._channel, self._context, self._network = channel, channel.context, network
        views = channel.context.views
        holder, records = views.robots[channel.chair], views.records()["value"]
        wanted = items_of(self._context.site, holder.product) if holder.load == NONE else ()
        self._items = np.array([item for item in wanted if records[item] != NONE], np.int64)
        self._records = records[self._items]
        self._robots: list[int] = channel.members.tolist()  # by seat
        self._received: list[_Message] = []

    def hold(self, delegates: bool) -> Stage[Finding | None]:
        """None if the chair has its item already, or none is in stock."""
        if not len(self._items):
            return None
        channel, network = self._channel, self._network
        if network.links:
            yield from channel.announce(Topic.CALL, np.array([[delegates]]), [1])
        present = {self._robots.index(robot) for robot in channel.members.tolist()}
        for turn in network.rounds:
            seats = [seat for seat in turn if seat in present]
            yield from self._review([seat for seat in seats if seat in network.review])
            yield from self._speak(seats)
        return Finding(self._context.views.step, self._items, self._verdict(CHAIR))

    def _review(self, seats: list[int]) -> Stage[None]:
        """A seat that knows of no sighting asks about the free item that it is least sure of."""
        context, asked = self._context, False
        for seat in seats:
            records = context.views.records()[self._items]
            free = (records["value"] != NONE) & (records["reserved_by"] == NONE)
            if free.any() and not self._opinions(seat).holds[free].any():
                item = self._items[free][self._verdict(seat)[free].max(axis=1).argmin()]
                asked |= context.views.supervisor.ask(self._robots[seat], int(item))
        if asked:
            yield from wait(context, context.views.supervisor.delay)

    def _speak(self, seats: list[int]) -> Stage[None]:
        sent, numbers = [], []
        for seat in seats:
            for link in self._network.links_from(seat):
                for message in self._write(link):
                    row = np.array([message.fields])
                    bits = [message.code.width] * len(message.fields)
                    sender, to = self._robots[seat], self._robots[link.to]
                    numbers.append(self._channel.send(sender, Topic.SCORES, row, bits, to))
                    sent.append(message)
        if sent:
            heard, rows = yield from self._channel.receive(np.concatenate(numbers))
            self._received += [
                message._replace(fields=row[: len(message.fields)].tolist())
                for message, reached, row in zip(sent, heard, rows, strict=True)
                if reached[self._robots[message.to]]
            ]

    def _write(self, link: Link) -> list[_Message]:
        """None goes to a seat that the scenario has too few robots to fill."""
        if link.to >= len(self._robots):
            return []
        views, opinions = self._context.views, self._opinions(link.sender)
        code = Code.of(
            link.bits, self._records, opinions.step.shape[1], self._context.briefing.steps
        )
        fields, most = code.write(opinions, self._records, views.step), MAX_FIELDS - 1
        starts = range(0, len(fields), most)
        return [_Message(link.to, code, views.step, fields[at : at + most]) for at in starts]

    def _opinions(self, seat: int) -> Opinions:
        opinions = own_opinions(self._context, self._robots[seat], self._items)
        for message in self._received:
            if message.to == seat:
                message.code.read(message.fields, message.step, opinions)
        return opinions

    def _verdict(self, seat: int) -> Array:
        return verdict(self._context, self._robots[seat], self._items, self._opinions(seat))
