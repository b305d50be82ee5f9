"""Files of questions and of answers, each with one JSON object on a line."""

import json
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from epcaw_sim.core.arrays import Array
from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.files.formats import ANSWERS, QUESTIONS, Format, check_version
from epcaw_sim.files.reading import MEGABYTE, read_text
from epcaw_sim.files.writing import replacing

VERSION = 1
MAX_QUESTIONS = 100_000
_MOST_BYTES = 1000 * MEGABYTE
_ROUNDING = 0.005  # by which each of an answer's probabilities may be out, as whole percents are

_Chance = Annotated[float, Field(ge=-1e-12, le=1 + 1e-9)]


class ExamQuestion(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal["epcaw-questions"] = "epcaw-questions"
    version: int = VERSION
    id: str
    kind: str
    scenario: str = ""
    rates: Literal["stated", "hidden"] = "stated"
    prompt: str
    completion: str = ""  # the exact answer, as the prompt asks for it
    options: list[str] = Field(min_length=2)
    answer: list[_Chance]
    truth: int = Field(ge=0)
    given: dict[str, Any]

    @model_validator(mode="after")
    def _fits_its_options(self) -> Self:
        size = len(self.options)
        if self.truth >= size or len(set(self.options)) < size:
            raise ValueError("`truth` must be the index of one of the `options`, which must differ")
        for name, chances in (("answer", self.answer), ("given.prior", self.given.get("prior"))):
            if isinstance(_read_chances(chances, self.options), str):
                raise ValueError(f"`{name}` must give each option a probability")
        return self


def write_questions(path: Path, questions: Iterable[ExamQuestion]) -> None:
    _write(path, QUESTIONS, (question.model_dump() for question in questions))


def write_answers(path: Path, answers: Iterable[Mapping[str, Any]]) -> None:
    _write(path, ANSWERS, ({"format": "epcaw-answers", "version": VERSION, **a} for a in answers))


def read_questions(path: Path) -> list[ExamQuestion]:
    questions: dict[str, ExamQuestion] = {}
    for number, data in _lines(path):
        where = f"{path}, line {number}"
        if not isinstance(data, dict) or "prompt" not in data:
            raise InputError(
                f"{where}: this is not a question. Give the file that `epcaw questions` wrote "
                "first; it has one JSON object on each line."
            )
        check_version(path, "file of questions", data.get("version"), VERSION)
        try:
            question = ExamQuestion.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
            raise InputError(f"{where}: the question is damaged ({problem}).") from None
        if questions.setdefault(question.id, question) is not question:
            raise InputError(f"{where}: an earlier question has the id {question.id!r} too.")
    if not questions:
        raise InputError(f"{path}: there are no questions in it.")
    return list(questions.values())


def read_answers(path: Path, questions: Sequence[ExamQuestion]) -> dict[str, Array]:
    """The valid ones by id. The rest get one warning."""
    options = {question.id: question.options for question in questions}
    valid: dict[str, Array] = {}
    spoilt, problems = set(), []
    for number, data in _lines(path):
        named = data.get("id") if isinstance(data, dict) else None
        if not isinstance(named, str) or named not in options:
            problem = (
                "it is not one JSON object with an `id`" if named is None else "its `id` is unknown"
            )
            problems.append(f"line {number}: {problem}")
            continue
        check_version(path, "file of answers", data.get("version"), VERSION)
        if data.get("probabilities", ()) is None:  # its model gave no usable reply
            continue
        chances = _read_chances(data.get("probabilities"), options[named])
        if not isinstance(chances, str) and (valid.setdefault(named, chances) != chances).any():
            chances = "its question has another answer too"
        if isinstance(chances, str):
            spoilt.add(named)
            problems.append(f"line {number}: {chances}")
    if problems:
        warnings.warn(
            f"{path}: {len(problems):,} of its lines can't be graded. The first is {problems[0]}.",
            InputWarning,
            stacklevel=1,
        )
    return {named: chances for named, chances in valid.items() if named not in spoilt}


def answer_lines(path: Path) -> dict[str, dict[str, Any]]:
    """By id, as they were written."""
    lines = (data for _, data in _lines(path) if isinstance(data, dict))
    return {data["id"]: data for data in lines if isinstance(data.get("id"), str)}


def _read_chances(given: Any, options: Sequence[str]) -> Array | str:
    """Scaled to add up to 1; or what is wrong with them. A dict may leave out options, as 0."""
    if isinstance(given, dict) and given.keys() <= set(options):
        given = [given.get(option, 0) for option in options]
    if not isinstance(given, list) or len(given) != len(options):
        return f"`probabilities` is neither a list of {len(options)} nor a dict by option"
    if not all(type(each) in (int, float) and -1e-12 <= each <= 1 + 1e-9 for each in given):
        return "a probability is not a number from 0 to 1"
    if abs((total := math.fsum(given)) - 1) > min(0.1, _ROUNDING * len(options)) + 1e-9:
        return f"its probabilities add up to {total:.3g}, and not to 1"
    return np.array(given, float) / total


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Those that aren't blank, each with its number. One that is not JSON gives None."""
    for number, line in enumerate(read_text(path, _MOST_BYTES).split("\n"), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError):
                yield number, None


def _write(path: Path, kind: Format, lines: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path, kind) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
