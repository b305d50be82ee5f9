"""The report of `epcaw study paper`: our figures beside the reported ones."""

import math

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.beliefs import split_chapters
from epcaw_sim.experiments.chapters import diagnostic_chapters, learning_chapter
from epcaw_sim.experiments.comparison import gain_text, learning_table, means_table, resampling
from epcaw_sim.experiments.metric import written
from epcaw_sim.experiments.plans import loss_chapters
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.paper.consistency import map_chapter
from epcaw_sim.studies.paper.design import TASKS
from epcaw_sim.studies.paper.ladder import ladder_chapter
from epcaw_sim.studies.paper.stages import audit_chapter, radio_chapter

_CAVEAT = (
    "Our tasks are not the paper's. EPC-AW (arXiv 2605.23414) was tested with language models on "
    "question-answering benchmarks, and here scripted robots work warehouse tasks of our own, so "
    "its figures are to compare with, not to reproduce. Only its gain of 9.75 points is in its "
    "abstract, and two second-hand summaries disagree on the rest. One gives the figures marked "
    "Reported here. The other gives 36.52% with no repair, 39.41% with retries, 41.63% with "
    "rollback and 46.27% with EPC-AW. The deadline of logistics was tuned to put solo near the "
    "first one's 65%, so that agreement shows nothing."
)
_REPORTED_SUCCESS = {"solo": 0.65, "consistency": 0.70, "epcaw": 0.7475}
_REPORTED_REDUCTIONS = dict(zip(m.EPISTEMIC, (0.40, 0.35, 0.30), strict=True))
_CALIBRATED = ("solo", "consistency", "epcaw", "gossip")


def report(results: Results) -> Report:
    tasks, learning, ablations, drift = (
        results.where(part=part) for part in ("tasks", "learning", "ablations", "drift")
    )
    claims, calibration = _claims(tasks, learning), _calibration(tasks)
    success, gains, reductions = _success(tasks), _gains(tasks), _reductions(tasks)
    ablated, drifted = _ablations(ablations), _drift(drift)
    charts = [figures.success(tasks), figures.gains(tasks)]
    split = split_chapters(tasks)
    headline = _headline(results)
    chapters = [
        *headline,
        Chapter("The claims", "The baseline is solo, and EPC-AW is epcaw.", [claims]),
        Chapter(
            "The three tasks",
            "Success is the share of an episode's orders that were delivered on time.",
            [success, gains, *charts, means_table(tasks), reductions, calibration],
        ),
        *split,
        learning_chapter(learning),
        Chapter(
            "Ablations",
            "Each changes one part of epcaw, on logistics. consistency has no refinement at all.",
            [ablated, figures.gains(ablations, "ablations")],
        ),
        Chapter(
            "Drift",
            "stock.drift multiplies the rate at which items move unlogged; logistics has 1. "
            "gossip shares evidence and holds no council.",
            [drifted, figures.sweep(drift, "stock.drift", "drift")],
        ),
        *diagnostic_chapters(tasks),
    ]
    tables = [
        *tables_of(headline),
        claims,
        success,
        gains,
        *tables_of(split),
        reductions,
        calibration,
    ]
    tables += [*tables_of(loss_chapters(tasks)), learning_table(learning)]
    printed: list[TextTable | str] = [_CAVEAT, *tables, ablated, drifted, means_table(tasks)]
    return Report("What EPC-AW is worth in a warehouse", _CAVEAT, chapters, printed)


def _headline(results: Results) -> list[Chapter]:
    """A folder from 0.1.0 has none of these parts."""
    if not (ladder := results.where(part="ladder")):
        return []
    radio = radio_chapter(results.where(part="radio"))
    return [ladder_chapter(ladder), map_chapter(results), radio, audit_chapter(results)]


def _claims(tasks: Results, learning: Results) -> TextTable:
    samples = {team: group.samples for team, group in tasks.by("team").items()}
    solo, rows = samples["solo"], []
    for team, reported in _REPORTED_SUCCESS.items():
        rows.append(_claim(f"Success of {team} (%)", reported, m.SUCCESS.of(*samples[team])))
    for team in ("consistency", "epcaw"):
        reported = _REPORTED_SUCCESS[team] - _REPORTED_SUCCESS["solo"]
        rows.append(
            _claim(f"Gain of {team} (points)", reported, m.SUCCESS.gain(samples[team], solo))
        )
    for kind, reported in _REPORTED_REDUCTIONS.items():
        found = kind.reduction(samples["epcaw"], solo)
        rows.append(_claim(f"Fewer failures on {kind.label} (%)", reported, found))
    wiped, kept = learning.samples
    claim, *_, lies = _claim("Gain from experience (points)", 0, m.SUCCESS.gain([kept], [wiped]))
    rows.append([claim, "more than 0", m.SUCCESS.gain_text([kept], [wiped]), lies])
    note = (
        "Means over the three tasks, except that experience is kept against wiped memory on "
        "logistics. The last column says where our 95% interval lies against the reported figure."
    )
    return TextTable("The claims", ["Figure", "Reported", "Here", "Our interval"], rows, note)


def _claim(name: str, reported: float, found: Estimate) -> list[str]:
    lies = "above" if found.low > reported else "below" if found.high < reported else "includes it"
    verdict = "n/a" if math.isnan(found.low) else lies
    return [name, f"{100 * reported:g}", written(found, 100, 1), verdict]


def _success(tasks: Results) -> TextTable:
    rows = []
    for team, group in tasks.by("team").items():
        found = [*(m.SUCCESS.of(sample) for sample in group.samples), m.SUCCESS.of(*group.samples)]
        reported = f"{100 * _REPORTED_SUCCESS[team]:g}" if team in _REPORTED_SUCCESS else ""
        seeds = str(min(sample.episodes for sample in group.samples))
        rows.append([group[0].name, seeds, *map(m.SUCCESS.text, found), reported])
    header = ["Team", "Seeds", *TASKS, "Mean", "Reported"]
    return TextTable("Success (%)", header, rows, resampling(tasks))


def _gains(tasks: Results) -> TextTable:
    solo, rows = tasks.where(team="solo"), []
    for team, group in tasks.by("team").items():
        if team != "solo":
            each = [gain_text(m.SUCCESS, *pair) for pair in zip(group, solo, strict=True)]
            mean = m.SUCCESS.gain_text(group.samples, solo.samples)
            rows.append([group[0].name, *each, mean])
    note = "Each team is paired with solo on the seeds that both played."
    return TextTable("Gain over solo (points)", ["Team", *TASKS, "Mean"], rows, note)


def _reductions(tasks: Results) -> TextTable:
    epcaw, solo, rows = tasks.where(team="epcaw").samples, tasks.where(team="solo").samples, []
    scopes = {task: slice(at, at + 1) for at, task in enumerate(TASKS)} | {"all three": slice(None)}
    for kind, reported in _REPORTED_REDUCTIONS.items():
        for scope, chosen in scopes.items():
            rates = [kind.value_text(*team[chosen]) for team in (solo, epcaw)]
            fewer = kind.reduction_text(epcaw[chosen], solo[chosen])
            rows.append(
                [kind.label, scope, *rates, fewer, f"{100 * reported:g}" * (scope not in TASKS)]
            )
    header = ["Failed on", "Task", "solo", "epcaw", "Fewer (%)", "Reported"]
    return TextTable("Failed plans per order", header, rows, resampling(tasks), text_columns=2)


def _calibration(tasks: Results) -> TextTable:
    rows = [
        [
            *(r.cell.setting, r.name, m.OVERCONFIDENCE.text(m.OVERCONFIDENCE.of(r.sample))),
            *(k.value_text(r.sample) for k in (m.PLAN_BRIER, m.BASE_RATE_BRIER)),
            m.PLAN_SKILL.text(m.PLAN_SKILL.of(r.sample)),
            m.BRIER.value_text(r.sample),
            gain_text(m.BRIER, r, tasks.baseline(r)),
        ]
        for r in tasks
        if r.cell.team in _CALIBRATED
    ]
    shown = (m.OVERCONFIDENCE, m.PLAN_BRIER, m.BASE_RATE_BRIER, m.PLAN_SKILL, m.BRIER)
    header = ["Task", "Team", *(metric.label for metric in shown), "Minus solo's"]
    note = (
        f"{m.SKILL_NOTE} A lower belief Brier may come of more evidence, or of better calibration."
    )
    return TextTable("Calibration", header, rows, note, text_columns=2)


def _ablations(ablations: Results) -> TextTable:
    epcaw, solo = ablations[0], ablations.where(team="solo")[0]
    reported = {
        team: f"{100 * (success - _REPORTED_SUCCESS['epcaw']):+g}"
        for team, success in _REPORTED_SUCCESS.items()
        if team != "epcaw"
    }
    rows = [
        [
            *(r.name, m.SUCCESS.value_text(r.sample)),
            *(gain_text(m.SUCCESS, r, solo), gain_text(m.SUCCESS, r, epcaw)),
            reported.get(r.cell.team, ""),
            gain_text(m.PLAN_BRIER, r, epcaw),
            *(k.value_text(r.sample) for k in (m.FAILURES, m.OVERCONFIDENCE, *m.RADIO)),
        ]
        for r in ablations
    ]
    header = ["Team", m.SUCCESS.label, "Against solo", "Against epcaw", "Reported"]
    header.append("Change in plan Brier")
    header += [metric.label for metric in (m.FAILURES, m.OVERCONFIDENCE, *m.RADIO)]
    note = (
        f"On logistics, with {epcaw.sample.episodes} paired seeds; differences are in points. "
        f"The reported differences are against EPC-AW. {m.RADIO_NOTE} {resampling(ablations)}"
    )
    return TextTable("Ablations", header, rows, note)


def _drift(drift: Results) -> TextTable:
    rows = [
        [
            str(solo.cell.varied["stock.drift"]),
            *(k.value_text(solo.sample) for k in (m.WRONG_RECORDS, m.SUCCESS)),
            *(
                gain_text(m.SUCCESS, *pair)
                for pair in ((epcaw, solo), (gossip, solo), (epcaw, gossip))
            ),
        ]
        for solo, epcaw, gossip in drift.by("setting").values()
    ]
    header = ["stock.drift", m.WRONG_RECORDS.label, "solo's success (%)"]
    header += ["epcaw − solo", "gossip − solo", "epcaw − gossip"]
    note = (
        f"On logistics, with {drift[0].sample.episodes} paired seeds; differences are in points. "
        f"Wrong records are those that solo met. {resampling(drift)}"
    )
    return TextTable("Drift", header, rows, note)
