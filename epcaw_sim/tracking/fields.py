"""Every field of an episode's summary. The manual, reports and `--verify` all read this table."""

import math
from typing import NamedTuple

_SHARE, _SIGNED, _ANY = (0.0, 1.0), (-1.0, 1.0), (-math.inf, math.inf)
_SINCE_0_2 = (0.0, math.inf), "0.2.0"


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
        bits_received=("Bits received", "Bits, counted once for each robot that received them."),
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
            "Handovers",
            "Orders passed to a peer. Each tells it an item and a zone, and costs no bits unless "
            "`radio.handovers` is on.",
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
        stated_share=(
            "Stated",
            "The share of the scored beliefs that were stated. The rest are the built-in filter's.",
            _SHARE,
        ),
        brier=(
            "Belief Brier",
            "Squared distance from belief to truth, summed over places, so from 0 to 2. It is "
            "averaged over scored items and robots, and then over steps.",
        ),
        posterior_brier=("Irreducible", "The posterior's own Brier score."),
        missing_information=(
            "Missing information",
            "Squared distance from the own posterior to the posterior: what others knew.",
        ),
        own_gap=(
            "Own gap",
            "Squared distance from belief to the own posterior: the agent's own miscalibration.",
        ),
        brier_remainder=("Remainder", "`brier`, less the three fields above.", _ANY),
        gap=(
            "Gap",
            "Squared distance from belief to the posterior. It mixes `own_gap` with "
            "`missing_information`, and an agent that gathers no evidence has none of the second.",
        ),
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
        "fixed questions",
        fixed_questions=("Fixed questions", "How many were scored: one for each order and item."),
        fixed_source=("Answers scored", "`stated` for a stating agent, and otherwise `built-in`."),
        fixed_answered=("Answered", "The share that the agent answered.", _SHARE),
        fixed_brier=("Fixed Brier", "Mean squared distance from answer to truth, from 0 to 2."),
        fixed_own_gap=("Fixed own gap", "Mean squared distance from answer to the own posterior."),
        fixed_gap=("Fixed gap", "Mean squared distance from answer to the posterior."),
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
        first_plans_judged=("First plans judged", "The plans that the losses are means over."),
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
        "misjudged plans",
        miscalibrated_plans=(
            "Miscalibrated plans",
            "Plans that stated an assumption more than 0.2 above their planner's own posterior, "
            "whether they succeeded or not. A plan is taken to give its item's place at least its "
            "own probability of success.",
        ),
        masked_plans=(
            "Masked",
            "Those of them that taught nothing: they succeeded, or ended without failing on an "
            "overstated assumption that their robot had found false.",
        ),
        recurrent_plans=(
            "Recurrent",
            "Plans that gave over 0.5 to a record that the team had already refuted: some robot "
            "held newer evidence against it, and its posterior was under 0.1.",
        ),
        confident_failures=(
            "Confident failures",
            "Failures on a false assumption that had been given over 0.5.",
        ),
        honest_searches=(
            "Honest searches",
            "Failures to find an item in a place that had been given 0.5 or less, and had not "
            "been overstated.",
        ),
    ),
    **_group(
        "losses",
        lost_to_misjudgement=(
            "Lost to misjudgement",
            "V(the best plan by the own posterior) − V(the plan chosen).",
            _SIGNED,
        ),
        lost_to_missing_information=(
            "Lost to missing information",
            "V(the best plan by the posterior) − V(the best by the own posterior).",
            _SIGNED,
        ),
        lost_to_luck=(
            "Lost to luck",
            "The worth of the best plan under the truth − V(the best by the posterior).",
            _SIGNED,
        ),
    ),
    **_group(
        "causes",
        failed_communication=(
            "communication",
            "An assumption was false, and before the plan was declared its planner lost a "
            "message that spoke against it; or its handover by radio didn't get through.",
        ),
        failed_epistemic=(
            "epistemic",
            "An assumption that the plan still needed was false when it ended; or its own stated "
            "duration ran past the deadline; or a grip slipped, and its robot was less skilled "
            "than its planner assumed.",
            *_SINCE_0_2,
        ),
        failed_execution=("execution", "A grip slipped.", *_SINCE_0_2),
        failed_coordination=("coordination", "Any other: traffic, or a sound plan dropped."),
    ),
    **_group(
        "shortfalls",
        epistemic_outdated=("outdated information", "Where an item was."),
        epistemic_resources=("resources", "A weight or a charger."),
        epistemic_time=("time", "A gate, or the deadline."),
        epistemic_peer=("a robot's skill", "The skill of the plan's robot.", *_SINCE_0_2),
        epistemic_identity=("identity", "A look-alike, or an order's meaning."),
    ),
    **_group(
        "explanations",
        due_to_overconfidence=(
            "overconfidence",
            "Misjudgement was the largest loss at its commitment, and was over 0.05.",
            *_SINCE_0_2,
        ),
        due_to_missing_information=(
            "missing information",
            "Missing information was the largest loss, and was over 0.05.",
            *_SINCE_0_2,
        ),
        due_to_bad_luck=("bad luck", "Neither of those explains it.", *_SINCE_0_2),
    ),
    **_group(
        "statements",
        statements=("Statements", "How many were scored."),
        statement_brier=(
            "Statement Brier",
            "Mean squared distance from the stated probability to the truth, so from 0 to 1.",
            _SHARE,
        ),
        statement_own_gap=(
            "Statement own gap",
            "Mean squared distance from it to the own posterior.",
            _SHARE,
        ),
        statement_gap=("Statement gap", "Mean squared distance from it to the posterior.", _SHARE),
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
        reply_tokens=("Reply tokens", "Tokens of the replies, counted in the same way."),
        invalid_replies=("Invalid replies", "Questions with no usable reply after the last retry."),
        capped_calls=(
            "Capped calls",
            "Questions that were not sent, because a cap on calls or tokens had been reached.",
        ),
    ),
}


def names_in(group: str) -> list[str]:
    return [name for name, field in FIELDS.items() if field.group == group]


# The fields that rest on the own posterior, by what it is compared with. Each set is null where
# that comparison would be unfair.
OWN_BELIEFS = ("missing_information", "own_gap", "brier_remainder")
OWN_ANSWERS = ("fixed_own_gap",)
OWN_STATEMENTS = ("statement_own_gap", "miscalibrated_plans", "masked_plans")
OWN_CHOICES = (*names_in("losses"), *names_in("explanations"))
# Version 0.1.0 gave the explanations in every summary, so they stay without an own posterior.
OWN = (*OWN_BELIEFS, *OWN_ANSWERS, *OWN_STATEMENTS, *names_in("losses"))
