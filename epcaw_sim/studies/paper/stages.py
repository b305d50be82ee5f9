"""Do councils hold on a slow and lossy radio, and what does refinement add by itself?"""

from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.comparison import gain_text, resampling, share_of_gain
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import ratio
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.paper.design import TRUE_MODEL

_CHECKS = (
    m.mean("questions", digits=1),
    Metric(
        "questions_per_plan",
        "Questions per 100 plans",
        lambda sample: ratio(sample.total("questions"), sample.total("plans")),
        scale=100,
        digits=1,
    ),
    Metric("idle_scans", "Scans by idle robots", lambda s: s.mean("idle_scans"), digits=0),
)


def radio_chapter(radio: Results) -> Chapter:
    perfect, *_ = settings = list(radio.by("setting").values())
    rows = [
        [
            *(r.cell.setting, r.name, gain_text(m.SUCCESS, r, group[0])),
            m.SUCCESS.text(share_of_gain(r.sample, group[0].sample, own.sample, perfect[0].sample))
            if group is not perfect
            else "",
            m.BITS.value_text(r.sample),
        ]
        for group in settings
        for r, own in zip(group[1:], perfect[1:], strict=True)
    ]
    header = ["Radio", "Team", "Over solo (points)", "Gain kept (%)", m.BITS.label]
    note = f"{radio[0].sample.episodes} paired seeds. {resampling(radio)}"
    text = "Rules need no radio, so the row without them shows how the council itself holds up."
    table = TextTable("A slow and lossy radio", header, rows, note, text_columns=2)
    return Chapter("A real radio", text, [table])


def audit_chapter(results: Results) -> Chapter:
    text = (
        "On audit, some zones' records can be trusted and others' can't. Checks at random are as "
        "many as the rules call for: a scout goes to a zone drawn by lot, and a question goes to "
        "the next order."
    )
    return Chapter("Refinement", text, [_checks(results), _memory(results.where(part="memory"))])


def _checks(results: Results) -> TextTable:
    ladder, checks = results.where(part="ladder", scenario="audit"), results.where(part="checks")
    (solo,), (true,) = ladder.where(team="solo"), ladder.where(team=TRUE_MODEL.name)
    rows = [
        [
            *(r.name, gain_text(m.SUCCESS, r, solo)),
            m.SUCCESS.text(share_of_gain(r.sample, solo.sample, true.sample, solo.sample)),
            gain_text(m.SUCCESS, checks[place - place % 3], r) if place % 3 else "",
            *(metric.value_text(r.sample) for metric in _CHECKS),
        ]
        for place, r in enumerate(checks)
    ]
    header = ["Team", "Over solo", "Of the true model's gain (%)", "The rules' lead"]
    note = (
        f"{solo.sample.episodes} paired seeds; differences are in points. The true model is worth "
        f"{gain_text(m.SUCCESS, true, solo)} to solo. {resampling(checks)}"
    )
    return TextTable("Checks on audit", [*header, *(k.label for k in _CHECKS)], rows, note)


def _memory(memory: Results) -> TextTable:
    length, rows = memory[0].cell.sequence, []
    for result in memory:
        first, last = (result.sample.at(slice(at, at + 1)) for at in (0, length - 1))
        values = map(m.SUCCESS.value_text, (first, last))
        rows.append([result.name, *values, m.SUCCESS.gain_text([last], [first])])
    header = ["Success (%) with memory kept", "Episode 1", f"Episode {length}", "Change"]
    note = f"{len(memory[0].sample.units)} sequences. {resampling(memory)}"
    return TextTable("Memory on audit", header, rows, note)
