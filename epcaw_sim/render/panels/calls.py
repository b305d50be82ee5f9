"""What a language model was asked, and what it replied."""

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, partial

from pygame import Rect

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.decision import Call
from epcaw_sim.core.events import ModelCalled
from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, LABEL, SMALL, Canvas, Font, columns, cut, width_of
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import claim, percent

HEIGHT = 98  # of the strip under the map
_ROW = 20
_LONGEST = 60_000  # characters of a text that are shown
_WIDEST = 300  # characters that are tried on one line
_STATEMENTS = 8


def visible_calls(scene: Scene) -> list[ModelCalled]:
    calls = scene.event_index.calls
    return [e for e in calls if e.call.robot == scene.robot] if scene.look.blind else calls


def shown_call(scene: Scene) -> int | None:
    """An index into `visible_calls`: the one chosen, or the robot's last, or else anyone's."""
    calls, chosen = visible_calls(scene), scene.look.call
    if chosen is not None and chosen < len(calls) and calls[chosen].step == scene.step:
        return chosen
    past = [index for index, event in enumerate(calls) if event.step <= scene.step]
    own = [index for index in past if calls[index].call.robot == scene.robot]
    return max(own or past, default=None)


def draw_last_call(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    index = shown_call(scene)
    if index is None:
        canvas.paragraph("No call yet.", canvas.panel(rect, "Model"), colour=theme.DIM)
        return
    event = visible_calls(scene)[index]
    room = canvas.panel(rect, "Model", f"{_about(event)} · M shows all")
    asked, said = columns(room, 2, 16)
    lines = _lines(event.call.prompt, SMALL, asked.width)
    fit = asked.height // SMALL.line
    _write(canvas, ["…", *lines[1 - fit :]] if len(lines) > fit else lines, asked, SMALL, theme.DIM)
    _draw_reply(canvas, event.call, said, SMALL, 0)


def draw_transcript(canvas: Canvas, scene: Scene, rect: Rect, go_to: Callable[[int], None]) -> None:
    calls, index, look = visible_calls(scene), shown_call(scene), scene.look
    _draw_list(canvas, scene, index, cut(rect, "left", 250, gap=8), go_to)
    if index is None:
        canvas.paragraph("No call yet.", canvas.panel(rect, "Prompt"), colour=theme.DIM)
        return
    event, side = calls[index], cut(rect, "right", rect.width * 38 // 100, gap=8)
    call = event.call
    if call.statements:
        rows = 1 + min(len(call.statements), _STATEMENTS)
        _draw_statements(canvas, scene, event, cut(side, "bottom", 38 + rows * _ROW, gap=8))
    lines = _lines(call.prompt, BODY, rect.width - 20)
    hidden = len(lines) - (rect.height - 34) // BODY.line
    more = max(
        hidden, len(_lines(call.reply, BODY, side.width - 20)) + 4 - side.height // BODY.line
    )
    look.scroll = max(0, min(look.scroll, more))
    note = f"{_about(event)} · {call.prompt_tokens:,} tokens" + " · PgUp, PgDn" * (more > 0)
    room = canvas.panel(rect, "Prompt", note)
    _write(canvas, lines[max(0, min(look.scroll, hidden)) :], room, BODY, theme.TEXT)
    room = canvas.panel(side, "Reply", f"{call.reply_tokens:,} tokens")
    _draw_reply(canvas, call, room, BODY, look.scroll)


def _about(event: ModelCalled) -> str:
    return f"robot {event.call.robot}, {event.call.role}: {event.call.task}, step {event.step}"


def _draw_list(
    canvas: Canvas, scene: Scene, index: int | None, rect: Rect, go_to: Callable[[int], None]
) -> None:
    calls = visible_calls(scene)
    note = "" if index is None else f"{index + 1} of {len(calls)}"
    room = canvas.panel(rect, "Calls", note)
    canvas.text(scene.header.team, cut(room, "top", _ROW), LABEL)
    canvas.text("Keys: , and . to step, M for the map", cut(room, "bottom", _ROW), SMALL, theme.DIM)
    fit = room.height // _ROW
    first = max(0, min((index or 0) - fit // 2, len(calls) - fit))
    for number, event in enumerate(calls[first : first + fit], first):
        row, call = cut(room, "top", _ROW), event.call
        if number == index:
            canvas.box(row.inflate(8, 0), theme.RAISED, 4)
        canvas.buttons.append((row.copy(), partial(go_to, number)))
        canvas.text(str(event.step), cut(row, "left", 34, gap=6), SMALL, theme.DIM, "midright")
        mark = cut(row, "right", 11, gap=4)
        if call.status != "valid":
            canvas.icon("cross", mark.center, 11, theme.BAD)
        colour = theme.TEXT if event.step <= scene.step else theme.DIM
        canvas.text(f"r{call.robot} {call.role}: {call.task}", row, SMALL, colour)


def _draw_reply(canvas: Canvas, call: Call, room: Rect, font: Font, scroll: int) -> None:
    if call.status != "valid":
        verdict = f"{call.status.capitalize()}: {call.problem}"
        _write(canvas, _lines(verdict, font, room.width)[:3], room, font, theme.BAD)
    lines = _lines(call.reply, font, room.width)
    hidden = max(0, len(lines) - room.height // font.line)
    _write(canvas, lines[min(scroll, hidden) :], room, font, theme.BELIEF)


def _draw_statements(canvas: Canvas, scene: Scene, event: ModelCalled, rect: Rect) -> None:
    """Beside the posterior and the truth of the step in which they were made."""
    header, said = scene.header, event.call.statements
    then = scene.event_index.frame_store.frame(max(0, event.step - 1))
    some = f"{_STATEMENTS} of {len(said)}" * (len(said) > _STATEMENTS)
    room = canvas.panel(rect, "Statements", some)
    rows: list[tuple[str, list[str]]] = [("", ["stated", "posterior", "true"])]
    for each in said[:_STATEMENTS]:
        right = then.posterior[header.facts[each.fact].entries][each.value]
        truth = then.facts["truth"][each.fact]
        verdict = "" if truth == NONE else "yes" if truth == each.value else "no"
        figures = [percent(each.probability), f"{right}%" if right else "<5%", verdict]
        rows.append((claim(header, each.fact, each.value), figures))
    looks = [(44, theme.BELIEF), (64, theme.POSTERIOR), (30, theme.TRUTH)]
    for words, figures in rows:
        row = cut(room, "top", _ROW)
        cells = list(zip(figures, looks, strict=True))[: 1 if scene.look.blind else None]
        for figure, (width, colour) in reversed(cells):
            font = SMALL if words else LABEL
            canvas.text(figure, cut(row, "right", width, gap=4), font, colour, "midright")
        canvas.text(words, row, SMALL)


def _write(canvas: Canvas, lines: list[str], room: Rect, font: Font, colour: theme.Colour) -> None:
    """As many as fit. If any are left out, the last line says so."""
    fit = room.height // font.line
    for line in lines if len(lines) <= fit else [*lines[: max(0, fit - 1)], "…"]:
        canvas.text(line, cut(room, "top", font.line), font, colour)


@lru_cache(maxsize=32)
def _lines(text: str, font: Font, width: int) -> list[str]:
    """Keeps the text's own lines, and breaks a word that is too long, as JSON often is."""
    lines = []
    for line in text[:_LONGEST].splitlines():
        while len(line) > _WIDEST or width_of(line, font) > width:
            end = _break(line, font, width)
            lines.append(line[:end])
            line = line[end:].lstrip()
        lines.append(line)
    return lines


def _break(line: str, font: Font, width: int) -> int:
    sizes = range(1, min(len(line), _WIDEST))
    end = max(1, bisect_right(sizes, width, key=lambda size: width_of(line[:size], font)))
    space = line.rfind(" ", end // 2, end + 1)
    return space if space > 0 else end
