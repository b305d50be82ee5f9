"""`epcaw questions`, `epcaw ask` and `epcaw grade`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from epcaw_sim.cli.model_options import Budget, OnlyEstimate, RatesOption, ShownRates
from epcaw_sim.cli.options import AsJson, Assignments
from epcaw_sim.cli.output import tracked
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import ANSWERS, PDF, PNG, QUESTIONS, SVG
from epcaw_sim.files.writing import check_writable, replacing

_PICTURES = {".png": PNG, ".pdf": PDF, ".svg": SVG}

QuestionsFile = Annotated[
    Path, typer.Argument(metavar="QUESTIONS", help="A file that `epcaw questions` wrote.")
]
OutFile = Annotated[Path, typer.Option("--out", metavar="FILE", help="The JSON Lines to write.")]


def questions(
    count: Annotated[int, typer.Option(metavar="N", help="How many, over the five kinds.")],
    out: OutFile,
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SCENARIO]...", help="Names or files. By default, stockroom."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed, another exam.")] = 1000,
    rates: RatesOption = ShownRates.stated,
    assignments: Assignments = None,
) -> None:
    """Write an exam whose questions have exact answers."""
    from epcaw_sim.core.arguments import check_index
    from epcaw_sim.exam.papers import MAX_QUESTIONS, write_questions
    from epcaw_sim.files.settings import parse_assignments
    from epcaw_sim.scenario.load import load_scenario

    if not 1 <= count <= MAX_QUESTIONS:
        raise InputError(f"--count must be from 1 to {MAX_QUESTIONS:,}, not {count}.")
    check_index(seed, 2**63, "seed")
    keys = parse_assignments(assignments or ())
    loaded = [load_scenario(name, keys) for name in scenarios or ["stockroom"]]
    check_writable(out, QUESTIONS)

    from epcaw_sim.exam.setting import set_questions

    exam = set_questions(loaded, count, seed, rates.value)
    write_questions(out, tracked(exam, "Questions", count))
    print(f"Wrote {count:,} question{'s' * (count > 1)} to {out}", file=sys.stderr)


def ask(
    file: QuestionsFile,
    model: Annotated[str, typer.Option(metavar="NAME", help="As the server knows it.")],
    out: OutFile,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=V", help="Such as team.server.seed=false."),
    ] = None,
    budget: Budget = None,
    only_estimate: OnlyEstimate = False,
) -> None:
    """Put an exam to the model at OPENAI_BASE_URL."""
    from epcaw_sim.exam.papers import read_questions, write_answers
    from epcaw_sim.exam.sitting import estimate_cost, settings_for, sit_exam
    from epcaw_sim.files.settings import parse_assignments
    from epcaw_sim.teams.llm.server import Server
    from epcaw_sim.teams.llm.spending import new_purse, paying_from

    exam = read_questions(file)
    settings = settings_for(exam, model, parse_assignments(assignments or ()))
    check_writable(out, ANSWERS)
    if not only_estimate:
        Server(settings.server.name).check_setup()
    with new_purse(budget) as purse, paying_from(purse):
        estimate = f"Estimate: {estimate_cost(exam, settings)}. Cached replies cost nothing."
        print(estimate, file=sys.stdout if only_estimate else sys.stderr)
        if only_estimate:
            return
        try:
            answered = tracked(sit_exam(exam, settings), "Questions", len(exam))
            lines = {line["id"]: line for line in answered}
        except ConnectionError as error:
            kept = " The replies so far are cached." * bool(settings.cache)
            reason = str(error).replace(" The episode has no result.", "")
            raise ConnectionError(f"{reason} {out} is not written.{kept}") from None
    write_answers(out, (lines[question.id] for question in exam))
    usable = sum(line["probabilities"] is not None for line in lines.values())
    used = sum(line["prompt_tokens"] + line["reply_tokens"] for line in lines.values())
    print(f"Wrote {out}: {usable:,} of {len(exam):,} answered, in {used:,} tokens", file=sys.stderr)


def grade(
    file: QuestionsFile,
    answers: Annotated[
        Path, typer.Argument(metavar="ANSWERS", help="A line of `id` and `probabilities` for each.")
    ],
    as_json: AsJson = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the reliability diagram as .png, .pdf or .svg."),
    ] = None,
) -> None:
    """Score answers to an exam, from 0 for the prior to 100 for the exact ones."""
    from epcaw_sim.exam import grading, showing
    from epcaw_sim.exam.papers import read_answers, read_questions

    if save is not None and save.suffix.lower() not in _PICTURES:
        raise InputError(f"{save}: the diagram is saved as .png, .pdf or .svg.")
    exam = read_questions(file)
    grades = grading.grade(exam, read_answers(answers, exam))
    if save is not None:
        from epcaw_sim.experiments.drawing import draw_as

        with replacing(save, _PICTURES[save.suffix.lower()]) as draft:
            draft.write_bytes(draw_as(showing.as_chart(grades), save.suffix.lower()[1:]))
    if as_json:
        print(json.dumps(showing.as_json(grades)))
    else:
        print(*showing.as_tables(grades), sep="\n\n")
