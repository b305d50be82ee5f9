"""A suite's exam: how each kind of team sits it, and its marks."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.bench.exam_turn import ExamTurn
from epcaw_sim.bench.suites import DATA, EXAM, Suite
from epcaw_sim.exam.grading import marks_of
from epcaw_sim.exam.papers import (
    ExamQuestion,
    answer_lines,
    read_answers,
    read_questions,
    write_answers,
)
from epcaw_sim.exam.sitting import estimate_cost, sit_exam
from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.design import PlayableCell
from epcaw_sim.experiments.notable import LOGS, plain_name
from epcaw_sim.experiments.statistics import Sample
from epcaw_sim.experiments.store import Failure
from epcaw_sim.files.reading import is_file
from epcaw_sim.files.writing import guarding_inputs, writing
from epcaw_sim.teams.description import describe
from epcaw_sim.teams.game.readers.baselines import FirstReader, LedgerReader, RandomReader
from epcaw_sim.teams.game.readers.bayesian import BayesianReader
from epcaw_sim.teams.language import LanguageTeam
from epcaw_sim.teams.llm.overlap import overlapped, waiting
from epcaw_sim.teams.llm.rehearsal import Cost
from epcaw_sim.teams.llm.server import ServerError
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.llm.spending import current_purse
from epcaw_sim.teams.protocol import Team

_A_SEED = 2  # questions, which are left out together with that seed's games when resampling
Line = dict[str, Any]

# The shipped scripts read only turns of a game. Each is given the answers of its way of thinking.
_SCRIPTED: dict[type, Callable[[ExamQuestion], list[float]]] = {
    BayesianReader: lambda question: question.answer,
    **dict.fromkeys(
        (LedgerReader, RandomReader, FirstReader), lambda question: question.given["prior"]
    ),
}


def questions_of(suite: Suite, quick: bool) -> list[ExamQuestion]:
    return _all_questions(suite.name)[: _A_SEED * len(suite.seeds(quick))]


def candidates(suite: Suite, cells: Sequence[Cell]) -> list[Any]:
    """One cell of each team, if the suite has an exam."""
    return [cell for cell in cells if suite.has_exam and cell.scenario == suite.tasks[0].name]


def answers_file(folder: Path, cell: Cell) -> Path:
    """With the fingerprint, so that a team that was mended keeps none of its old answers."""
    return folder / LOGS / f"{EXAM}-{plain_name(cell.team)}-{cell.fingerprint[:8]}.jsonl"


def sit(suite: Suite, quick: bool, cell: PlayableCell, folder: Path) -> Failure | None:
    """Puts the questions that have no line yet. However it ends, the answers so far are kept."""
    questions, file = questions_of(suite, quick), answers_file(folder, cell)
    with guarding_inputs():  # of its own, since this file is to be written again
        lines = answer_lines(file) if is_file(file) else {}
    if not (left := [question for question in questions if question.id not in lines]):
        return None
    try:
        for line in _answers(cell.recipe.make(), left):
            lines[line["id"]] = line
    except ServerError:
        raise
    except (Exception, SystemExit) as error:
        seed = suite.seeds(quick)[[each.id in lines for each in questions].index(False) // _A_SEED]
        if isinstance(error, ConnectionError):
            return Failure(cell.team, EXAM, seed, str(error), "")
        message = f"{type(error).__name__}: {error}"
        return Failure(cell.team, EXAM, seed, message, traceback.format_exc())
    finally:
        if lines:
            with writing(file.parent):
                file.parent.mkdir(exist_ok=True)
            write_answers(file, (lines[each.id] for each in questions if each.id in lines))
    return None


def marks(suite: Suite, quick: bool, cell: Cell, folder: Path) -> Sample | None:
    """With a unit for each seed. None unless every question has been put."""
    questions, file = questions_of(suite, quick), answers_file(folder, cell)
    if not is_file(file) or {each.id for each in questions} - answer_lines(file).keys():
        return None
    answers = read_answers(file, _all_questions(suite.name))
    marked = [marks_of(question, answers.get(question.id)) for question in questions]
    columns = {
        name: np.reshape([each[name] for each in marked], (-1, _A_SEED))
        for name in ("gap", "prior_gap", "answered")
    }
    return Sample(np.array(suite.seeds(quick)), columns)


def exam_cost(suite: Suite, quick: bool, cell: PlayableCell) -> Cost | None:
    """None unless its calls are ours."""
    if not isinstance(team := cell.recipe.make(), LanguageTeam):
        return None
    return estimate_cost(questions_of(suite, quick), _settings(team))


@cache
def _all_questions(suite: str) -> list[ExamQuestion]:
    return read_questions(DATA / f"{suite}-{EXAM}.jsonl")


def _settings(team: LanguageTeam) -> LanguageSettings:
    """Its caps are for one episode, and would leave most of an exam unanswered."""
    return team.language.model_copy(update={"max_calls": None, "max_tokens": None})


def _answers(team: Team, questions: Sequence[ExamQuestion]) -> Iterator[Line]:
    if isinstance(team, LanguageTeam):
        return sit_exam(questions, _settings(team))
    if (make := getattr(team, "make_agent", None)) is None:  # it reads no text
        return ({"id": question.id, "probabilities": None} for question in questions)
    if scripted := _SCRIPTED.get(make):
        return ({"id": each.id, "probabilities": scripted(each)} for each in questions)

    def answer(question: ExamQuestion) -> Line:
        agent, turn = make(), ExamTurn(question)
        if hasattr(agent, "reset"):
            agent.reset(int(question.id.partition("-")[0]))
        current_purse().require_some()
        with waiting():
            agent.play(turn)
        return turn.line()

    return (line for _, line in overlapped(answer, questions, describe(team).overlap))
