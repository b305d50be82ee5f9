"""Why a plan failed: whether it was miscalibrated, and what would have saved it."""

from typing import NamedTuple

from epcaw_sim.core.events import DeadlineMissed, PlanEnded
from epcaw_sim.core.frame import Header
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.render import theme
from epcaw_sim.render.event_index import FailureEvent, since
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import blame, claim, percent

_RECENT = 50  # steps for which a failure is explained
# Before 0.2.0, a log's explanations compared the three probabilities, and not plans.
_OLDER_MEANINGS = {
    "overconfidence": "It was surer than its own evidence allowed.",
    "missing information": "Another robot knew better.",
    "bad luck": "The odds that it gave were fair.",
}
_REMEDIES = {
    "overconfidence": "judging its own evidence rightly",
    "missing information": "the evidence that other robots held",
    "bad luck": "luck, more than anyone's evidence",
    "a lost message": "a message that never arrived",
    "execution": "a grip that held",
    "coordination": "not being held up or dropped",
}
_NOTABLE_LOSS = 0.05
_NO_GOOD_PLAN = "What would have saved it: only luck. No plan was as good as it looked."
_JUDGEMENTS = {
    None: ("", ""),
    True: ("miscalibrated", "It stated an assumption over 20 points above its own evidence."),
    False: ("not miscalibrated", "It stated nothing over 20 points above its own evidence."),
}


class Bar(NamedTuple):
    name: str
    share: float
    figure: str
    colour: theme.Colour


class Bars(NamedTuple):
    title: str
    bars: tuple[Bar, ...]


class Diagnosis(NamedTuple):
    title: str
    note: str
    meaning: str
    blame: str = ""  # empty if there is no failure to explain
    miscalibrated: bool | None = None
    judgement: str = ""
    grounds: str = ""  # of the judgement
    figures: tuple[Bars, ...] = ()


def failure_to_explain(scene: Scene) -> FailureEvent | None:
    """The plan that was jumped to, from when it is made. Otherwise one of the events beside it.

    Of the last order to go wrong, that is the plan that was trusted most: the long shots that
    follow it say little.
    """
    look, failures = scene.look, scene.event_index.failures
    jumped = look.failure if look.failure is not None and look.failure in failures else None
    if isinstance(jumped, PlanEnded):
        return jumped
    recent = [
        event
        for event in since(failures, scene.step, _RECENT)
        if look.robot is None or robot_of(event) == scene.robot
    ]
    if not recent:
        return None
    last = jumped or recent[0]
    plans = (e for e in recent if isinstance(e, PlanEnded) and _order(e) == _order(last))
    return max(plans, key=lambda event: event.verdict.probability, default=last)


def robot_of(failure: FailureEvent) -> int:
    return failure.verdict.robot if isinstance(failure, PlanEnded) else failure.robot


def moments(failure: FailureEvent) -> tuple[int, int]:
    """The first steps to show its plan, and its failure."""
    if isinstance(failure, PlanEnded):
        return failure.verdict.committed + 1, failure.step
    return failure.step, failure.step


def diagnosis(scene: Scene) -> Diagnosis:
    event = failure_to_explain(scene)
    if event is None:
        whose = "" if scene.look.robot is None else f" for robot {scene.robot}"
        lately = f"in the last {_RECENT} steps" if scene.step > _RECENT else "yet"
        return Diagnosis("Failures", "", f"Nothing has failed{whose} {lately}.")
    title = "Why it failed"
    note = f"robot {robot_of(event)}, at step {event.step}"
    if isinstance(event, DeadlineMissed):
        if event.refused:
            return Diagnosis(title, note, "It gave the order up before its deadline.", "Refused")
        return Diagnosis(title, note, "The deadline came with no plan under way.", "Out of time")
    verdict, name = event.verdict, blame(event.verdict)
    meaning = f"What would have saved it: {_REMEDIES[name]}." if name in _REMEDIES else ""
    if name == "bad luck" and (verdict.lost_to_luck or 0) < -_NOTABLE_LOSS:
        meaning = _NO_GOOD_PLAN
    if not scene.header.own_posteriors:
        meaning = _OLDER_MEANINGS.get(name, meaning)
    groups = _chances(scene.header, verdict), _losses(verdict)
    judged = verdict.miscalibrated
    figures = tuple(group for group in groups if group.bars)
    return Diagnosis(title, note, meaning, name.capitalize(), judged, *_JUDGEMENTS[judged], figures)


def _order(failure: FailureEvent) -> int:
    return failure.verdict.order if isinstance(failure, PlanEnded) else failure.order


def _chances(header: Header, verdict: Verdict) -> Bars:
    assumed = "there is time"
    if verdict.fact is not None and verdict.assumed is not None:
        assumed = claim(header, verdict.fact, verdict.assumed)
    accounts = (
        ("as stated", verdict.stated, theme.BELIEF),
        ("on its evidence", verdict.warranted, theme.DIM),
        ("on everyone's", verdict.posterior, theme.POSTERIOR),
    )
    bars = (Bar(name, p, percent(p), colour) for name, p, colour in accounts if p is not None)
    return Bars(f"Chance that {assumed}:", () if verdict.stated is None else tuple(bars))


def _losses(verdict: Verdict) -> Bars:
    losses = (
        ("misjudgement", verdict.lost_to_misjudgement, theme.BELIEF),
        ("missing information", verdict.lost_to_missing_information, theme.POSTERIOR),
        ("luck", verdict.lost_to_luck, theme.TRUTH),
    )
    bars = (Bar(name, x, f"{x:z.2f}", colour) for name, x, colour in losses if x is not None)
    return Bars("The plan's worth, out of 1, lost to:", tuple(bars))
