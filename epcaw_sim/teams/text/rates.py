"""A warehouse's true rates, as a reader is told them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from epcaw_sim.core.facts import GENUINE, STOCK, Kind
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.kinds import describe_kinds, stock_hazard
from epcaw_sim.scenario.models import true_model
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.llm.quoting import labels, quoted

Disclosure = Literal["stated", "hidden"]

HIDDEN = (
    "Items are moved without being logged, faster in some zones than in others, and some go "
    "missing. A ledger's count can be wrong, and a scan can miss an item. You aren't told how "
    "often."
)
_SUBJECTS = {
    Kind.GATE: "A gate",
    Kind.CHARGER: "A charger",
    Kind.WEIGHT: "An item",
    Kind.GENUINE: "An item",
}


@dataclass(frozen=True)
class KindRates:
    prior: tuple[float, ...]  # by value
    hazard: tuple[float, ...]  # by value, the chance in a step that it is drawn afresh
    record_error: float


class Rates:
    """Each is rounded as it is printed, so that the text alone gives the exact answer."""

    def __init__(self, scenario: Scenario) -> None:
        model, settings = true_model(scenario), scenario.settings
        self._scenario, self._specs = scenario, describe_kinds(scenario)
        self._zones = [quoted(name) for name in labels(scenario.floor.zone_names)]
        self.kinds: dict[int, KindRates] = {}
        for kind, spec in self._specs.items():
            last, values = rounded(spec.prior[-1]), len(spec.values)
            self.kinds[kind] = KindRates(
                (*[(1 - last) / (values - 1)] * (values - 1), last),
                tuple(map(rounded, model.hazard[kind, :values])),
                rounded(spec.record_error),
            )
        self.recall = tuple(map(rounded, model.recall[: len(self._zones)]))
        self.tip_accuracy = rounded(settings.tips.accuracy)
        self.remaining = rounded(settings.scanners.remaining)

    def of_stock(self) -> str:
        stock = self.kinds[STOCK]
        lines = [
            f"An item is in any zone alike, or with chance {number(stock.prior[-1])} is missing, "
            "when it is first counted and whenever it is moved. In each step it is moved with a "
            f"chance that depends on where it is: {self._by_place(stock.hazard)}.",
            f"A ledger's count is wrong with chance {number(stock.record_error)}, and then names "
            "any other place alike.",
            f"A scan of a zone finds an item that is there with chance "
            f"{self._by_place(self.recall)}. What a robot sees for itself is certain.",
        ]
        if self._scenario.settings.tips.every:
            lines.append(
                f"A tip is the truth with chance {number(self.tip_accuracy)}, and otherwise names "
                "any place by lot, which may be the right one."
            )
        return "\n".join(lines)

    def of_kind(self, kind: int) -> str:
        """Of a kind with two values."""
        rates, spec = self.kinds[kind], self._specs[Kind(kind)]
        first, second = spec.phrases or spec.values
        line = f"{_SUBJECTS[Kind(kind)]} is {second} with chance {number(rates.prior[1])}"
        line += f", and otherwise {first}."
        if rates.hazard[0]:
            line += f" In each step that is drawn afresh with chance {number(rates.hazard[0])}."
        if kind != GENUINE:
            line += f" A count of it is wrong with chance {number(rates.record_error)}."
        return line

    def of_faults(self) -> list[str]:
        """What else a robot in an episode should allow for."""
        scenario, lines = self._scenario, []
        settings = scenario.settings
        if settings.scanners.broken:
            lines.append(
                f"A share {number(settings.scanners.broken)} of the robots, chosen by lot, have a "
                f"broken scanner, which keeps {number(self.remaining)} of its chance to find."
            )
        if settings.stock.tampering:
            each = number(settings.stock.tampering / scenario.trip)
            lines.append(f"In each step an item's count is forged with chance {each}.")
        if settings.shift.at is not None:
            later = self._by_place(tuple(map(rounded, stock_hazard(scenario, shifted=True))))
            lines.append(
                f"After a share {number(settings.shift.at)} of the steps, the chances of a move "
                f"become: {later}."
            )
        if settings.weight.heavy:
            lines.append(self.of_kind(Kind.WEIGHT))
        if settings.lookalikes.share:
            lines.append(self.of_kind(GENUINE))
        return lines

    def of_episode(self) -> str:
        return "\n".join([self.of_stock(), *self.of_faults()])

    def _by_place(self, chances: tuple[float, ...]) -> str:
        places = [*self._zones, "missing"]
        alike: dict[float, list[str]] = {}
        for place, chance in zip(places, chances, strict=False):
            alike.setdefault(chance, []).append(place)
        if len(alike) == 1:
            return f"{number(chances[0])} everywhere"
        return "; ".join(f"{number(chance)} for {', '.join(at)}" for chance, at in alike.items())


def checked_disclosure(rates: object) -> Disclosure:
    for known in get_args(Disclosure):
        if rates == known:
            return known
    raise InputError(f"Rates are 'stated' or 'hidden', not {rates!r}.")


def rounded(chance: float) -> float:
    return float(f"{chance:.4g}")


def number(chance: float) -> str:
    return np.format_float_positional(rounded(chance), trim="-")
