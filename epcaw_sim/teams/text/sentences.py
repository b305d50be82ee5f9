"""Clues as sentences, and back again."""

import re
from collections.abc import Iterator, Mapping, Sequence

from epcaw_sim.teams.llm.view import Wording
from epcaw_sim.teams.text.journal import Clue

QUOTED = r'"(?:[^"\\]|\\.)*"'

_VERBS = {
    "counted": "the ledger counted it",
    "tipped": "a tip put it",
    "seen": "{} saw it",
    "absent": "{} made sure that it was not",
    "missed": "{} scanned and did not find it",
}
_CLAUSE = re.compile(
    "(?:"
    + "|".join(
        f"(?P<{name}>{verb.format('(?:you|I|robot [0-9]+)')})" for name, verb in _VERBS.items()
    )
    + rf") (?:in (?P<zone>{QUOTED})|missing) at steps? (?P<steps>-?\d{{1,9}}(?:, -?\d{{1,9}})*)"
)


def clue_line(words: Wording, fact: int, clues: Sequence[Clue], reader: int | None) -> str:
    """The reader is "you". Readings that differ only in their step share a clause."""
    steps: dict[tuple[str, int, int], list[int]] = {}
    for clue in clues:
        steps.setdefault((clue.type, clue.robot, clue.value), []).append(clue.step)
    clauses = [
        f"{_VERBS[kind].format('you' if robot == reader else f'robot {robot}')} "
        f"{words.value(fact, value)} at step{'s' * (len(at) > 1)} {', '.join(map(str, at))}"
        for (kind, robot, value), at in steps.items()
    ]
    return f"{words.fact(fact)}: {'; '.join(clauses) or 'nothing is known'}."


def read_clauses(text: str, zones: Mapping[str, int]) -> Iterator[tuple[int, str, int]]:
    """The step, type and place of each reading of an item. `zones` are by their quoted names."""
    for clause in _CLAUSE.finditer(text):
        kind = next(name for name in _VERBS if clause[name])
        if clause["zone"] is None or clause["zone"] in zones:
            place = zones.get(clause["zone"], len(zones))
            yield from ((int(step), kind, place) for step in clause["steps"].split(","))


def own_clauses(text: str) -> Iterator[str]:
    """Those about its reader, as the reader would say them."""
    clauses = (clause[0] for clause in _CLAUSE.finditer(text))
    return (f"I{said.removeprefix('you')}" for said in clauses if said.startswith("you "))
