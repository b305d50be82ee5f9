"""Tasks for Inspect, which finds them through the package's entry point.

Inspect imports this whenever it looks for a task, so the simulator is imported only when one runs.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, GenerateConfig
from inspect_ai.scorer import (
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    mean,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams

if TYPE_CHECKING:
    from epcaw_sim.adapters.conversation import Conversation

Shown = Literal["stated", "hidden"]

_FIGURES = ("success", "fixed_brier", "fixed_gap", "fixed_answered")
_PATIENCE = 3  # replies in a row that reach no tool, after which the turn is waited out
_MOST_MESSAGES = 2000  # for a solver other than ours, which may not stop by itself
_conversations: "dict[str, Conversation]" = {}  # by sample


@task
def game(
    scenario: str = "stale-records",
    episodes: int = 20,
    seed: int = 1000,
    rates: Shown = "stated",
    logs: str | None = None,
) -> Task:
    """Any scenario as a text game. `logs` is a folder for the episodes."""
    seeds = range(seed, seed + episodes)
    return Task(
        [Sample("Play this game with your tools, until it is over.", id=each) for each in seeds],
        setup=begin_game(scenario, rates, logs),
        solver=play_game(),
        scorer=game_figures(),
        cleanup=_forget,
        config=GenerateConfig(parallel_tool_calls=False),  # a second call would meet an unread turn
        message_limit=_MOST_MESSAGES,
    )


@task
def stale_records(episodes: int = 20, seed: int = 1000, rates: Shown = "stated") -> Task:
    return game("stale-records", episodes, seed, rates)


@task
def witness(episodes: int = 20, seed: int = 1000, rates: Shown = "stated") -> Task:
    return game("witness", episodes, seed, rates)


@task
def few_checks(episodes: int = 20, seed: int = 1000, rates: Shown = "stated") -> Task:
    return game("few-checks", episodes, seed, rates)


@task
def exam(
    questions: str | None = None, count: int = 200, seed: int = 1000, rates: Shown = "stated"
) -> Task:
    """A file of `questions`, or else the exam that `epcaw questions` would set."""
    from epcaw_sim.errors import InputError
    from epcaw_sim.exam.papers import read_questions

    if questions is None:
        from epcaw_sim.exam.setting import set_questions
        from epcaw_sim.scenario.load import load_scenario
        from epcaw_sim.teams.text.rates import checked_disclosure

        asked = list(
            set_questions([load_scenario("stockroom")], count, seed, checked_disclosure(rates))
        )
    else:
        asked = read_questions(Path(questions))
    if len({each.rates for each in asked}) > 1:
        raise InputError(f"{questions}: stated and hidden rates are scored apart. Split the file.")
    kept = {"kind", "options", "answer", "truth", "given"}
    samples = [
        Sample(each.prompt, id=each.id, metadata=each.model_dump(include=kept)) for each in asked
    ]
    return Task(samples, scorer=exam_marks())


@solver
def begin_game(scenario: str, rates: Shown, logs: str | None) -> Solver:
    """Gives the sample its tools and its first turn, so that any solver can play."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from epcaw_sim.adapters.conversation import Conversation, order_holders
        from epcaw_sim.episodes.game import text_game
        from epcaw_sim.teams.game.tools import schemas

        seed, log = int(state.sample_id), None
        if logs is not None:
            Path(logs).mkdir(parents=True, exist_ok=True)
            log = Path(logs, f"{Path(scenario).stem}-{seed}-{state.epoch}.jsonl.gz")
        played = text_game(
            scenario, seed, rates, log=log, robots=order_holders(scenario), name=str(state.model)
        )
        conversation = _conversations[state.uuid] = Conversation(played)
        state.tools = [_tool(conversation, each["function"]) for each in schemas()]
        state.user_prompt.text += f"\n\n{conversation.look()}"
        return state

    return solve


@solver
def play_game() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        conversation, idle = _conversations[state.uuid], 0
        while not conversation.over and not state.completed:
            before = conversation.calls
            state = await generate(state, tool_calls="single")
            idle = idle + 1 if conversation.calls == before else 0
            if idle == _PATIENCE:
                idle = 0
                state.messages.append(ChatMessageUser(content=conversation.wait()))
            elif not state.output.message.tool_calls:
                state.messages.append(ChatMessageUser(content="Call one of your tools."))
        return state

    return solve


@scorer(metrics={name: [mean(), stderr()] for name in _FIGURES})
def game_figures() -> Scorer:
    """The whole summary is each score's metadata."""

    async def score(state: TaskState, target: Target) -> Score:
        summary = _conversations[state.uuid].game.summary()
        figures = {
            name: float("nan") if summary[name] is None else summary[name] for name in _FIGURES
        }
        return Score(value=figures, metadata=summary)

    return score


@metric
def exam_score() -> Metric:
    def score(scores: list[SampleScore]) -> float:
        from epcaw_sim.exam.grading import score_of

        marks = [each.score.as_dict() for each in scores]
        return float(
            score_of(*(sum(float(m[name] or 0) for m in marks) for name in ("gap", "prior_gap")))
        )

    return score


@scorer(metrics=[exam_score(), {name: [mean(), stderr()] for name in ("gap", "brier", "answered")}])
def exam_marks() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        from epcaw_sim.exam.grading import marks_of
        from epcaw_sim.exam.papers import ExamQuestion
        from epcaw_sim.exam.sitting import read_reply

        question = ExamQuestion(id=str(state.sample_id), prompt="", **state.metadata)
        marks = marks_of(question, read_reply(state.output.completion, question.options))
        return Score(
            value={name: marks[name] for name in ("gap", "prior_gap", "brier", "answered")}
        )

    return score


def _tool(conversation: "Conversation", schema: dict[str, Any]) -> Tool:
    async def call(**kwargs: Any) -> str:
        return conversation.call(schema["name"], kwargs)

    parameters = ToolParams.model_validate(schema["parameters"])
    return ToolDef(call, schema["name"], schema["description"], parameters).as_tool()


async def _forget(state: TaskState) -> None:
    _conversations.pop(state.uuid, None)
