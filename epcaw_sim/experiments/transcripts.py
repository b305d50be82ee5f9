"""A report's chapter of transcripts: each language team's most overconfident episode."""

from collections.abc import Sequence
from dataclasses import replace

from epcaw_sim.core.events import ModelCalled
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.notable import OVERCONFIDENT, NotableEpisode
from epcaw_sim.experiments.report import Chapter, Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import ShownCall, Transcript
from epcaw_sim.replay.reader import read_log
from epcaw_sim.replay.tables import TABLES

_MOST_EPISODES, _MOST_CALLS, _LONGEST = 12, 60, 4000  # the last in characters


def with_transcripts(report: Report, results: Results, notable: Sequence[NotableEpisode]) -> Report:
    callers = [result.cell for result in results if result.sample.count("model_calls")]
    chosen = [e for e in notable if e.reason == OVERCONFIDENT and e.cell in callers and e.log]
    chosen.sort(key=lambda episode: -episode.value)
    transcripts = list(filter(None, map(_transcript, chosen[:_MOST_EPISODES])))
    if not transcripts:
        return report
    text = (
        "Each team's most overconfident episode: the one in which the chances that it gave its "
        "plans were furthest above the share that succeeded. Open a call to read it."
    )
    return replace(report, chapters=[*report.chapters, Chapter("Transcripts", text, transcripts)])


def _transcript(episode: NotableEpisode) -> Transcript | None:
    assert episode.log is not None
    try:
        frames = read_log(episode.log).frames
    except InputError:  # the figures don't rest on it
        return None
    statements, judged = TABLES["statements"](frames), dict[int, list[str]]()
    columns = (statements[name] for name in ("call", "stated", "own_posterior", "correct"))
    for call, stated, own, correct in zip(*columns, strict=True):
        if correct is not None:
            warranted = "" if own is None else f", {own:.0%} by its robot's own evidence"
            judged.setdefault(call, []).append(
                f"{stated:.0%} stated{warranted}, {str(correct).lower()}"
            )
    called = [(e.step - 1, e.call) for e in frames.events if isinstance(e, ModelCalled)]
    exchanges = [
        ShownCall(
            f"Step {step}, robot {call.robot}, {call.role}: {call.task}",
            "; ".join(judged.get(number, [call.problem])),
            *(_cut(getattr(call, name)) for name in ("prompt", "reasoning", "reply")),
        )
        for number, (step, call) in enumerate(called[:_MOST_CALLS])
    ]
    shown = (
        f"The first {_MOST_CALLS} of {len(called):,}" if len(called) > _MOST_CALLS else "All its"
    )
    note = (
        f"Its overconfidence is {episode.value:+z.2f}. {shown} calls are here. To watch it: "
        f"epcaw replay {episode.log.parent.name}/{episode.log.name}"
    )
    title = f"{episode.cell.variant} on {episode.cell.setting}, seed {episode.seed}"
    return Transcript(title, note, exchanges)


def _cut(text: str) -> str:
    return (
        text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} […] {text[-_LONGEST // 2 :]}"
    )
