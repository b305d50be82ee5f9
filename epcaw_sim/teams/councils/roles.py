"""A sitting with a language model in every role."""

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
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.protocol import Resolution, Stage, at_once
from epcaw_sim.teams.councils.selection import Ballot, mean
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.asking import Answer, Question, Talk
from epcaw_sim.teams.llm.layout import lay_out
from epcaw_sim.teams.llm.memory import RoleMemory
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.quoting import SENTENCE_LENGTH, bounded, quoted
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.llm.view import Wording, describe, plan_line, robot_line

ROLES = ("planner", "executor", "diagnoser")
_HELPERS = 3  # free robots that a plan may send: the nearest


@dataclass
class Roles:
    """One robot's. They share its evidence, and each has its own part of its memory."""

    robot: int
    context: PlanningContext
    words: Wording
    prompts: Prompts
    settings: LanguageSettings
    rates: str
    memory: RoleMemory

    @property
    def names(self) -> tuple[str, ...]:
        council = self.settings.council
        return ROLES if council.roles else ("solo" if council.size == 1 else "member",)

    def question(
        self,
        role: str,
        task: str,
        form: forms.Form,
        about: Sequence[Plan] = (),
        also: Sequence[int] = (),
        /,
        **fields: object,
    ) -> Question:
        """Its view has the facts that the plans `about` assume, and those in `also`."""
        assumed = [*also, *(assumption.fact for plan in about for assumption in plan.assumptions)]
        view = describe(self.words, self.context.views, self.robot, self.settings.beliefs, assumed)
        view = f"{self.rates}\n\n{view}".lstrip()
        fields |= {"view": view, "memory": self.memory.of(role), "form": form.outline}
        return Question(self.robot, role, task, self.prompts.fill(task, **fields), form)

    def diagnose(self, plan: Plan, overruled: Plan, outcome: str) -> Talk[str]:
        told = {"plan": plan_line(self.words, plan), "overruled": plan_line(self.words, overruled)}
        form = forms.sentence("constraint")
        (answer,) = yield [self.question("diagnoser", "diagnose", form, outcome=outcome, **told)]
        return bounded(answer["constraint"], SENTENCE_LENGTH)


class RoleSitting:
    def __init__(self, roles: Roles) -> None:
        self._roles, self._context, self._words = roles, roles.context, roles.words
        self._council = roles.settings.council
        self._slate: list[Plan] = []
        # (plans, roles) from 1 to 5: each role's scores, and the mean that it predicts of its peers
        self._grades = self._predicted = np.ones((1, 1))

    def generate(self) -> Stage[bool]:
        """A robot that carries its item has one plan, and a product out of stock has none."""
        context, words, robot = self._context, self._words, self._roles.robot
        state = context.views.robots[robot]
        chosen = [(robot, int(state.load), 0)]
        if state.load == NONE:
            stock = map(int, items_of(words.site, state.product))
            free = [
                item for item in stock if is_available(context.known, context.commitments, item)
            ]
            if not free:
                return False
            chosen = yield from self._propose([words.items[item] for item in free])
        plans = (lay_out(context, robot, *choice) for choice in dict.fromkeys(chosen))
        self._slate = [plan for plan in plans if plan is not None]
        return len(self._slate) > 0

    def evaluate(self) -> Stage[None]:
        roles, slate = self._roles, self._slate
        if len(slate) == 1:
            return
        names = list(ascii_uppercase[: len(slate)])
        lines = [self._with_assumptions(plan) for plan in slate]
        if self._council.critic:
            ask = partial(roles.question, "critic", "criticise", forms.sentence("flaw"))
            flaws = yield [ask([plan], plan=line) for plan, line in zip(slate, lines, strict=True)]
            said = (quoted(answer["flaw"]) for answer in flaws)
            lines = [f"{a} The critic says: {b}" for a, b in zip(lines, said, strict=True)]
        plans = "\n".join(f"{name}: {line}" for name, line in zip(names, lines, strict=True))
        predicts = self._council.selection == "ips"
        peers = {role: [r for r in roles.names if r != role and predicts] for role in roles.names}
        questions = []
        for role, others in peers.items():
            predict = (
                roles.prompts.fill("predict", peers=" and the ".join(others)) if others else ""
            )
            form = forms.scores(names, others)
            questions.append(
                roles.question(role, "score", form, slate, plans=plans, predict=predict)
            )
        answers = dict(zip(roles.names, (yield questions), strict=True))

        def table(keys: Callable[[str], Sequence[str]]) -> Array:
            marks = [[[answers[r][n][key] for key in keys(r)] for r in answers] for n in names]
            return np.mean(marks, axis=-1)

        self._grades = table(lambda role: ["score"])
        self._predicted = table(lambda role: peers[role] or ["score"])

    def settle_disputes(self) -> Stage[bool]:
        """The roles hold the same evidence, so none can be another's witness."""
        return at_once(False)

    def ballot(self) -> Ballot:
        """Every plan is given the same thrift, so that the replies alone decide."""
        expected, thrift = np.log(self._predicted).mean(axis=1), np.ones(len(self._slate))
        return Ballot((self._grades - 1) / 4, expected, thrift, self._council.mean_weight)

    def resolve(self, winner: int) -> Stage[Resolution]:
        own = self._grades[:, 0].tolist()
        overruled = None if own[winner] == max(own) else self._slate[own.index(max(own))]
        plan = yield from self._state(self._slate[winner])
        return Resolution(plan, overruled, self._vote(winner) if self._grades.size > 1 else None)

    def _propose(self, items: list[str]) -> Talk[list[tuple[int, int, int]]]:
        """The robot, item and zone of each proposal."""
        roles, words, robot = self._roles, self._words, self._roles.robot
        helpers = self._helpers() if self._context.may_hand_over(robot) else []
        choices, count = [f"Items: {', '.join(map(quoted, items))}."], self._council.candidates
        if helpers:
            choices.append(f"A plan's robot is you, {robot}, or one of these, which are free:")
            choices += [f"- {robot_line(words, self._context.views, peer)}" for peer in helpers]
        form = forms.proposals(items, words.zones, [robot, *helpers], count)
        listed = "\n".join(choices)
        question = roles.question(roles.names[0], "propose", form, count=count, choices=listed)
        (answer,) = yield [replace(question, stated=self._places_stated)]
        return [(plan.get("robot", robot), *self._place(plan)) for plan in answer["plans"]]

    def _vote(self, winner: int) -> Vote:
        shares, roles = self.ballot().scores, self._roles
        scores = tuple(map(tuple, shares.tolist()))
        plans = tuple(
            replace(plan, probability=float(share), assumptions=())
            for plan, share in zip(self._slate, shares.mean(axis=1), strict=True)
        )
        order = int(self._context.views.robots["order"][roles.robot])
        members = (roles.robot,) * len(roles.names)
        return Vote(order, members, plans, scores, scores, (), winner, roles=roles.names)

    def _state(self, plan: Plan) -> Talk[Plan]:
        """Every probability in the plan that is declared is the model's."""
        roles, words = self._roles, self._words
        names = {claim: f"a{number}" for number, claim in enumerate(_claims(plan), 1)}
        listed = "\n".join(f"{name}: {words.claim(*claim)}" for claim, name in names.items())
        form = forms.percents([*names.values(), "success"])
        fields = {"plan": plan_line(words, plan), "assumptions": listed or "None."}
        question = roles.question(roles.names[0], "commit", form, [plan], **fields)

        def stated(answer: Answer) -> list[Assumption]:
            return [Assumption(*claim, answer[name] / 100) for claim, name in names.items()]

        (answer,) = yield [replace(question, stated=stated)]
        assumptions = tuple(
            replace(each, probability=answer[names[each.fact, each.value]] / 100)
            for each in plan.assumptions
        )
        return replace(plan, probability=answer["success"] / 100, assumptions=assumptions)

    def _with_assumptions(self, plan: Plan) -> str:
        claims = ", ".join(self._words.claim(*claim) for claim in _claims(plan))
        return f"{plan_line(self._words, plan)}. It assumes: {claims}."

    def _helpers(self) -> list[int]:
        cells = self._words.site.cells[self._context.views.robots["cell"]]
        free, here = np.flatnonzero(self._context.commitments.free), cells[self._roles.robot]
        return sorted(free.tolist(), key=lambda robot: apart(cells[robot], here))[:_HELPERS]

    def _place(self, proposal: Answer) -> tuple[int, int]:
        return self._words.items.index(proposal["item"]), self._words.zones.index(proposal["zone"])

    def _places_stated(self, answer: Answer) -> list[Assumption]:
        """A statement that one reply repeats counts once."""
        said = (Assumption(*self._place(plan), plan["percent"] / 100) for plan in answer["plans"])
        return list(dict.fromkeys(said))


def _claims(plan: Plan) -> list[tuple[int, int]]:
    """A gate that is passed twice is one claim."""
    return list(dict.fromkeys((each.fact, each.value) for each in plan.assumptions))


def against_predictions(ballot: Ballot) -> Array:
    """`ips` with real predictions: here `by_ledger` is the mean of their logarithms."""
    surprise = np.log(1 + 4 * ballot.scores).mean(axis=1) - ballot.by_ledger
    return np.round(surprise, 9) + 1e-10 * mean(ballot)
