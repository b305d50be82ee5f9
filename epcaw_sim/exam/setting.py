"""Sets an exam: the kinds take turns, and within each kind, so do the scenarios."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, cycle, islice

import numpy as np

from epcaw_sim.exam.drafts import Draft
from epcaw_sim.exam.kinds import KINDS, drafts_of
from epcaw_sim.exam.papers import ExamQuestion
from epcaw_sim.exam.patrols import Patrols
from epcaw_sim.exam.wording import prompt_of
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.text.rates import Disclosure

_TIP_ACCURACIES = (0.3, 0.5, 0.7)  # for a scenario that has no tips of its own
_PATIENCE = 8  # patrols, after which a question that makes no point will do


def set_questions(
    scenarios: Sequence[Scenario], total: int, seed: int, rates: Disclosure
) -> Iterator[ExamQuestion]:
    """A longer exam starts with the shorter one, and `rates` changes only the wording."""
    patrols = cache(Patrols)

    def drafts(place: int, kind: str) -> Iterator[Draft]:
        scenario, barren = scenarios[place], 0
        for number in count():
            lot = np.random.default_rng([seed, place, list(KINDS).index(kind), number])
            needs_tips = kind == "unreliable" and not scenario.settings.tips.every
            accuracy = float(lot.choice(_TIP_ACCURACIES)) if needs_tips else None
            barren += 1
            for draft, apt in drafts_of(kind, patrols(scenario, accuracy).play(lot), lot):
                if apt or barren >= _PATIENCE:
                    barren = 0
                    yield draft

    sources = [
        (scenario.name, kind, drafts(place, kind))
        for place, scenario in enumerate(scenarios)
        for kind in KINDS
    ]
    for number, (name, kind, source) in enumerate(islice(cycle(sources), total), 1):
        draft = next(source)
        prompt, answer = prompt_of(draft, rates), draft.answer().tolist()
        # Answers to another exam, even one from the same seed, match none of these.
        mark = hashlib.sha256(f"{seed} {prompt}".encode()).hexdigest()[:8]
        yield ExamQuestion(
            id=f"{number}-{mark}",
            kind=kind,
            scenario=name,
            rates=rates,
            prompt=prompt,
            completion=forms.percent_reply(draft.options, answer),
            options=draft.options,
            answer=answer,
            truth=draft.truth(),
            given=draft.given(),
        )
