"""Events in plain words."""

from typing import NamedTuple

from epcaw_sim.core import events
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.frame import LEAST_PERCENT, Header
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.render.theme import BAD, BELIEF, DIM, GOOD, LEDGER, POSTERIOR, Colour

_HANDLING = {
    "absent": "reached for {}, and the rack was empty",
    "too_heavy": "found {} too heavy to lift",
    "slipped": "let {} slip",
    "held": "picked up {}",
    "delivered": "delivered {} on time",
    "delivered_late": "delivered {} late",
    "rejected": "handed in {} as done, and the dock rejected it",
    "passed_check": "checked {} in full: it is genuine",
    "failed_check": "checked {} in full, and set it aside: it is a look-alike",
    # Only a player's keys lead to these, and no log has them.
    "out_of_reach": "tried to pick, but it is not beside its item's rack",
    "grip_not_ready": "tried to pick, but its grip has not yet recovered",
    "not_at_dock": "tried to hand in {}, but this is not its dock",
}
_MISHAPS = ("delivered_late", "rejected", "out_of_reach", "grip_not_ready", "not_at_dock")
_FAILED_PICKS = ("absent", "too_heavy", "slipped")
_MARKS = {
    "delivered": ("tick", GOOD),
    **dict.fromkeys(_MISHAPS, ("cross", BAD)),
    **dict.fromkeys(_FAILED_PICKS, ("disc", BAD)),
}
_CAUSES = {
    "communication": "its handover didn't get through",
    "execution": "its grip slipped",
    "coordination": "no assumption was false, but it was held up or gave up",
    "epistemic": "there was never time for it",
}


class Sentence(NamedTuple):
    text: str
    robots: tuple[int, ...]  # who took part, and so knows of it
    icon: str = "disc"
    colour: Colour = DIM
    private: bool = False  # told only while the view is on one of its robots


def printable(text: str) -> str:
    """Names come from files, and a control character in one would upset a font or a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def percent(share: float) -> str:
    return f"{share:.0%}"


def kept_percent(figure: int) -> str:
    """One from a frame, which keeps a faint chance as 0."""
    return f"{figure}%" if figure else f"<{LEAST_PERCENT}%"


def sentence(header: Header, event: events.Event, blind: bool = False) -> Sentence | None:
    """None for an event that another already tells of. If `blind`, no hidden truth is told."""
    match event:
        case events.OrderDealt(robot=robot):
            wanted = header.products[event.product]
            text = f"robot {robot} got an order for {wanted}, due at step {event.deadline}"
            return Sentence(text, (robot,))
        case events.DeadlineMissed(robot=robot, refused=True):
            return Sentence(f"robot {robot} refused its order", (robot,), "refusal", BAD)
        case events.DeadlineMissed(robot=robot):
            return Sentence(f"robot {robot} missed its deadline", (robot,), "cross", BAD)
        case events.QuestionAsked(robot=robot):
            text = f"robot {robot} asked the supervisor about {header.facts[event.fact].name}"
            return Sentence(text, (robot,), "question", POSTERIOR)
        case events.QuestionAnswered(robot=robot, fact=fact, value=value):
            said = "it has been picked" if value is None else claim(header, fact, value)
            text = f"the supervisor told robot {robot}: {said}"
            return Sentence(text, (robot,), "question", POSTERIOR)
        case events.ItemHandled(robot=robot):
            what = _HANDLING.get(event.outcome, "handled {}").format(header.items[event.item])
            mark = _MARKS.get(event.outcome, ("disc", DIM))
            return Sentence(f"robot {robot} {what}", (robot,), *mark)
        case events.ModelCalled(call=call) if call.status in ("invalid", "capped"):
            text = f"robot {call.robot} got no answer from its {call.role}: {call.problem[:200]}"
            return Sentence(text, (call.robot,), "cross", BAD)
        case events.CouncilVoted(vote=vote):
            return Sentence(_vote(header, vote), vote.members, "vote", BELIEF)
        case events.PlanDeclared(plan=plan):
            who = "heads" if plan.robot == plan.planner else f"sends robot {plan.robot}"
            where = f"to {header.zones[plan.zone]} for {header.items[plan.item]}"
            text = f"robot {plan.planner} {who} {where}: {percent(plan.probability)} sure"
            mark = ("disc", DIM) if plan.robot == plan.planner else ("handover", LEDGER)
            return Sentence(text, (plan.planner, plan.robot), *mark)
        case events.PlanEnded(verdict=verdict) if not verdict.success:
            judgement = " (miscalibrated)" if verdict.miscalibrated and not blind else ""
            text = _failure(header, verdict, blind) + judgement
            return Sentence(text, (verdict.robot,), "cross", BAD)
        case events.PlanEnded(verdict=verdict) if verdict.miscalibrated and not blind:
            text = f"robot {verdict.robot}'s plan succeeded, though it was miscalibrated"
            return Sentence(text, (verdict.robot,), "disc", LEDGER)
        case events.RulesLearned(robot=robot) if event.rules:
            text = f"robot {robot} revised its rules: {event.rules[0]}"
            more = f" (and {len(event.rules) - 1} more)" if len(event.rules) > 1 else ""
            return Sentence(text + more, (robot,), "posterior", POSTERIOR, private=True)
    return None


def claim(header: Header, fact: int, value: int) -> str:
    """Such as "red is in East" or "gate 2 is open"."""
    return f"{header.facts[fact].name} is {_value(header, fact, value)}"


def blame(verdict: Verdict) -> str:
    """The cause, or its explanation if it has one."""
    if verdict.cause == "communication":
        return "a lost message"
    return (verdict.explanation or verdict.cause or "unknown").replace("_", " ")


def _value(header: Header, fact: int, value: int) -> str:
    name = header.facts[fact].values[value]
    return f"in {name}" if fact < len(header.items) and value < len(header.zones) else name


def _vote(header: Header, vote: Vote) -> str:
    plan = vote.plans[vote.winner]
    heard = sorted({robot for robot, _ in vote.witnesses})
    who = f"robot{'s' * (len(heard) > 1)} {', '.join(map(str, heard))}"
    check = "" if vote.scout is None else f"; robot {vote.scout} checks first"
    choice = f"chose {header.zones[plan.zone]} for {header.items[plan.item]}"
    if vote.roles:
        return f"robot {vote.members[0]}'s model {choice}"
    return f"the council {f'heard {who} and ' if heard else ''}{choice}{check}"


def _failure(header: Header, verdict: Verdict, blind: bool) -> str:
    where = f"{header.zones[verdict.zone]} for {header.items[verdict.item]}"
    went = f"robot {verdict.robot} went to {where}"
    if blind:
        return f"{went}, and the plan failed"
    if verdict.fact is None or verdict.assumed is None or verdict.actual is None:
        why = _CAUSES.get(verdict.cause or "", "it failed")
        return f"{went}: {percent(verdict.probability)} sure; {why}: {blame(verdict)}"
    about = (
        "" if verdict.fact == verdict.item else f" {claim(header, verdict.fact, verdict.assumed)}"
    )
    sure = f"{percent(verdict.stated or 0)} sure{about}, record {verdict.record_age} steps old"
    return (
        f"{went}: {sure}; it was {_value(header, verdict.fact, verdict.actual)}: {blame(verdict)}"
    )
