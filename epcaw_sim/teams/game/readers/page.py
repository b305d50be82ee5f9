"""Reads a turn's text, as any agent has to."""

import json
import re
from functools import cached_property
from typing import NamedTuple

from epcaw_sim.teams.text.sentences import QUOTED, read_clauses

_NUMBER = r"\d+(?:\.\d+)?"


class Peer(NamedTuple):
    strong: bool
    free: bool
    product: str | None  # of its order


class ReadRates(NamedTuple):
    prior: list[float]
    hazard: list[float]
    record_error: float
    recall: list[float]
    tip_accuracy: float


class TurnText:
    def __init__(self, text: str) -> None:
        self._text = text
        listed = re.findall(QUOTED, self._find(r"^The zones are (.*)"))
        self._zones = {name: index for index, name in enumerate(listed)}
        self.zones: list[str] = list(map(json.loads, listed))
        self.step = int(self._find(r"^It is step (\d+)"))
        self.asks = "\nWhere is each of these items now?" in text
        self.decides = text.endswith("Decide what to do about your order, by calling a tool.")
        self.order = int(self._find(r"^Your order, number (\d+)") or -1)
        self.product: str = json.loads(
            self._find(rf"^Your order, number \d+: one ({QUOTED})") or '""'
        )
        self.deadline = int(self._find(rf"^Your order, .*?{QUOTED} at the dock by step (\d+)") or 0)
        self.ambiguous = bool(self._find(r"^Your order, .* by step \d+\. (It is as likely)"))
        self.questions_left = int(self._find(r"^Questions left for the supervisor: (\d+)") or 0)
        self.answer_delay = int(self._find(r"^Questions left.* until an answer: (\d+)") or 0)
        self.radio_delay = int(self._find(r"^Other robots \(.*: (\d+)\)") or 0)

    @cached_property
    def items(self) -> dict[str, list[tuple[int, str, int]]]:
        """Those of the order, or of the questions, each with its readings, oldest first."""
        block = self._find(r"^(?:Its items:|Where is each of these items now\?)\n((?:[- ] .*\n)*)")
        lines = re.findall(rf"^- ({QUOTED}): (.*)", block, re.MULTILINE)
        return {json.loads(name): self.readings(said) for name, said in lines}

    @cached_property
    def reserved(self) -> set[str]:
        taken = re.findall(rf"^- ({QUOTED}): .* has reserved it\.$", self._text, re.MULTILINE)
        return set(map(json.loads, taken))

    @cached_property
    def too_heavy(self) -> set[str]:
        """By the last that is said of their weights."""
        pattern = rf"^- ({QUOTED}): .*\n  .* heavy at steps? [-\d, ]+\.$"
        return set(map(json.loads, re.findall(pattern, self._text, re.MULTILINE)))

    @cached_property
    def trips(self) -> dict[int, tuple[int, int]]:
        """By zone, the steps to reach it, and to deliver from it."""
        found = re.findall(rf"({QUOTED}) (\d+) and (\d+)", self._find(r"^Steps to reach(.*)"))
        return {self._zones[zone]: (int(there), int(whole)) for zone, there, whole in found}

    @cached_property
    def peers(self) -> dict[int, Peer]:
        pattern = rf"^- robot (\d+), .* lift (any item|light items), (is free|.*?({QUOTED})?)\.$"
        return {
            int(robot): Peer(lifts == "any item", doing == "is free", json.loads(product or "null"))
            for robot, lifts, doing, product in re.findall(pattern, self._text, re.MULTILINE)
        }

    @cached_property
    def new_messages(self) -> list[tuple[int, str]]:
        found = re.findall(
            rf"^- New, from robot (\d+) at .*?: ({QUOTED})$", self._text, re.MULTILINE
        )
        return [(int(sender), json.loads(text)) for sender, text in found]

    @cached_property
    def rates(self) -> ReadRates:
        """Where they are hidden, a guess."""
        zones = len(self.zones)
        missing = float(self._find(rf"with chance ({_NUMBER}) is miss") or 0.05)
        return ReadRates(
            [*[(1 - missing) / zones] * zones, missing],
            self._by_place(self._find(r"depends on where it is: (.*)") or "0.005 everywhere"),
            float(self._find(rf"^A ledger's count is wrong with chance ({_NUMBER})") or 0.15),
            self._by_place(self._find(r"^A scan of .*? with chance (.*)") or "0.9 everywhere"),
            float(self._find(rf"^A tip is the truth with chance ({_NUMBER})") or 0.5),
        )

    def readings(self, said: str) -> list[tuple[int, str, int]]:
        return sorted(read_clauses(said, self._zones), key=lambda reading: reading[0])

    def _by_place(self, said: str) -> list[float]:
        """The last is of a missing item."""
        chances = [float(re.findall(_NUMBER, said)[0])] * (len(self.zones) + 1)
        for chance, places in re.findall(
            rf"({_NUMBER}) for ((?:(?:{QUOTED}|missing)(?:, )?)+)", said
        ):
            for place in re.findall(rf"{QUOTED}|missing", places):
                chances[self._zones.get(place, len(self.zones))] = float(chance)
        return chances

    def _find(self, pattern: str) -> str:
        found = re.search(pattern, self._text, re.MULTILINE)
        return found[1] if found else ""
