"""All the evidence of an episode, and who holds each piece."""

from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import EVIDENCE, Reading
from epcaw_sim.core.messages import EVIDENCE_FIELDS, EVIDENCE_TOPIC
from epcaw_sim.core.radio import arrivals
from epcaw_sim.core.views import Views, knowledge_of

_ROW = np.dtype([(name, "i4") for name in ("holder", "fact", "step", "reading", "value", "robot")])
_TYPES = {
    Reading.IS: "seen",
    Reading.IS_NOT: "absent",
    Reading.MISSED: "missed",
    Reading.COUNTED: "counted",
    Reading.RECEIVED: "counted",
    Reading.TIPPED: "tipped",
}


class Clue(NamedTuple):
    """One reading of one fact."""

    step: int
    type: str  # counted, tipped, seen, absent (for certain) or missed (by a scan)
    value: int
    robot: int  # who sensed it; NONE for the ledger and for tips


class Journal:
    """The built-in memory keeps only the latest of each sort, which is too little to be exact."""

    def __init__(self) -> None:
        self._runs: list[Array] = []

    def note(self, views: Views) -> None:
        """Once a step."""
        evidence = views.evidence
        if not self._runs:
            ledger = knowledge_of(views).ledger
            records = np.zeros(len(ledger), EVIDENCE)
            records["fact"], records["robot"] = np.arange(len(ledger)), NONE
            records["value"], records["step"] = ledger["value"], ledger["step"]
            records["reading"] = Reading.RECEIVED
            self._add(records[records["value"] != NONE], NONE)
        self._add(evidence, evidence["robot"])
        messages, heard = arrivals(views.radio)
        sent, holders = np.nonzero(heard & (messages["topic"] == EVIDENCE_TOPIC)[:, None])
        if len(sent):
            said = messages["fields"][sent].T
            self._add(dict(zip(EVIDENCE_FIELDS, said, strict=False)), holders)

    def clues(self, fact: int, robot: int | None = None) -> list[Clue]:
        """What `robot` holds, or else all that was sensed, since the fact's receipt. In order."""
        rows = self._rows()
        rows = rows[rows["fact"] == fact]
        receipts = rows["step"][rows["reading"] == Reading.RECEIVED]
        if len(receipts):
            rows = rows[rows["step"] >= receipts[-1]]
        held = rows["holder"] == (rows["robot"] if robot is None else robot)
        rows = rows[held | (rows["holder"] == NONE)][["step", "reading", "value", "robot"]]
        found = (
            Clue(step, _TYPES[reading], value, witness)
            for step, reading, value, witness in rows.tolist()
            if reading in _TYPES
        )
        return sorted(dict.fromkeys(found), key=lambda clue: clue.step)

    def _add(self, evidence: Array | dict[str, Array], holders: Array | int) -> None:
        rows = np.empty(len(evidence["fact"]), _ROW)
        rows["holder"] = holders
        for name in ("fact", "step", "reading", "value", "robot"):
            rows[name] = evidence[name]
        if len(rows):
            self._runs.append(rows)

    def _rows(self) -> Array:
        if len(self._runs) > 1:
            self._runs = [np.frombuffer(b"".join(run.tobytes() for run in self._runs), _ROW)]
        return self._runs[0]


def since_sighting(clues: list[Clue], robot: int | None = None) -> list[Clue]:
    """What came before a sighting, by `robot` if one is named, no longer bears on the fact."""
    seen = [at for at, c in enumerate(clues) if c.type == "seen" and robot in (None, c.robot)]
    return clues[seen[-1] :] if seen else clues
