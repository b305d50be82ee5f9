"""What a language model was asked, and what it replied."""

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, partial

from pygame import Rect

from epcaw_sim.render import theme
from epcaw_sim.render.canvas import BODY, LABEL, SMALL, Canvas, Font, columns, cut, width_of
from epcaw_sim.render.content.calls import (
    NO_CALL,
    CallText,
    StatementRow,
    call_text,
    shown_call,
    statement_rows,
    visible_calls,
)
from epcaw_sim.render.scene import Scene

HEIGHT = 98  # of the strip under the map
_ROW = 20
_LONGEST = 60_000  # characters of a text that are shown
_WIDEST = 300  # characters that are tried on one line
_STATEMENTS = 8


def draw_last_call(canvas: Canvas, scene: Scene, rect: Rect) -> None:
    index = shown_call(scene)
    if index is None:
        canvas.paragraph(NO_CALL, canvas.panel(rect, "Model"), colour=theme.DIM)
        return
    call = call_text(visible_calls(scene), index)
    if rect.width > 3 * rect.height:
        asked, said = columns(canvas.panel(rect, "Model", f"{call.about} · M shows all"), 2, 16)
    else:
        said = canvas.panel(rect, "Model", "M shows all")
        canvas.text(call.about, cut(said, "top", _ROW), LABEL)
        asked = cut(said, "top", said.height // 2, gap=4)
    lines = _lines(call.prompt, SMALL, asked.width)
    fit = asked.height // SMALL.line
    _write(canvas, ["…", *lines[1 - fit :]] if len(lines) > fit else lines, asked, SMALL, theme.DIM)
    _draw_reply(canvas, call._replace(reasoning=""), said, SMALL, 0)


def draw_transcript(canvas: Canvas, scene: Scene, rect: Rect, go_to: Callable[[int], None]) -> None:
    calls, index, look = visible_calls(scene), shown_call(scene), scene.look
    _draw_list(canvas, scene, index, cut(rect, "left", 250, gap=8), go_to)
    if index is None:
        canvas.paragraph(NO_CALL, canvas.panel(rect, "Prompt"), colour=theme.DIM)
        return
    call, side = call_text(calls, index), cut(rect, "right", rect.width * 38 // 100, gap=8)
    if said := statement_rows(scene.event_index.frame_store, calls[index]):
        rows = 1 + min(len(said), _STATEMENTS)
        _draw_statements(canvas, said, look.blind, cut(side, "bottom", 38 + rows * _ROW, gap=8))
    lines = _lines(call.prompt, BODY, rect.width - 20)
    hidden = len(lines) - (rect.height - 34) // BODY.line
    more = max(hidden, len(_reply_lines(call, BODY, side.w - 20)) - (side.h - 34) // BODY.line)
    look.scroll = max(0, min(look.scroll, more))
    note = " · ".join(
        filter(None, [call.about, call.prompt_note, "PgUp, PgDn" if more > 0 else ""])
    )
    room = canvas.panel(rect, "Prompt", note)
    _write(canvas, lines[max(0, min(look.scroll, hidden)) :], room, BODY, theme.TEXT)
    room = canvas.panel(side, "Reply", call.reply_size)
    _draw_reply(canvas, call, room, BODY, look.scroll)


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
        row, call = cut(room, "top", _ROW), call_text(calls, number)
        if number == index:
            canvas.box(row.inflate(8, 0), theme.RAISED, 4)
        canvas.buttons.append((row.copy(), partial(go_to, number)))
        canvas.text(str(event.step), cut(row, "left", 34, gap=6), SMALL, theme.DIM, "midright")
        mark = cut(row, "right", 11, gap=4)
        if call.problem:
            canvas.verdict(False, mark.center, 11)
        colour = theme.TEXT if event.step <= scene.step else theme.DIM
        canvas.text(call.label, row, SMALL, colour)


def _reply_lines(call: CallText, font: Font, width: int) -> list[tuple[str, theme.Colour]]:
    parts = [(call.problem, theme.BAD), (call.reply, theme.BELIEF)]
    if call.reasoning:
        parts.insert(1, (f"Reasoning: {call.reasoning}", theme.DIM))
    return [(line, colour) for text, colour in parts for line in _lines(text, font, width)]


def _draw_reply(canvas: Canvas, call: CallText, room: Rect, font: Font, scroll: int) -> None:
    lines, fit = _reply_lines(call, font, room.width), room.height // font.line
    lines = lines[min(scroll, max(0, len(lines) - fit)) :]
    for line, colour in lines if len(lines) <= fit else [*lines[: fit - 1], ("…", theme.DIM)]:
        canvas.text(line, cut(room, "top", font.line), font, colour)


def _draw_statements(canvas: Canvas, said: list[StatementRow], blind: bool, rect: Rect) -> None:
    some = f"{_STATEMENTS} of {len(said)}" if len(said) > _STATEMENTS else ""
    room = canvas.panel(rect, "Statements", some)
    rows = [StatementRow("", *StatementRow._fields[1:]), *said[:_STATEMENTS]]
    looks = [(44, theme.BELIEF), (64, theme.POSTERIOR), (30, theme.TRUTH)]
    for words, *figures in rows:
        row = cut(room, "top", _ROW)
        cells = list(zip(figures, looks, strict=True))[: 1 if blind else None]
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
