"""Text that users or models wrote goes into a prompt as a short JSON string, and no other way."""

import json
from collections import Counter
from collections.abc import Sequence

NAME_LENGTH, SENTENCE_LENGTH = 48, 200  # characters


def bounded(text: str, length: int) -> str:
    """On one line."""
    plain = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * length]).split())
    return plain if len(plain) <= length else f"{plain[: length - 1]}…"


def quoted(text: str, length: int = SENTENCE_LENGTH) -> str:
    """Some servers read `<|im_end|>` and its like as the end of a turn, so `<` is escaped too."""
    return json.dumps(bounded(text, length), ensure_ascii=False).replace("<", "\\u003c")


def labels(names: Sequence[str]) -> tuple[str, ...]:
    """Bounded names. If two would be alike, all are numbered."""
    short = [bounded(name, NAME_LENGTH) for name in names]
    if max(Counter(short).values(), default=1) == 1:
        return tuple(short)
    return tuple(f"{name} #{index}" for index, name in enumerate(short))
