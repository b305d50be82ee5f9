"""EPC-AW for one order, with a model in every role: generate, evaluate, select, state, diagnose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_uppercase

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.core.site import apart, items_of
from epcaw_sim.planning.candidates import is_available
from epcaw_sim.planning.council import Floor
from epcaw_sim.planning.selection import RULES, Ballot, mean, select
from epcaw_sim.planning.workflow import Choice
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.asking import Answer, Question, Talk
from epcaw_sim.teams.llm.layout import lay_out
from epcaw_sim.teams.llm.memory import Memory
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.quoting import SENTENCE_LENGTH, bounded, quoted
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.llm.view import Wording, describe, plan_line, robot_line

ROLES = ("planner", "executor", "diagnoser")
_HELPERS = 3  # free robots that a plan may send: the nearest


@dataclass
class Mind:
    """One robot's roles. They share its evidence, and each has its own part of its memory."""

    robot: int
    floor: Floor
    words: Wording
    prompts: Prompts
    settings: LanguageSettings
    memory: Memory

    @property
    def roles(self) -> tuple[str, ...]:
        return ROLES if self.settings.council.roles else ("solo",)

    def plan(self, delegates: bool) -> Talk[tuple[Choice, Vote | None] | None]:
        slate = yield from self._generate(delegates)
        if not slate:
            return None
        winner, favourite, vote = 0, 0, None
        if len(slate) > 1:
            grades, predicted = yield from self._evaluate(slate)
            winner, vote = self._select(slate, grades, predicted)
            own = grades[:, 0].tolist()
            favourite = winner if own[winner] == max(own) else own.index(max(own))
        plan = yield from self._state(slate[winner])
        return Choice(plan, None if winner == favourite else slate[favourite]), vote

    def diagnose(self, plan: Plan, overruled: Plan, outcome: str) -> Talk[str]:
        fields = {"plan": self.told(plan), "overruled": self.told(overruled), "outcome": outcome}
        form = forms.sentence("constraint")
        (answer,) = yield [self._question("diagnoser", "diagnose", form, **fields)]
        return bounded(answer["constraint"], SENTENCE_LENGTH)

    def told(self, plan: Plan) -> str:
        return plan_line(self.words, plan)

    def _generate(self, delegates: bool) -> Talk[list[Plan]]:
        """A robot that carries its item has one plan, and a product out of stock has none."""
        views, words, robot = self.floor.views, self.words, self.robot
        state, known = views.robots[robot], views._knowledge
        chosen = [(robot, int(state.load), 0)]
        if state.load == NONE:
            stock = map(int, items_of(words.site, state.product))
            items = [
                words.items[i] for i in stock if is_available(known, self.floor.commitments, i)
            ]
            if not items:
                return []
            helpers, count = self._helpers() * delegates, self.settings.council.candidates
            choices = [f"Items: {', '.join(map(quoted, items))}."]
            if helpers:
                choices.append(f"A plan's robot is you, {robot}, or one of these, which are free:")
                choices += [f"- {robot_line(words, views, helper)}" for helper in helpers]
            form = forms.proposals(items, words.zones, [robot, *helpers], count)
            question = self._question(
                self.roles[0], "propose", form, count=count, choices="\n".join(choices)
            )
            (answer,) = yield [replace(question, stated=self._places_stated)]
            chosen = [(plan.get("robot", robot), *self._place(plan)) for plan in answer["plans"]]
        plans = (lay_out(self.floor, robot, *choice) for choice in dict.fromkeys(chosen))
        return [plan for plan in plans if plan is not None]

    def _evaluate(self, slate: list[Plan]) -> Talk[tuple[Array, Array]]:
        """(plans, roles) twice: each role's scores, and the mean that it predicts of its peers."""
        council, names = self.settings.council, list(ascii_uppercase[: len(slate)])
        lines = [self._with_assumptions(plan) for plan in slate]
        if council.critic:
            ask = partial(self._question, "critic", "criticise", forms.sentence("flaw"))
            flaws = yield [ask([plan], plan=line) for plan, line in zip(slate, lines, strict=True)]
            said = (quoted(answer["flaw"]) for answer in flaws)
            lines = [f"{a} The critic says: {b}" for a, b in zip(lines, said, strict=True)]
        plans = "\n".join(f"{name}: {line}" for name, line in zip(names, lines, strict=True))
        predicts = council.selection == "ips"
        peers = {role: [r for r in self.roles if r != role and predicts] for role in self.roles}
        questions = []
        for role, others in peers.items():
            predict = self.prompts.fill("predict", peers=" and the ".join(others)) if others else ""
            form = forms.scores(names, others)
            questions.append(
                self._question(role, "score", form, slate, plans=plans, predict=predict)
            )
        answers = dict(zip(self.roles, (yield questions), strict=True))

        def table(keys: Callable[[str], Sequence[str]]) -> Array:
            marks = [[[answers[r][n][key] for key in keys(r)] for r in answers] for n in names]
            return np.mean(marks, axis=-1)

        return table(lambda role: ["score"]), table(lambda role: peers[role] or ["score"])

    def _select(self, slate: list[Plan], grades: Array, predicted: Array) -> tuple[int, Vote]:
        council, shares = self.settings.council, (grades - 1) / 4
        rule = _against_predictions if council.selection == "ips" else RULES[council.selection]
        # Every plan is given the same thrift, so that the replies alone decide.
        expected, thrift = np.log(predicted).mean(axis=1), np.ones(len(slate))
        winner = select(rule, Ballot(shares, expected, thrift, council.mean_weight), council.floor)
        scores = tuple(map(tuple, shares.tolist()))
        plans = tuple(
            replace(plan, probability=float(share), assumptions=())
            for plan, share in zip(slate, shares.mean(axis=1), strict=True)
        )
        order, members = self.floor.views.robots[self.robot].order, (self.robot,) * len(self.roles)
        return winner, Vote(
            int(order), members, plans, scores, scores, (), winner, roles=self.roles
        )

    def _state(self, plan: Plan) -> Talk[Plan]:
        """Every probability in the plan that is declared is the model's."""
        names = {claim: f"a{number}" for number, claim in enumerate(_claims(plan), 1)}
        listed = "\n".join(f"{name}: {self.words.claim(*claim)}" for claim, name in names.items())
        form = forms.percents([*names.values(), "success"])
        question = self._question(
            self.roles[0],
            "commit",
            form,
            [plan],
            plan=self.told(plan),
            assumptions=listed or "None.",
        )

        def stated(answer: Answer) -> list[Assumption]:
            return [Assumption(*claim, answer[name] / 100) for claim, name in names.items()]

        (answer,) = yield [replace(question, stated=stated)]
        assumptions = tuple(
            replace(each, probability=answer[names[each.fact, each.value]] / 100)
            for each in plan.assumptions
        )
        return replace(plan, probability=answer["success"] / 100, assumptions=assumptions)

    def _question(
        self,
        role: str,
        task: str,
        form: forms.Form,
        about: Sequence[Plan] = (),
        /,
        **fields: object,
    ) -> Question:
        assumed = (assumption.fact for plan in about for assumption in plan.assumptions)
        view = describe(self.words, self.floor.views, self.robot, self.settings.beliefs, assumed)
        fields |= {"view": view, "memory": self.memory.of(role), "form": form.outline}
        return Question(self.robot, role, task, self.prompts.fill(task, **fields), form)

    def _with_assumptions(self, plan: Plan) -> str:
        claims = ", ".join(self.words.claim(*claim) for claim in _claims(plan))
        return f"{self.told(plan)}. It assumes: {claims}."

    def _helpers(self) -> list[int]:
        cells = self.words.site.cells[self.floor.views.robots["cell"]]
        free = np.flatnonzero(self.floor.commitments.free).tolist()
        return sorted(free, key=lambda robot: apart(cells[robot], cells[self.robot]))[:_HELPERS]

    def _place(self, proposal: Answer) -> tuple[int, int]:
        return self.words.items.index(proposal["item"]), self.words.zones.index(proposal["zone"])

    def _places_stated(self, answer: Answer) -> list[Assumption]:
        """A statement that one reply repeats counts once."""
        said = (Assumption(*self._place(plan), plan["percent"] / 100) for plan in answer["plans"])
        return list(dict.fromkeys(said))


def _claims(plan: Plan) -> list[tuple[int, int]]:
    """A gate that is passed twice is one claim."""
    return list(dict.fromkeys((each.fact, each.value) for each in plan.assumptions))


def _against_predictions(ballot: Ballot) -> Array:
    """`ips` with real predictions: here `by_ledger` is the mean of their logarithms."""
    surprise = np.log(1 + 4 * ballot.scores).mean(axis=1) - ballot.by_ledger
    return np.round(surprise, 9) + 1e-10 * mean(ballot)
