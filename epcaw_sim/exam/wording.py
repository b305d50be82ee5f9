"""A draft as a prompt. What is the same for a whole scenario comes first, for a server's cache."""

from epcaw_sim.core.facts import STOCK
from epcaw_sim.exam.drafts import Draft
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.quoting import quoted
from epcaw_sim.teams.text.rates import HIDDEN, Disclosure, number
from epcaw_sim.teams.text.sentences import clue_line

_OPENING = (
    "A warehouse keeps a ledger of where its items are. Robots patrol its zones in a random order "
    "and scan them; they move nothing. Text in double quotes is a name."
)


def prompt_of(draft: Draft, rates: Disclosure) -> str:
    words = draft.patrol.words
    you = "" if draft.reader is None else f" You are robot {draft.reader}."
    evidence = [
        f"It is now step {draft.patrol.now}.{you} This is what you know:",
        *(f"- {clue_line(words, f, clues, draft.reader)}" for f, clues in draft.shown.items()),
    ]
    if draft.needs is None:
        question = f"Where is {words.fact(draft.item)} now?"
    else:
        claims = "; ".join(words.claim(fact, value) for fact, value in draft.needs.items())
        question = (
            f"Your plan to fetch {words.fact(draft.item)} is feasible only if all of this is true "
            f"now: {claims}. Is it feasible?"
        )
    form = forms.chances(draft.options).outline
    return "\n\n".join(
        [
            f"{_OPENING} The zones are {', '.join(map(quoted, words.zones))}.",
            HIDDEN if rates == "hidden" else _stated(draft),
            "\n".join(evidence),
            f"{question} Give the percent chance of each answer, adding up to 100. Reply with one "
            f"JSON object, as {form}",
        ]
    )


def _stated(draft: Draft) -> str:
    patrol = draft.patrol
    kinds = [int(patrol.words.site.facts["kind"][fact]) for fact in draft.shown]
    lines = [patrol.rates.of_stock(), *(patrol.rates.of_kind(k) for k in kinds if k != STOCK)]
    if len(kinds) > 1:
        lines.append("Each of these had those chances when it was first counted.")
    scanners = {clue.robot for clue in draft.shown[draft.item] if clue.type == "missed"}
    lines += [
        f"The scanner of robot {robot} is broken, and keeps {number(patrol.rates.remaining)} of "
        "its chance to find."
        for robot in sorted(scanners)
        if patrol.broken[robot]
    ]
    return "\n".join(lines)
