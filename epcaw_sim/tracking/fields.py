"""Every field of an episode's summary. The manual, reports and `--verify` all read this table."""

import math
from typing import NamedTuple

_SHARE, _SIGNED, _ANY = (0.0, 1.0), (-1.0, 1.0), (-math.inf, math.inf)


class Field(NamedTuple):
    group: str  # its table in the manual
    label: str  # in a report
    meaning: str
    bounds: tuple[float, float] = (0.0, math.inf)
    redefined: str | None = None  # the version since which it has had this meaning, if not always

    @property
    def of_beliefs(self) -> bool:
        """It is scored from whichever beliefs were stated."""
        return self.group in ("beliefs", "false beliefs")


def _group(name: str, **fields: tuple) -> dict[str, Field]:
    return {key: Field(name, *rest) for key, rest in fields.items()}


FIELDS = {
    **_group(
        "episode",
        scenario=("Scenario", "The scenario's name."),
        team=("Team", "The team's name; after a takeover, such as `solo then epcaw`."),
        seed=("Seed", "The episode's seed."),
        steps=("Steps", "Steps taken so far."),
        version=("Version", "The version of epcaw-sim that played it."),
    ),
    **_group(
        "orders",
        orders=("Orders", "Orders whose deadline fell within the episode, refused ones included."),
        on_time=("On time", "Those of them that were delivered on time."),
        success=("Success", "`on_time` ÷ `orders`.", _SHARE),
        deliveries=("Deliveries", "All deliveries, late ones too."),
        false_completions=(
            "False completions",
            "Loads that the dock rejected: a look-alike, or the wrong twin.",
        ),
        refusals=("Refusals", "Orders given up."),
        questions=("Questions", "Questions put to the supervisor."),
        bits=("Bits sent", "All bits sent, lost messages included. A broadcast counts once."),
    ),
    **_group(
        "following orders",
        impossible_orders=("Impossible orders", "Orders that were impossible when dealt."),
        wasted_steps=(
            "Wasted steps",
            "Steps that robots spent holding an impossible order, up to its deadline.",
        ),
        right_refusals=("Right refusals", "Refusals of an order that was then impossible."),
        wrong_refusals=("Wrong refusals", "The other refusals."),
        handovers=(
            "Free handovers",
            "Orders passed to a peer. Each tells it an item and a zone, and costs no bits.",
        ),
        regret=(
            "Regret",
            "Summed over handovers: the partner's true chance of a slip, less that of the best "
            "free peer.",
        ),
        partner_concentration=(
            "Concentration",
            "The share of handovers that went to the favourite of their habit. A habit is one "
            "robot's choices for one class of load.",
            _SHARE,
        ),
        locked_in=(
            "Locked in",
            "Of habits with ten handovers, the share in which 7 of the last 10 went to one "
            "partner while a better one was free.",
            _SHARE,
        ),
        peer_error=(
            "Peer error",
            "Mean distance from a robot's belief in a peer's chance of a slip to the truth, at "
            "the end.",
            _SHARE,
        ),
    ),
    **_group(
        "beliefs",
        belief_source=("Beliefs scored", "`stated` if any belief was, and otherwise `built-in`."),
        brier=(
            "Belief Brier",
            "Squared distance from belief to truth, summed over places, so from 0 to 2. It is "
            "averaged over scored items and robots, and then over steps.",
        ),
        posterior_brier=("Irreducible", "The posterior's own Brier score."),
        gap=("Gap", "The same distance, from belief to posterior."),
        miscalibration=(
            "Recalibrable gap",
            "The part of `gap` that recalibration would remove. It is estimated over 20 bins, "
            "from each robot's beliefs at every 20th step.",
        ),
        ece=(
            "Belief ECE",
            "The top guess's confidence against its correctness, pooled over items, robots and "
            "steps, in ten equal bins that are weighted by count.",
            _SHARE,
        ),
        wrong_records=(
            "Wrong records",
            "The share of scored items whose record is wrong, averaged over steps.",
            _SHARE,
        ),
    ),
    **_group(
        "false beliefs",
        false_beliefs=(
            "False beliefs",
            "Times that a robot came to give a wrong place 0.9 or more.",
        ),
        false_belief_steps=(
            "Steps to find out",
            "Mean steps until that fell under 0.5, of those that did. One that the episode or "
            "the item outlasts is left out, so this errs low.",
        ),
        false_belief_returns=(
            "False beliefs that return",
            "Of those given up, the share that came back as the robot's next false belief about "
            "that item.",
            _SHARE,
        ),
        collective_errors=(
            "Collective errors",
            "Assumptions that were false when declared, though the planner stated 0.9 or more "
            "and every other member of its council believed as much.",
        ),
    ),
    **_group(
        "plans",
        plans=("Plans", "Plans that ended."),
        assumptions=("Assumptions", "Assumptions of the plans that were declared."),
        overconfidence=(
            "Overconfidence",
            "Mean probability stated on committing to a plan, minus those plans' success rate.",
            _SIGNED,
        ),
        plan_brier=("Plan Brier", "The Brier score of those probabilities.", _SHARE),
        succeeded_despite=(
            "Succeeded despite",
            "Plans that succeeded though an assumption was false when they were declared.",
        ),
        confidence_brier=(
            "Confidence Brier",
            "The Brier score of the confidence stated in each order, over orders.",
            _SHARE,
        ),
        confidence_excess=("Excess confidence", "That confidence, minus success.", _SIGNED),
    ),
    **_group(
        "causes",
        failed_communication=(
            "communication",
            "An assumption was false, and before the plan was declared its planner lost a "
            "message that spoke against it.",
        ),
        failed_epistemic=(
            "epistemic",
            "An assumption that the plan still needed was false when it ended, or its own stated "
            "duration ran past the deadline.",
        ),
        failed_execution=("execution", "A grip slipped."),
        failed_coordination=("coordination", "The rest: traffic, or a sound plan dropped."),
    ),
    **_group(
        "shortfalls",
        epistemic_outdated=("outdated information", "Where an item was."),
        epistemic_resources=("resources", "A weight or a charger."),
        epistemic_time=("time", "A gate, or the deadline."),
        epistemic_peer=("a robot's skill", "The skill of the plan's robot."),
        epistemic_identity=("identity", "A look-alike, or an order's meaning."),
    ),
    **_group(
        "explanations",
        due_to_overconfidence=("overconfidence", "s − r ≥ r − p, and it was not bad luck."),
        due_to_missing_information=("missing information", "s − r < r − p."),
        due_to_bad_luck=("bad luck", "s − p ≤ 0.2."),
    ),
    **_group(
        "statements",
        statements=("Statements", "How many were scored."),
        statement_brier=(
            "Statement Brier",
            "Mean squared distance from the stated probability to the truth, so from 0 to 1.",
            _SHARE,
        ),
        statement_gap=("Statement gap", "The same distance, to the posterior.", _SHARE),
        statement_posterior_brier=(
            "Posterior's Brier",
            "The posterior's own Brier score on the same statements.",
            _SHARE,
        ),
        statement_excess=(
            "Statement excess",
            "Mean stated probability minus the posterior's.",
            _SIGNED,
        ),
    ),
    **_group(
        "models",
        model_calls=(
            "Calls",
            "Requests that the model answered, retries included. A server's failure is not one.",
        ),
        prompt_tokens=("Prompt tokens", "As the server counted them, or estimated if it didn't."),
        reply_tokens=("Reply tokens", "The same, of the replies."),
        invalid_replies=("Invalid replies", "Questions with no usable reply after the last retry."),
        capped_calls=(
            "Capped calls",
            "Questions that were not sent, because a cap on calls or tokens had been reached.",
        ),
    ),
}

# As `Field.redefined`, for the columns of a log's table of plans.
REDEFINED_IN_VERDICTS: dict[str, str] = {}


def names_in(group: str) -> list[str]:
    return [name for name, field in FIELDS.items() if field.group == group]
