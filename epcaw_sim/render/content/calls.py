"""What a language model was asked, and what it replied."""

from bisect import bisect_right
from typing import NamedTuple

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.events import ModelCalled
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import claim, kept_percent, percent
from epcaw_sim.replay.frame_store import FrameStore

NO_CALL = "No call yet."


class StatementRow(NamedTuple):
    claim: str
    stated: str
    posterior: str
    true: str


class CallText(NamedTuple):
    step: int
    robot: int
    about: str
    label: str
    prompt: str
    prompt_note: str
    reasoning: str
    reply: str
    reply_size: str
    problem: str


def visible_calls(scene: Scene) -> list[ModelCalled]:
    calls = scene.event_index.calls
    return [e for e in calls if e.call.robot == scene.robot] if scene.look.blind else calls


def shown_call(scene: Scene) -> int | None:
    """An index into `visible_calls`: the one chosen, or the robot's last, or else anyone's."""
    calls, chosen = visible_calls(scene), scene.look.call
    if chosen is not None and chosen < len(calls) and calls[chosen].step == scene.step:
        return chosen
    last = bisect_right(calls, scene.step, key=lambda event: event.step) - 1
    own = [] if scene.look.blind else scene.event_index.call_numbers[scene.robot]
    if made := bisect_right(own, last):
        return own[made - 1]
    return None if last < 0 else last


def call_text(calls: list[ModelCalled], index: int) -> CallText:
    """In a text game, only the first call of a turn has the prompt, and the rest share it."""
    event, opening = calls[index], calls[index].call
    call, back = event.call, index
    while not opening.prompt and (back := back - 1) >= 0 and calls[back].step == event.step:
        opening = calls[back].call if calls[back].call.robot == call.robot else opening
    follows = opening.prompt and not call.prompt
    return CallText(
        event.step,
        call.robot,
        f"robot {call.robot}, {call.role}: {call.task}, step {event.step}",
        f"r{call.robot} goes on" if follows else f"r{call.robot} {call.role}: {call.task}",
        opening.prompt,
        "as the turn began" if follows else _tokens(call.prompt_tokens),
        call.reasoning,
        call.reply,
        _tokens(call.reply_tokens),
        "" if call.status == "valid" else f"{call.status.capitalize()}: {call.problem}",
    )


def statement_rows(frame_store: FrameStore, event: ModelCalled) -> list[StatementRow]:
    """Beside the posterior and the truth of the step in which they were made."""
    header, rows = frame_store.header, []
    for said in event.call.statements:
        then = frame_store.frame(max(0, event.step - 1))
        right = int(then.posterior[header.facts[said.fact].entries][said.value])
        truth = then.facts["truth"][said.fact]
        verdict = "" if truth == NONE else "yes" if truth == said.value else "no"
        words = claim(header, said.fact, said.value)
        rows.append(StatementRow(words, percent(said.probability), kept_percent(right), verdict))
    return rows


def _tokens(count: int) -> str:
    return f"{count:,} tokens" if count else ""
