"""What the tracker keeps. None of it reaches a team, but for the plans that teams declared."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arrays import Array, Record, fields
from epcaw_sim.core.facts import MODEL, Shortfall
from epcaw_sim.core.plan_record import MAX_ASSUMPTIONS, PLAN
from epcaw_sim.core.site import Laws, Site, sizes_of, vector_size
from epcaw_sim.core.verdicts import Cause, Explanation
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline

BINS = 10  # of confidence
SPLIT_BINS = 20  # of stated probability, for the Brier split
CURVE_POINTS = 50
CONFIDENT = 0.9
_EACH = (MAX_ASSUMPTIONS,)


class Sight(IntEnum):
    """What the team that is playing plans from."""

    OWN = 0
    POSTERIOR = 1
    TRUTH = 2


class Loss(IntEnum):
    MISJUDGEMENT = 0
    MISSING_INFORMATION = 1
    LUCK = 2


LOSSES = tuple(f"lost_to_{loss.name.lower()}" for loss in Loss)
# The answers to fixed questions are scored three ways, and kept by where they came from: those
# given; and for the rest, both the built-in belief and the worst answer.
GIVEN, BUILT_IN, WORST = range(3)
FIXED_SCORES = ("fixed_brier", "fixed_gap", "fixed_own_gap")
_ANSWER_SUMS = ("f8", (3, len(FIXED_SCORES)))

# Means over the scored facts of one kind, for one robot in one step.
SCORE = fields(brier="f8", log_loss="f8", confidence="f8", accuracy="f8", gap="f8", facts="i8")

# What was so when a plan was declared, for each of its assumptions.
AUDIT = fields(
    posterior=("f8", _EACH),
    own=("f8", _EACH),
    record_age=("i4", _EACH),
    unheard=("u1", _EACH),  # a message that the planner lost spoke against it
    losses=("f8", (len(Loss),)),
    overstated=("u1", _EACH),  # well above the planner's own posterior
    judged="?",  # there was an own posterior to hold it against
    miscalibrated="?",
    recurrent="?",
    # That its robot grips no worse than at this level; with the same three probabilities of that.
    skill_fact="i4",
    skill_level="i4",
    skill_age="i4",
    skill_stated="f8",
    skill_posterior="f8",
    skill_own="f8",
    any_false="?",
    out_of_reach="?",  # the plan's own duration ran past the deadline
    slipped="?",
    undelivered="?",  # it was handed over by radio, and didn't get through
)

# A Verdict, with NONE for None.
ENDING = fields(
    **dict.fromkeys(("step", "committed", "order", "planner", "robot", "item", "zone"), "i4"),
    **dict.fromkeys(("success", "despite"), "?"),
    **dict.fromkeys(("cause", "failed_on", "explanation"), "i1"),
    **dict.fromkeys(("fact", "assumed", "actual", "record_age"), "i4"),
    **dict.fromkeys(("probability", "stated", "posterior", "warranted"), "f8"),
    **dict.fromkeys(LOSSES, "f8"),
    **dict.fromkeys(("miscalibrated", "masked", "recurrent"), "i1"),
)

# The last confident false belief about an item that a robot gave up; when its present one began.
SPELL = fields(last="i2", since="i4")

# Sums over the episode so far. The figures of belief are those of stock.
TOTALS = fields(
    steps="i8",  # that had an item to score
    stated_steps="i8",
    brier="f8",
    gap="f8",
    posterior_brier="f8",
    own_gap="f8",
    missing_information="f8",
    scored_beliefs="i8",  # one for each step, robot and item
    stated_beliefs="i8",
    fixed_questions="i8",
    fixed_answers="i8",
    fixed_sums=_ANSWER_SUMS,
    stating="?",  # the team has stated a stock belief, so it answers for those that it leaves out
    wrong_records="f8",
    guesses=("i8", (BINS,)),
    confidence=("f8", (BINS,)),
    correct=("i8", (BINS,)),
    statements=("i8", (SPLIT_BINS,)),
    statement_belief=("f8", (SPLIT_BINS,)),
    statement_posterior=("f8", (SPLIT_BINS,)),
    statement_gap="f8",
    curve_steps=("i8", (CURVE_POINTS,)),
    curve_brier=("f8", (CURVE_POINTS,)),
    curve_gap=("f8", (CURVE_POINTS,)),
    false_beliefs="i8",
    false_returns="i8",
    found_out="i8",
    found_out_steps="i8",
    plans=("i8", (BINS,)),
    plan_probability=("f8", (BINS,)),
    plan_successes=("i8", (BINS,)),
    plan_brier="f8",
    despite="i8",
    assumptions="i8",
    collective_errors="i8",
    causes=("i8", (len(Cause),)),
    shortfalls=("i8", (len(Shortfall),)),
    explanations=("i8", (len(Explanation),)),
    first_plans="i8",
    losses=("f8", (len(Loss),)),  # over those
    miscalibrated="i8",
    masked="i8",
    recurrent="i8",
    honest_searches="i8",
    confident_failures="i8",
    claims="i8",  # orders with a stated confidence that have ended
    claim_brier="f8",
    claim_excess="f8",
    own_lost="?",  # the own posteriors are not kept up in this episode
    forged="?",  # a team has made evidence up, and so has had a hand in the own posteriors
    sight="i1",  # a Sight, in this step
    endings="i8",  # in this step alone
)

# The probabilities of success that a robot has stated for the order that it holds.
CLAIM = fields(order="i4", count="i4", sum="f8", squares="f8")

# The fixed questions on the order that a robot holds, as they would be scored now.
PAPER = fields(
    order="i4",  # NONE if it holds none that is still to be scored
    scored="i4",  # the last order that it held which has had its questions
    handovers="i4",  # of that order
    just_scored="?",
    questions="i4",
    answers="i4",
    sums=_ANSWER_SUMS,
)

_MOST_PREFETCHED = 2**18  # bytes; more would push the present world out of the cache


class Tracker(Bundle):
    model: Annotated[Record, MODEL]  # what the posterior is told
    posterior: Annotated[Array, "f8", "vector"]
    own: Annotated[Array, "f4", "robots, vector"]  # the true model on each robot's own evidence
    # The step of the latest lost evidence against each value. Empty if the radio loses nothing.
    unheard: Annotated[Array, "i4", "robots, lossy"]
    plans: Annotated[Array, PLAN, "robots"]  # by the robot that carries it out
    audits: Annotated[Array, AUDIT, "robots"]
    endings: Annotated[Array, ENDING, "endings"]  # the first totals.endings are this step's
    scores: Annotated[Array, SCORE, "kinds, robots"]
    best: Annotated[Record, SCORE]  # of the posterior, for stock
    spells: Annotated[Array, SPELL, "robots, items"]
    totals: Annotated[Record, TOTALS]
    rounded: Annotated[Array, "f4", "vector"]  # the posterior
    # For lanes to read, these hold a value plus 1. So 0, as in an unused lane, stands for none.
    truth: Annotated[Array, "f4", "facts"]
    guesses: Annotated[Array, "f4", "robots, facts"]  # each fact's likeliest value, if it is scored
    misled: Annotated[Array, "f4", "robots, items"]  # the place of a confident false belief
    tops: Annotated[Array, "f4", "robots, facts"]  # the chance given to each guess
    claims: Annotated[Array, CLAIM, "robots"]
    papers: Annotated[Array, PAPER, "robots"]
    losses: Annotated[Array, "f8", "robots, losses"]  # of the plan that each is declaring
    # Scoring is bound by arithmetic and ageing by memory, so the one fetches the next world's
    # beliefs for the other. They lie so many entries further on; 0 if none are to be fetched.
    next_world: Annotated[Record, fields(entries="i8")]


def new_trackers(site: Site, laws: Laws, robots: int, batch: int) -> Tracker:
    lossy = vector_size(site) if laws.faults.radio_loss > 0 else 0
    sizes = sizes_of(site, robots, lossy=lossy, endings=2 * robots, losses=len(Loss))
    trackers = Tracker.zeros(batch, sizes, model=np.full(batch, laws.model, MODEL))
    if batch > 1 and trackers.own[0].nbytes <= _MOST_PREFETCHED:
        trackers.next_world["entries"] = trackers.own[0].size
    return trackers


@inline
def own_rows(tracker: Tracker) -> int:
    """How many rows of `own` are kept up."""
    return 0 if tracker.totals.own_lost else len(tracker.own)


@inline
def own_posterior(tracker: Tracker, robot: Any) -> Array:
    """What a robot's statements are held against: for a team that sees the posterior, that."""
    return tracker.rounded if tracker.totals.sight == Sight.POSTERIOR else tracker.own[robot]


@inline
def is_judged(tracker: Tracker) -> bool:
    """Are there own posteriors to hold this step's plans against?"""
    return not tracker.totals.own_lost and tracker.totals.sight != Sight.TRUTH


@inline
def bin_of(probability: float, bins: int) -> int:
    return max(0, min(int(probability * bins), bins - 1))
