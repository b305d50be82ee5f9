"""A vote as a table: each member's score for each plan."""

from itertools import islice
from statistics import fmean, pstdev
from typing import NamedTuple

from epcaw_sim.core.decision import Vote
from epcaw_sim.core.events import CouncilVoted
from epcaw_sim.core.frame import Header
from epcaw_sim.core.plans import Plan
from epcaw_sim.render.event_index import EventIndex, back_from, since
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import percent

NO_VOTE = "No vote has been held."
_RECENT = 50  # votes that are searched for one on the robot's order
_MOVED = 10  # points by which witnesses must move a score for it to be shown
_CORRECTED = 0.02  # the least correction that is worth a word


class Voter(NamedTuple):
    name: str
    short: str
    heard: bool


class ScoreCell(NamedTuple):
    share: float
    wordings: tuple[str, ...]  # the fullest first


class PlanRow(NamedTuple):
    labels: tuple[str, ...]  # the fullest first; at each length, no two plans are alike
    won: bool
    scores: tuple[ScoreCell, ...]
    spread: str


class VoteTable(NamedTuple):
    note: str
    unit: str
    voters: tuple[Voter, ...]
    rows: tuple[PlanRow, ...]  # the winner, and then by mean score
    witnesses: tuple[str, ...]  # wordings, the fullest first
    correction: str


def last_vote(scene: Scene) -> CouncilVoted | None:
    """The last on the robot's order, if there was one."""
    votes = list(islice(back_from(scene.event_index.votes, scene.step), _RECENT))
    if scene.look.blind:
        votes = [event for event in votes if scene.robot in event.vote.members]
    order = int(scene.row["order"])
    return next((e for e in votes if e.vote.order == order), votes[0] if votes else None)


def vote_table(event_index: EventIndex, event: CouncilVoted) -> VoteTable:
    header, vote = event_index.frame_store.header, event.vote
    heard = {robot for robot, _ in vote.witnesses}
    voters = [Voter(f"robot {robot}", f"r{robot}", robot in heard) for robot in vote.members]
    by_merit = sorted(
        range(len(vote.plans)), key=lambda row: (row != vote.winner, -fmean(vote.scores[row]))
    )
    labels = _labels(header, [vote.plans[row] for row in by_merit])
    return VoteTable(
        f"order {vote.order}, step {event.step}",
        "Grade from 1 to 5, by role" if vote.roles else "Chance of success, in %, by member",
        tuple([Voter(role, role, False) for role in vote.roles] or voters),
        tuple(_row(vote, *pair) for pair in zip(by_merit, labels, strict=True)),
        _witnesses(header, vote),
        _correction(event_index, event),
    )


def _row(vote: Vote, row: int, labels: tuple[str, ...]) -> PlanRow:
    scores = vote.scores[row]
    before = vote.first_scores[row] if row < len(vote.first_scores) else scores
    cells = []
    for score, first in zip(scores, before, strict=True):
        now, then = round(100 * score), round(100 * first)
        change = [f"{then}→{now}%", f"{then}→{now}"] if abs(now - then) >= _MOVED else []
        wordings = [f"{1 + 4 * score:.0f}"] if vote.roles else [*change, f"{now}%", str(now)]
        cells.append(ScoreCell(round(score, 3), tuple(wordings)))
    spread = pstdev(scores) * (4 if vote.roles else 100)
    words = "none" if spread == 0 else "<0.1" if spread < 0.05 else f"±{spread:.1f}"
    return PlanRow(labels, row == vote.winner, tuple(cells), words)


def _labels(header: Header, plans: list[Plan]) -> list[tuple[str, ...]]:
    """Of each plan. A wording that would leave two plans alike is not offered."""
    forms = ["{zone}, {item}", "{zone}, {tag}", "{zone}"]
    if any(plan.robot != plan.planner for plan in plans):
        forms[1:1] = ["{zone}, {tag}, r{robot}", "{zone}, r{robot}"]
        forms.insert(0, "{zone}, {item}, by r{robot}")
    errands = [(plan.zone, plan.item, plan.robot) for plan in plans]
    wordings: list[list[str]] = [[] for _ in forms]
    for row, errand in enumerate(errands):
        zone, item = header.zones[errand[0]], header.items[errand[1]]
        # Plans for one errand differ in their gates or their charger.
        way = f", route {errands[: row + 1].count(errand)}" if errands.count(errand) > 1 else ""
        parts = {"zone": zone, "item": item, "tag": item.rpartition(" ")[2], "robot": errand[2]}
        for labels, form in zip(wordings, forms, strict=True):
            labels.append(form.format(**parts) + way)
    numbered = [f"{row}. {header.zones[plan.zone]}" for row, plan in enumerate(plans, 1)]
    distinct = [labels for labels in wordings if len(set(labels)) == len(labels)]
    return list(zip(*distinct, numbered, strict=True))


def _witnesses(header: Header, vote: Vote) -> tuple[str, ...]:
    said = [f"robot {robot} on {header.facts[fact].name}" for robot, fact in vote.witnesses]
    said = list(dict.fromkeys(said))
    if not said:
        return () if vote.roles else ("No witness spoke.",)
    fewer = range(min(3, len(said) - 1), 0, -1)
    return (
        f"Heard {', '.join(said)}.",
        *(f"Heard {', '.join(said[:count])}, and {len(said) - count} more." for count in fewer),
    )


def _correction(event_index: EventIndex, event: CouncilVoted) -> str:
    """Where the probability that was declared for the winner is not the council's."""
    won = event.vote.plans[event.vote.winner]
    for declared in since(event_index.plans[won.robot], event.step, 1):
        plan, scored = declared.plan, percent(won.probability)
        stated = percent(plan.probability)
        if (plan.item, plan.zone) != (won.item, won.zone):
            continue
        if event.vote.roles:
            return f"The model then stated {stated} for the winner."
        if abs(plan.probability - won.probability) >= _CORRECTED:
            fault = "overconfidence" if plan.probability < won.probability else "underconfidence"
            return f"Scored {scored}, but stated as {stated}: the team corrects for {fault}."
    return ""
