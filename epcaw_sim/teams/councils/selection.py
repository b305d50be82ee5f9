"""Stage 3, select. A rule takes a Ballot and gives each plan its merit; the highest wins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from epcaw_sim.core.arrays import Array


@dataclass(frozen=True)
class Ballot:
    """The plausible plans of one sitting, as its chair knows them."""

    scores: Array  # (plans, members) chances of success; the chair's are the first column
    by_ledger: Array  # (plans,) chance of success by the ledger alone
    thrift: Array  # (plans,) from 0 to 1: what success by this plan is worth; 0 rules it out
    mean_weight: float
    # (plans, members) what each would score by the ledger alone, if they judge different things
    by_remit: Array | None = None


def _predicted(ballot: Ballot) -> Array:
    return ballot.by_ledger[:, None] if ballot.by_remit is None else ballot.by_remit


Rule = Callable[[Ballot], Array]


def own(ballot: Ballot) -> Array:
    return ballot.scores[:, 0] * ballot.thrift


def mean(ballot: Ballot) -> Array:
    return ballot.scores.mean(axis=1) * ballot.thrift


def variance(ballot: Ballot) -> Array:
    """The most consistent plan, with a little weight on the mean to part those agreed on."""
    return ballot.mean_weight * mean(ballot) - ballot.scores.std(axis=1)


def ips(ballot: Ballot) -> Array:
    """The rule in the authors' code: scores from 1 to 5 that beat what was predicted of peers.

    A scripted member predicts its peers from the ledger alone. Ties go to the mean score.
    """
    grades, predicted = 1 + np.round(4 * ballot.scores), 1 + np.round(4 * _predicted(ballot))
    surprise = (np.log(grades) - np.log(predicted)).mean(axis=1)
    return np.round(surprise, 9) + 1e-10 * mean(ballot)


def pooling(ballot: Ballot) -> Array:
    """Add up what each member's evidence does to the ledger's log odds."""
    members, predicted, prior = (
        logit(np.clip(p, 0.01, 0.99)) for p in (ballot.scores, _predicted(ballot), ballot.by_ledger)
    )
    return expit(prior + (members - predicted).sum(axis=1)) * ballot.thrift


RULES: dict[str, Rule] = {rule.__name__: rule for rule in (own, mean, variance, ips, pooling)}


def select(rule: Rule, ballot: Ballot, floor: float) -> int:
    """The winner, of the plans whose mean worth is at least `floor` of the best.

    Without a floor the most consistent plan would be a hopeless one, since all agree on it.
    """
    worth = mean(ballot)
    plausible = np.flatnonzero((worth >= floor * worth.max()) & (ballot.thrift > 0))
    shortlist = Ballot(
        ballot.scores[plausible],
        ballot.by_ledger[plausible],
        ballot.thrift[plausible],
        ballot.mean_weight,
        None if ballot.by_remit is None else ballot.by_remit[plausible],
    )
    return int(plausible[np.argmax(rule(shortlist))])
