"""From scorecards to scores. Every team meets the same seeds, so every interval is paired."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from epcaw_sim.bench.cards import Scorecard, shipped_cards
from epcaw_sim.bench.suites import EXAM, Suite
from epcaw_sim.core.arrays import Array
from epcaw_sim.exam.grading import score_of
from epcaw_sim.experiments.cells import Means
from epcaw_sim.experiments.statistics import Estimate, Sample, over_runs, ratio

OVERALL, CALIBRATION, BITS = "overall", "calibration", "bits"
NO_SCORE = Estimate(math.nan, math.nan, math.nan)
_UP_TO_100 = (-math.inf, 100)


@dataclass(frozen=True, eq=False)
class Standing:
    """A team, or a method with several runs."""

    name: str
    runs: Sequence[Scorecard]
    played: bool  # here, and not shipped

    @property
    def means(self) -> Means:
        """Of the run that was allowed the most."""
        return max(
            (run.means for run in self.runs),
            key=lambda means: ("own", "posterior", "truth").index(means.access),
        )

    @property
    def reference(self) -> bool:
        return self.means.access != "own"

    @property
    def label(self) -> str:
        return f"{self.name} (reference)" if self.reference else self.name


class Scoreboard:
    """`standings` is in order of overall score, with the references last."""

    def __init__(self, suite: Suite, quick: bool, played: Sequence[Scorecard]) -> None:
        self.suite, self.quick = suite, quick
        shipped = shipped_cards(suite, quick)
        self._floor = shipped[suite.floor]
        standings = [
            Standing(name, list(runs), played=True)
            for name, runs in groupby(played, lambda card: card.method or card.team)
        ]
        namesakes = {standing.name: standing.runs for standing in standings}
        for name, card in shipped.items():
            if name not in namesakes:
                standings.append(Standing(name, [card], played=False))
            elif not all(run.repeats(card) for run in namesakes[name]):
                standings.append(Standing(f"{name} (shipped)", [card], played=False))
        self.standings = sorted(standings, key=self._rank)

    def lacks(self, standing: Standing, task: str = OVERALL) -> bool:
        needed = [task] if task in self.suite.scored else self.suite.scored
        return any(name not in run.tasks for run in standing.runs for name in needed)

    def score(self, standing: Standing, task: str = OVERALL) -> Estimate:
        if self.lacks(standing, task):
            return NO_SCORE
        tasks = self.suite.scored if task == OVERALL else [task]
        return _over(standing, lambda run: self._mean_score(run, tasks), _UP_TO_100)

    def lead(self, standing: Standing, other: Standing) -> Estimate:
        """In overall score."""
        if self.lacks(standing) or self.lacks(other):
            return NO_SCORE
        ours, theirs = (
            np.array([self._mean_score(run, self.suite.scored) for run in each.runs])
            for each in (standing, other)
        )
        return over_runs(ours, theirs, (-math.inf, math.inf))

    def calibration(self, standing: Standing) -> tuple[Estimate, str]:
        """With a few words, if it is missing or is not what it seems."""
        if self.lacks(standing):
            return NO_SCORE, "unfinished"
        if standing.means.access == "truth":
            return NO_SCORE, "sees the truth"
        briers = [self._fixed(run, "fixed_brier")[:, 0].mean() for run in standing.runs]
        if np.isnan(briers).any():
            return NO_SCORE, "not stated"
        found = _over(standing, self._calibration, _UP_TO_100)
        if max(briers) >= self._fixed(self._floor, "fixed_brier")[:, 0].mean() and found.high > 0:
            reason = f"capped, as its Brier score is no better than {self.suite.floor}'s"
            return Estimate(*(min(number, 0.0) for number in found)), reason
        bounded = any(np.isnan(self._fixed(run, "fixed_own_gap")).any() for run in standing.runs)
        return found, "at least" if bounded else ""

    def unanswered(self, standing: Standing) -> int:
        """Questions of the exam, in all its runs."""
        exams = (run.tasks[EXAM] for run in standing.runs if EXAM in run.tasks)
        return sum(int((exam.column("answered") == 0).sum()) for exam in exams)

    def mean(self, standing: Standing, column: str, task: str | None = None) -> Estimate:
        """For an episode of one task, or of any."""
        if self.lacks(standing, task or OVERALL):
            return NO_SCORE
        tasks = [task] if task else [each.name for each in self.suite.tasks]
        return _over(
            standing,
            lambda run: np.mean([run.tasks[name].mean(column) for name in tasks], axis=0),
            (0, 1 if column == "success" else math.inf),
        )

    def _rank(self, standing: Standing) -> tuple[bool, float]:
        return standing.reference, np.nan_to_num(-self.score(standing).value, nan=math.inf)

    def _mean_score(self, card: Scorecard, tasks: Sequence[str]) -> Array:
        return np.mean([self._task_score(card.tasks[task], task) for task in tasks], axis=0)

    def _task_score(self, sample: Sample, task: str) -> Array:
        if task == EXAM:
            return score_of(sample.total("gap"), sample.total("prior_gap"))
        floor = self._floor.tasks[task].mean("success")
        return 100 * ratio(sample.mean("success") - floor, 1 - floor)

    def _calibration(self, card: Scorecard) -> Array:
        """Where the own posterior is no fair standard, the stricter one of everyone's is used."""
        own = self._fixed(card, "fixed_own_gap")
        gaps = np.where(np.isnan(own[:, :1]), self._fixed(card, "fixed_gap"), own)
        return score_of(gaps, self._fixed(self._floor, "fixed_own_gap")).mean(axis=0)

    def _fixed(self, card: Scorecard, column: str) -> Array:
        """(tasks, replicates), over all of a task's fixed questions."""
        samples = (card.tasks[task.name] for task in self.suite.tasks if task.calibrated)
        return np.array([sample.pooled(column, "fixed_questions") for sample in samples])


def _over(
    standing: Standing, replicates: Callable[[Scorecard], Array], bounds: tuple[float, float]
) -> Estimate:
    return over_runs(np.array([replicates(run) for run in standing.runs]), None, bounds)
