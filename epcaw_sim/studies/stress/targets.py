"""The figures that `epcaw study stress` is judged by, each beside its target."""

import math

from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.comparison import share_of_gain
from epcaw_sim.experiments.metric import FEWEST_UNITS, Metric
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.statistics import Estimate, Sample, ratio
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.stress.design import AXES, PLUS

ERRORS = m.mean("collective_errors", digits=2)


def point(results: Results, axis: str, value: float) -> dict[str, Sample]:
    """Each team's sample at one point of an axis."""
    return {r.cell.team: r.sample for r in results.where(part=axis) if value_of(r) == value}


def values_on(results: Results, axis: str) -> list[float]:
    """Those that were played; none for an axis that came after these results."""
    return list(dict.fromkeys(map(value_of, results.where(part=axis))))


def value_of(result: Result) -> float:
    (value,) = result.cell.varied.values()
    return value


def targets(results: Results) -> TextTable:
    rows = [
        row
        for task, group in results.where(part="tasks").by("scenario").items()
        for row in _on_a_task(task, group, results.where(part="bits", scenario=task))
    ]
    note = (
        "Brackets hold 95% intervals over the seeds that the teams compared both played. A target "
        "is met if the whole interval meets it, and likely or unlikely if the interval spans it, "
        "which is inconclusive."
    )
    header = [f"Of {PLUS}", "Where", "Target", "Measured", "Seeds", "Verdict"]
    return TextTable("Targets", header, [*rows, *_under_stress(results)], note, text_columns=2)


def _on_a_task(task: str, group: Results, curve: Results) -> list[list[str]]:
    teams = {result.cell.team: result.sample for result in group}
    plus, solo, seeds = teams[PLUS], teams["solo"], teams[PLUS].episodes
    closed, shared = share_of_gain(plus, solo, teams["central"], solo), teams["central"].episodes
    rows = [_row("Distance closed from solo to central (%)", task, "≥", 0.9, closed, shared)]
    for rival in ("gossip", "epcaw"):
        lead, shared = m.SUCCESS.gain([plus], [teams[rival]]), teams[rival].episodes
        sent, received, handovers = (k.combined(ratio, plus, teams[rival]) for k in m.RADIO)
        rows.append(_row(f"Lead over {rival} (points)", task, "≥", 0, lead, shared))
        rows.append(_row(f"Share of {rival}'s bits (%)", task, "≤", 0.5, sent, shared))
        for name, share in (("bits received", received), ("handovers", handovers)):
            rows.append(
                [f"Share of {rival}'s {name} (%)", task, "", m.SUCCESS.text(share), str(shared), ""]
            )
    best = max(curve.samples, key=lambda sample: m.SUCCESS.of(sample).value)
    lead, brier = m.SUCCESS.gain([plus], [best]), m.BRIER.gain([plus], [solo])
    return [
        *rows,
        _row("Lead over gossip at its best budget (points)", task, "≥", 0, lead, best.episodes),
        _row("Belief ECE, pooled", task, "≤", 0.03, m.ECE.of(plus), seeds, m.ECE),
        _row("Belief Brier minus solo's", task, "≤", 0, brier, seeds, m.BRIER),
    ]


def _under_stress(results: Results) -> list[list[str]]:
    gains = []
    for axis in AXES:
        for value in values_on(results, axis.name):
            teams = point(results, axis.name, value)
            seeds = min(teams[team].episodes for team in (PLUS, "solo"))
            gain = m.SUCCESS.gain([teams[PLUS]], [teams["solo"]])
            text = m.SUCCESS.difference_text(gain, teams[PLUS], teams["solo"])
            gains.append((gain, text, f"{axis.key} = {value}", seeds))
    _, least, where, seeds = min(gains, key=lambda each: each[0].value)
    worse = sum(gain.high < 0 for gain, *_ in gains)
    better = sum(gain.low > 0 for gain, *_ in gains)
    biased = point(results, "bias", 1)
    fewer = ERRORS.reduction([biased[PLUS]], [biased["epcaw"]])
    lead = m.SUCCESS.gain([biased[PLUS]], [biased["epcaw"]])
    at_bias = ("bias.strength = 1", "≥")
    below = ["Points significantly below solo", f"all {len(gains)} points", "0", str(worse), ""]
    return [
        [*below, "missed" if worse else "met"],
        ["… and significantly above", below[1], "", str(better), "", ""],
        ["… its least gain (points)", where, "", least, str(seeds), ""],
        *_kept(results, "liars", "radio.liars = 0.25", 0.5),
        *_kept(results, "lying", "all lie, radio.lying = 0.25", 0.7),
        _row("Fewer collective errors than epcaw (%)", *at_bias, 0.5, fewer, biased[PLUS].episodes),
        _row("… with a lead over epcaw (points)", *at_bias, 0, lead, biased[PLUS].episodes),
    ]


def _kept(results: Results, axis: str, where: str, target: float) -> list[list[str]]:
    honest, lying = point(results, "liars", 0), point(results, axis, 0.25)
    if not lying:
        return []
    kept = share_of_gain(lying[PLUS], lying["solo"], honest[PLUS], honest["solo"])
    return [_row("Gain over solo kept (%)", where, "≥", target, kept, lying[PLUS].episodes)]


def verdict(found: Estimate, sign: str, target: float) -> str:
    if any(map(math.isnan, found)):
        return "n/a"
    value, *ends = (number >= target if sign == "≥" else number <= target for number in found)
    if all(ends) or not any(ends):
        return "met" if value else "missed"
    return "likely" if value else "unlikely"


def _row(
    name: str,
    where: str,
    sign: str,
    target: float,
    found: Estimate,
    seeds: int,
    style: Metric = m.SUCCESS,
) -> list[str]:
    wanted = f"{sign} {style.scale * target:g}"
    judged = verdict(found, sign, target) if seeds >= FEWEST_UNITS else "too few seeds"
    return [name, where, wanted, style.text(found), str(seeds), judged]
