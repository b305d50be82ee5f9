"""The errors and the warning that a user is meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, setting or argument is wrong. The command prints the message and exits with 2."""


class WriteError(OSError):
    """A file could not be written, as on a full disk. The command prints this and exits with 1."""


class InputWarning(UserWarning):
    """Part of a user's file was set aside or guessed at, and the work goes on."""


def reason_of(error: Exception) -> str:
    """The system's own words, without the path that an OSError repeats."""
    return str(getattr(error, "strerror", None) or error)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the closest choice, with a leading space; empty if none is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""
