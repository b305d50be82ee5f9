"""The chapters of `epcaw study limits` that come from enumeration, and so have no intervals."""

import math
from collections.abc import Callable, Mapping
from functools import cache

from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.limits.exact.case import Case
from epcaw_sim.studies.limits.exact.enumeration import SURE, Hearing, Identity, hear
from epcaw_sim.studies.limits.exact.search import best_networks
from epcaw_sim.teams.councils.wiring import CHAIR, SHAPES, Network, wired

_CASE, _SEARCHED = Case(), Case(seats=5)
_BITS = (1, 2, 3, 4)
_SCORES = {"Brier": Hearing.brier, "Log loss (bits)": Hearing.log_loss}
_LOST = "Excess over the centre"
_SIDES = ["Excess Brier", "Squared distance", "Excess log loss", "Mutual information"]

Scores = Mapping[str, Identity]  # by the score's name


def exact_chapters() -> list[Chapter]:
    return [_shapes(), _depths(), _review(), _budget()]


def _shapes() -> Chapter:
    case, alone = _CASE, _scored(_CASE, Network(_CASE.seats, ()))
    networks = {s: {b: wired(SHAPES[s], case.seats, b) for b in (0, *_BITS)} for s in SHAPES}
    found = {s: {b: _scored(case, n) for b, n in each.items()} for s, each in networks.items()}
    rows = [["chair alone", "0", "0", *_sides(alone)]]
    rows += [
        [shape, str(networks[shape][bits].depth), str(bits), *_sides(found[shape][bits])]
        for shape in SHAPES
        for bits in _BITS
    ]
    every = [i for each in found.values() for scores in each.values() for i in scores.values()]
    brier, log = alone.values()
    note = (
        f"The centre's Brier score is {brier.centre:.4f}, and its log loss {log.centre:.4f} bits. "
        "Each excess is a difference of expected losses against the truth, and the column after "
        "it is worked out apart, from the posteriors or from entropies. The two differ by at most "
        f"{max(abs(i.excess - i.divergence) for i in every):.0e}."
    )
    text = (
        f"One item is in one of {case.zones} zones or missing, and its record is "
        f"{case.record_age} steps old. {case.seats} robots each scan a zone {case.scans} times, "
        f"finding a tag with chance {case.recall}, while the item drifts. All "
        f"{len(case.outcomes.chance):,} outcomes are enumerated. Each seat decodes what it hears "
        "under the true model, and merges its most alike states of knowledge until they fit a link."
    )
    title = "Exact loss by shape and bits"
    table = TextTable(title, ["Shape", "Depth", "Bits a link", *_SIDES], rows, note)
    caption = "All of a star's links end at the chair, two of a tree's, and one of a chain's."
    return Chapter(title, text, [table, _chart("exact-bits", caption, "Bits a link", found)])


def _depths() -> Chapter:
    def chains(depth: int) -> Callable[[int], int]:
        return lambda seat: CHAIR if (seat - 1) % depth == 0 else seat - 1

    members, widths = _CASE.seats - 1, _BITS[:3]
    depths = [depth for depth in range(1, _CASE.seats) if members % depth == 0]
    found = {
        f"{bits} bit{'s' * (bits > 1)} a link": {
            depth: _scored(_CASE, wired(chains(depth), _CASE.seats, bits)) for depth in depths
        }
        for bits in widths
    }
    header = ["Depth", *(f"{s}, {name}" for s in ("Brier", "Log loss") for name in found)]
    rows = [
        [str(depth), *(f"{each[depth][s].excess:z.4f}" for s in _SCORES for each in found.values())]
        for depth in depths
    ]
    title = "Exact loss by depth"
    text = (
        f"The same {members} members, in chains of one length that end at the chair. The evidence "
        "and the bits sent in all are the same at every depth."
    )
    chart = _chart("exact-depth", "Depth 1 is the star.", "Depth", found)
    return Chapter(title, text, [TextTable(title, header, rows, f"{_LOST}."), chart])


def _review() -> Chapter:
    last, rows = _CASE.seats - 1, []
    reviewers = {"none": [], "the chair": [CHAIR], "seat 1": [1], f"seat {last}": [last]}
    for shape in SHAPES:
        plain = _scored(_CASE, wired(SHAPES[shape], _CASE.seats, 1))
        for who, seats in reviewers.items():
            hearing = hear(_CASE.outcomes, wired(SHAPES[shape], _CASE.seats, 1, seats))
            rows.append([shape, who, f"{hearing.questions:.2f}"])
            for name, score in _SCORES.items():
                found = score(hearing)
                bought = (plain[name].chair - found.chair) / plain[name].excess
                rows[-1] += [f"{found.chair:.4f}", f"{found.centre:.4f}", f"{100 * bought:z.0f}"]
    header = ["Shape", "Review at", "Questions"]
    for name in ("Brier", "log loss"):
        header += [f"Chair's {name}", f"Centre's {name}", f"Of the {name}, bought back (%)"]
    title = "What review buys back, exactly"
    text = (
        "Links carry 1 bit. A reviewing seat asks the supervisor where the item is, unless it "
        f"already gives one place a probability of {SURE}. An answer is new evidence, which the "
        "centre gets too. Questions are the expected number in a sitting."
    )
    note = (
        "Bought back is the fall in the chair's loss, as a share of its excess without review. "
        "Over 100, the chair beats a centre that has no answers, but never the one that has them."
    )
    return Chapter(title, text, [TextTable(title, header, rows, note, text_columns=2)])


def _budget() -> Chapter:
    case, members = _SEARCHED, _SEARCHED.seats - 1
    budget = members * case.scans  # enough to send every scan to the chair
    best = {name: best_networks(case.outcomes, budget, score) for name, score in _SCORES.items()}
    found: dict[str, dict[int, Scores]] = {
        "best found": {
            bits: {name: _scored(case, best[name][bits])[name] for name in _SCORES}
            for bits in range(budget + 1)
        }
    }
    for shape, reports_to in SHAPES.items():
        found[f"{shape}, links alike"] = {
            bits * members: _scored(case, wired(reports_to, case.seats, bits))
            for bits in range(case.scans + 1)
        }
    rows = [
        [
            str(bits),
            *(_wiring(best[name][bits]) for name in _SCORES),
            *(f"{identity.excess:z.4f}" for identity in scores.values()),
        ]
        for bits, scores in found["best found"].items()
    ]
    title = "The best use of a bit budget"
    header = ["Bits in all", "Best for Brier", "Best for log loss", *_SIDES[::2]]
    text = (
        f"The same case with {case.seats} robots. A beam search over acyclic graphs chooses the "
        "links and their widths; a bit that is relayed is paid for on each link. The rule by which "
        "a seat codes its message is fixed, so a better code might lose less."
    )
    note = "4→0×2 is a link of 2 bits from seat 4 to the chair. Higher seats scanned last."
    chart = _chart("exact-budget", "Every link's bits count.", "Bits in all", found)
    return Chapter(title, text, [TextTable(title, header, rows, note, text_columns=3), chart])


@cache
def _scored(case: Case, network: Network) -> Scores:
    hearing = hear(case.outcomes, network)
    return {name: score(hearing) for name, score in _SCORES.items()}


def _sides(scores: Scores) -> list[str]:
    return [
        f"{side:z.4f}" for found in scores.values() for side in (found.excess, found.divergence)
    ]


def _wiring(network: Network) -> str:
    links = (f"{sender}→{to}" + f"×{bits}" * (bits > 1) for sender, to, bits in network.links)
    return ", ".join(links) or "no links"


def _chart(
    name: str, caption: str, x_label: str, lines: Mapping[str, Mapping[int, Scores]]
) -> Chart:
    def series(line: str, score: str) -> Series:
        excess = {x: scores[score].excess for x, scores in lines[line].items()}
        return Series(line, [Point(x, Estimate(y, math.nan, math.nan)) for x, y in excess.items()])

    panels = [
        Panel(score, [series(line, score) for line in lines], excess)
        for score, excess in zip(_SCORES, _SIDES[::2], strict=True)
    ]
    return Chart(name, f"{_LOST}, by {x_label.lower()}", caption, "curves", x_label, _LOST, panels)
