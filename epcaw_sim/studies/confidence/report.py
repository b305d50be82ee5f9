"""The report of `epcaw study confidence`."""

from collections.abc import Sequence

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.beliefs import split_chapters
from epcaw_sim.experiments.comparison import gain_text, resampling
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Result, Results
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.confidence import design as plan
from epcaw_sim.studies.confidence import figures as f
from epcaw_sim.tracking.orders import Phase

_INTRODUCTION = (
    "Every team here is solo, with one remedy or all of them. Its robots trust records, labels, "
    "tips, orders and scanners more than they should; nothing is added to what they state. The "
    "calibrators were fitted on seeds below 1000, and these episodes have seeds from 1000."
)


def report(results: Results) -> Report:
    hard = results.where(part="hard")
    judges, askers = _of(hard, plan.JUDGES), _of(hard, plan.ASKERS)
    refusing = Results(
        [*_of(hard, [plan.UNAIDED, plan.REFUSAL]), *results.where(part="unfillable")]
    )
    tables = {
        "faults": _faults(Results([*results.where(part="faults"), hard[0]])),
        "plans": _plans(_of(hard, [*plan.JUDGES, plan.ALL])),
        "orders": _orders(judges),
        "ranks": _ranks(judges),
        "refusal": _refusal("Refusal", refusing),
        "thresholds": _refusal("Refusal, by threshold", results.where(part="thresholds")),
        "critic": _critic(_of(hard, [plan.UNAIDED, plan.CRITIC, plan.ALL]), results),
        "gate": _gate(hard[0], askers),
    }
    acting = Results([hard[0], *hard[len(judges) :]])  # the other judges act as the first does
    split = split_chapters(acting)
    chapters = [
        Chapter("What goes wrong", "Each fault alone, and then all at once.", [tables["faults"]]),
        Chapter(
            "Predicted and actual success",
            "The robot, the critic and the calibrator judge the very same attempts on hard.",
            [
                *(tables[name] for name in ("plans", "orders", "ranks")),
                figures.reliability(judges, "plan"),
                f.curves_by_task(judges[0], "tasks-unaided"),
                f.curves_by_task(judges[-1], "tasks-calibrator"),
            ],
        ),
        Chapter(
            "Refusal",
            "A freed robot is of use on unfillable, where orders queue, and hardly on hard.",
            [tables["refusal"], tables["thresholds"]],
        ),
        Chapter(
            "The critic", "A false completion is a load that a dock rejects.", [tables["critic"]]
        ),
        Chapter(
            "The ask gate",
            "All three have the same questions to spend, and choose among the same plans.",
            [tables["gate"], *f.where_questions_go(askers)],
        ),
        Chapter("All remedies", "On hard.", [figures.gains(acting)]),
        *split,
    ]
    title = "Do robots know when they are failing?"
    return Report(title, _INTRODUCTION, chapters, [*tables.values(), *tables_of(split)])


def _of(results: Results, entrants: Sequence[Entrant]) -> Results:
    return Results(results.where(team=entrant.name)[0] for entrant in entrants)


def _texts(result: Result, *metrics: Metric) -> list[str]:
    return [metric.text(metric.of(result.sample)) for metric in metrics]


def _fewer(metric: Metric, result: Result, baseline: Result) -> str:
    if result is baseline:
        return ""
    return metric.reduction_text([result.sample], [baseline.sample])


def _faults(results: Results) -> TextTable:
    first = f.order_metrics(Phase.BEFORE)[:2]
    shown = (*first, m.OVERCONFIDENCE, f.IMPOSSIBLE, f.WASTED, f.FALSE_COMPLETIONS)
    rows = [
        [
            *(r.cell.scenario, str(r.sample.episodes)),
            *(metric.value_text(r.sample) for metric in shown),
            gain_text(m.SUCCESS, r, results[0]),
        ]
        for r in results
    ]
    note = (
        "Predicted is an order's first stated probability; an order that never had a plan has "
        "none, and is not in Reached either. Counts are for an episode. The change is from "
        f"{results[0].cell.scenario}, on the seeds that both have."
    )
    header = ["Scenario", "Seeds", *(k.label for k in shown), "Change in success (points)"]
    return TextTable("The unaided team", header, rows, note)


def _plans(results: Results) -> TextTable:
    shown = (m.OVERCONFIDENCE, f.PLAN_ECE, m.PLAN_SKILL)
    rows = [[r.name, *_texts(r, *shown)] for r in results]
    note = f"Of the probability stated with each plan. {m.SKILL_NOTE} {resampling(results)}"
    return TextTable("Plans", ["Who states", *(k.label for k in shown)], rows, note)


def _orders(judges: Results) -> TextTable:
    rows = []
    for result in judges:
        for phase, when in f.PHASES.items():
            stated, reached, *rest = f.order_metrics(phase)
            values = [metric.value_text(result.sample) for metric in (stated, reached)]
            rows.append([result.name, when, *values, *_texts(result, *rest)])
    note = (
        "Before is the first statement on an order. During is the first once a third of its time "
        "has passed. After is made while handing a load in, before the dock has examined it."
    )
    header = ["Who states", "When", *(k.label for k in f.order_metrics(Phase.BEFORE))]
    return TextTable("Orders", header, rows, note, text_columns=2)


def _ranks(judges: Results) -> TextTable:
    phases = (Phase.BEFORE, Phase.DURING, Phase.BEFORE_HANDED_IN, Phase.AFTER)
    rows = []
    for result in judges:
        name = "self-review" if result is judges[0] else result.name
        rows.append([name, *_texts(result, *map(f.auroc, phases))])
    for result in judges[1:]:
        gains = [gain_text(f.auroc(phase), result, judges[0]) for phase in phases]
        rows.append([f"{result.name} − self-review", *gains])
    header = ["Who states", "Before", "During", "Before, if handed in", "After"]
    note = "0.5 is chance. The last two columns are over the orders whose load was handed in."
    return TextTable("AUROC", header, rows, note)


def _refusal(title: str, results: Results) -> TextTable:
    rows = [
        [
            *(setting, r.name, f.WASTED.value_text(r.sample), _fewer(f.WASTED, r, group[0])),
            *(f.REFUSALS.value_text(r.sample), *_texts(r, f.RIGHT_REFUSALS)),
            *(m.SUCCESS.value_text(r.sample), gain_text(m.SUCCESS, r, group[0])),
        ]
        for setting, group in results.by("setting").items()
        for r in group
    ]
    header = ["Scenario", "Team", f.WASTED.label, "Fewer (%)", f.REFUSALS.label]
    header += [f.RIGHT_REFUSALS.label, m.SUCCESS.label, "Gain"]
    note = (
        "A refusal is right if no available item could then have been delivered in time. "
        f"{results[0].sample.episodes} paired seeds."
    )
    return TextTable(title, header, rows, note, text_columns=2)


def _critic(teams: Results, results: Results) -> TextTable:
    groups = {"": teams, ", no supervisor": results.where(part="alone")}
    rows = [
        [
            *(r.name + suffix, str(r.sample.episodes), f.FALSE_COMPLETIONS.value_text(r.sample)),
            *(_fewer(f.FALSE_COMPLETIONS, r, group[0]), f.QUESTIONS.value_text(r.sample)),
            *(m.SUCCESS.value_text(r.sample), gain_text(m.SUCCESS, r, group[0])),
        ]
        for suffix, group in groups.items()
        for r in group
    ]
    header = ["Team", "Seeds", f.FALSE_COMPLETIONS.label, "Fewer (%)", f.QUESTIONS.label]
    note = "The critic checks a load in full itself. Only the supervisor knows what an order means."
    return TextTable("The critic", [*header, m.SUCCESS.label, "Gain"], rows, note)


def _gate(unaided: Result, askers: Results) -> TextTable:
    rows = [
        [
            *(r.name, f.QUESTIONS.value_text(r.sample), *_texts(r, *f.QUESTION_SHARES)),
            *(m.SUCCESS.value_text(r.sample), gain_text(m.SUCCESS, r, unaided)),
            gain_text(m.SUCCESS, askers[0], r),
        ]
        for r in askers
    ]
    header = ["Who asks", f.QUESTIONS.label, *(k.label for k in f.QUESTION_SHARES), m.SUCCESS.label]
    note = f"An answer is news if the asker gave it less than half. {resampling(askers)}"
    return TextTable("Asking", [*header, "Over unaided", "The gate's lead"], rows, note)
