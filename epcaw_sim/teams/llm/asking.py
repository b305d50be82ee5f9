"""Puts questions to the model: together, from the cache, within the caps, and with retries.

Questions go in rounds, and all counting is done between them. So which call meets a cap, and the
order of the log, never depend on which reply came back first. A round ends only when the model has
replied to all of it, so a failure of the server is never counted.
"""

import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue
from threading import Thread
from time import sleep
from typing import Any, TypeAlias, TypeVar

from epcaw_sim.core.decision import Call
from epcaw_sim.core.plans import Assumption
from epcaw_sim.errors import InputWarning
from epcaw_sim.teams.llm.cache import Cache
from epcaw_sim.teams.llm.forms import Form, Unusable
from epcaw_sim.teams.llm.overlap import queueing, waiting
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.quoting import quoted
from epcaw_sim.teams.llm.rehearsal import is_rehearsal, stand_in
from epcaw_sim.teams.llm.request import request_for
from epcaw_sim.teams.llm.responses import Response, ServerFailure
from epcaw_sim.teams.llm.server import Server, Unreachable
from epcaw_sim.teams.llm.settings import LanguageSettings, RobotsModel
from epcaw_sim.teams.llm.spending import BYTES_PER_TOKEN, Purse, current_purse, tokens_in

T = TypeVar("T")
Answer: TypeAlias = dict[str, Any]

_LONGEST_WAIT = 60  # seconds


@dataclass(frozen=True)
class Question:
    robot: int
    role: str  # with none, there is no system message
    task: str
    text: str
    form: Form
    stated: Callable[[Answer], Sequence[Assumption]] = lambda answer: ()
    series: str = ""  # each is numbered by itself, so that a new one shifts no other's seeds


# Yields questions that don't depend on one another, and is sent their answers.
Talk: TypeAlias = Generator[list[Question], list[Answer], T]


@dataclass
class _Inquiry:
    question: Question
    respondent: RobotsModel
    server: Server
    key: dict[str, Any]  # by which the cache knows it
    request: dict[str, Any]  # the next to send
    tries: list[Response]  # those from the cache may be ahead of `calls`
    calls: list[Call] = field(default_factory=list)
    answer: Answer | None = None
    failure: ServerFailure | None = None  # of the latest sending


class Asker:
    """For one episode."""

    def __init__(self, settings: LanguageSettings, prompts: Prompts, seed: int) -> None:
        self._settings, self._prompts, self._seed = settings, prompts, seed
        self._cache = Cache(False if is_rehearsal() else settings.cache)
        self._asked: Counter[str] = Counter()  # by series
        self._calls = self._tokens = 0
        self._checked: set[tuple[Server, str]] = set()  # each with a model that it has
        self._warned = False
        self._log: list[Call] = []
        self.offline: Unreachable | None = None  # raised if the cache doesn't suffice

    def take_calls(self) -> list[Call]:
        calls, self._log = self._log, []
        return calls

    def hold(self, talks: Sequence[Talk[T]]) -> list[T | None]:
        """Run talks side by side. One with a question that goes unanswered ends, as None."""
        results: list[T | None] = [None] * len(talks)
        due: dict[int, Any] = dict.fromkeys(range(len(talks)))  # what to send to each
        while due:
            asked = {}
            for index, answers in due.items():
                try:
                    asked[index] = talks[index].send(answers)
                except StopIteration as end:
                    results[index] = end.value
            found = iter(self._ask([question for each in asked.values() for question in each]))
            given = {index: [next(found) for _ in each] for index, each in asked.items()}
            due = {index: answers for index, answers in given.items() if None not in answers}
        return results

    def _ask(self, questions: list[Question]) -> list[Answer | None]:
        inquiries = pending = [self._open(question) for question in questions]
        for attempt in range(self._settings.server.retries + 1):
            pending = self._within_caps([each for each in pending if each.answer is None])
            self._send([each for each in pending if len(each.tries) <= attempt])
            for inquiry in pending:
                self._judge(inquiry, inquiry.tries[attempt])
        for inquiry in inquiries:
            question, calls = inquiry.question, inquiry.calls
            if not calls:
                about = (question.robot, question.role, question.task, "")
                calls.append(Call(*about, status="capped", problem="the cap is reached"))
            elif inquiry.answer is None:
                calls[-1] = replace(calls[-1], status="invalid")
            self._log += calls
        if self.offline and inquiries:
            warnings.warn(
                "The server can't be reached, so the episode is played from the cache, and the "
                "fixed questions, which are not in it, are left out.",
                InputWarning,
                stacklevel=1,
            )
        return [inquiry.answer for inquiry in inquiries]

    def _open(self, question: Question) -> _Inquiry:
        prompts = self._prompts
        self._asked[question.series] += 1
        place = f"{self._seed} {self._asked[question.series]} {question.series}".rstrip()
        # Its own for each question, so that one prompt asked twice is two samples.
        seed = zlib.crc32(place.encode()) >> 1
        messages = [{"role": "user", "content": question.text}]
        if question.role:
            system = prompts.fill("system", role=prompts.fill(question.role))
            messages.insert(0, {"role": "system", "content": system})
        respondent = self._settings.of_robot(question.robot)
        request = request_for(respondent, messages, seed, question.task, question.form)
        key, server = request | {"retry": prompts.texts["retry"]}, Server(respondent.server.name)
        if not respondent.server.seed:
            key["sample"] = seed
        return _Inquiry(question, respondent, server, key, request, self._cache.load(server, key))

    def _within_caps(self, inquiries: list[_Inquiry]) -> list[_Inquiry]:
        calls, tokens = self._settings.max_calls, self._settings.max_tokens
        if tokens is not None and self._tokens >= tokens:
            return []
        return inquiries if calls is None else inquiries[: calls - self._calls]

    def _send(self, inquiries: list[_Inquiry]) -> None:
        """Gets a reply to each, or raises."""
        if not inquiries:
            return
        if self.offline:
            raise self.offline
        if is_rehearsal():
            for each in inquiries:
                each.tries.append(stand_in(_prompt_of(each.request), each.question.form))
            return
        with waiting():
            self._send_until_answered(inquiries, current_purse())

    def _send_until_answered(self, inquiries: list[_Inquiry], purse: Purse) -> None:
        options = self._settings.server
        retries = options.retries if options.outage_retries is None else options.outage_retries
        backoff = options.backoff
        models = {(each.server, each.respondent.model) for each in inquiries}
        while True:
            for server, model in models - self._checked:
                if server.check_model(model, options.timeout):
                    self._checked.add((server, model))
            _together(partial(self._fetch, purse), inquiries, options.concurrency)
            failures = [each.failure for each in inquiries if each.failure]
            inquiries = [each for each in inquiries if each.failure]
            if not failures:
                self._checked |= models  # they are up, and list no models if they haven't yet
                return
            if not retries:
                raise inquiries[0].server.outage(failures[0], inquiries[0].request)
            sleep(min(_LONGEST_WAIT, max(backoff, *(failure.wait for failure in failures))))
            retries, backoff = retries - 1, 2 * backoff

    def _fetch(self, purse: Purse, inquiry: _Inquiry) -> None:
        options, request = self._settings.server, inquiry.request
        asked = tokens_in(_prompt_of(request))
        # Numbers and a chat template may double a prompt's tokens.
        most = 2 * asked + inquiry.respondent.server.reply_tokens
        with purse.holding(most, options.timeout), queueing(inquiry.server) as ahead:
            # A small server takes its requests in turn, other episodes' too.
            timeout = options.timeout * (1 + ahead // options.concurrency)
            answer = inquiry.server.send(request, timeout)
            if isinstance(answer, ServerFailure):
                inquiry.failure = answer
                return
            written = answer.reply_tokens or tokens_in(answer.reasoning + answer.reply)
            purse.charge((answer.prompt_tokens or asked) + written)
            inquiry.failure = None
            inquiry.tries.append(answer)
            self._cache.save(inquiry.server, inquiry.key, inquiry.tries)

    def _judge(self, inquiry: _Inquiry, response: Response) -> None:
        question, messages = inquiry.question, inquiry.request["messages"]
        prompt = _prompt_of(inquiry.request)
        prompt_tokens = response.prompt_tokens or self._estimate(prompt)
        reply_tokens = response.reply_tokens or self._estimate(response.reasoning + response.reply)
        self._calls += 1
        self._tokens += prompt_tokens + reply_tokens
        problem = _unfinished(response)
        if not problem:
            try:
                inquiry.answer = question.form.read(response.reply)
            except Unusable as error:
                problem = str(error)
        inquiry.calls.append(
            Call(
                question.robot,
                question.role,
                question.task,
                prompt,
                response.reply,
                prompt_tokens,
                reply_tokens,
                "retried" if problem else "valid",
                problem,
                () if inquiry.answer is None else tuple(question.stated(inquiry.answer)),
                response.reasoning,
            )
        )
        if problem:
            text = f"{question.text}\n\n{self._prompts.fill('retry', problem=problem)}"
            inquiry.request["messages"] = [*messages[:-1], {"role": "user", "content": text}]
            if inquiry.respondent.server.seed:
                inquiry.request["seed"] ^= len(inquiry.calls)

    def _estimate(self, text: str) -> int:
        """Tokens."""
        if text and not self._warned:
            self._warned = True
            warnings.warn(
                f"The server counts no tokens, so they are estimated, at {BYTES_PER_TOKEN} bytes "
                "of text each, in the results and for team.max_tokens.",
                InputWarning,
                stacklevel=1,
            )
        return tokens_in(text)


def _prompt_of(request: dict[str, Any]) -> str:
    return "\n\n".join(message["content"] for message in request["messages"])


def _unfinished(response: Response) -> str:
    """Why a reply isn't worth reading, if it isn't."""
    if response.refused:
        reason = quoted(response.reply) if response.reply else "a content filter withheld it"
        return f"it was a refusal ({reason})"
    return "the reply was cut off" if response.cut_off else ""


def _together(work: Callable[[T], None], tasks: Sequence[T], limit: int) -> None:
    """An executor's threads would hold up an error or a Ctrl-C until every reply had come."""
    ended: SimpleQueue[Exception | None] = SimpleQueue()

    def run(task: T) -> None:
        try:
            work(task)
        except Exception as error:
            ended.put(error)
        else:
            ended.put(None)

    for index in range(len(tasks) + limit):
        if index >= limit and (failure := ended.get()):
            raise failure
        if index < len(tasks):
            Thread(target=run, args=(tasks[index],), daemon=True).start()
