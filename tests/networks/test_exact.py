"""The two identities, on networks small enough to enumerate."""

from collections import defaultdict
from itertools import combinations_with_replacement, product
from math import log2

import numpy as np
import pytest

from epcaw_sim.studies.limits.exact.case import Case, Outcomes
from epcaw_sim.studies.limits.exact.coding import code
from epcaw_sim.studies.limits.exact.enumeration import SURE, Hearing, hear, posteriors, together
from epcaw_sim.studies.limits.exact.search import best_networks
from epcaw_sim.teams.councils.wiring import SHAPES, Link, Network, wired
from tests.support import SCAN, WAIT, act, staged

CASE = Case(seats=5)


def random_network(seed, seats=5):
    chance = np.random.default_rng(seed)
    order, links = [0, *(1 + chance.permutation(seats - 1)).tolist()], []
    for place in range(1, seats):
        hearers = chance.choice(order[:place], chance.integers(1, place + 1), replace=False)
        links += [Link(order[place], int(to), int(chance.integers(1, 3))) for to in hearers]
    review = chance.choice(seats, chance.integers(1, 3), replace=False) if seed % 2 else []
    return Network(seats, tuple(links), frozenset(map(int, review)))


def random_outcomes(seed, seats=4):
    """Evidence that is tangled across seats, so that relaying can pay."""
    table = np.array(list(product(range(2), *[range(3)] * seats))).T
    chance = np.random.default_rng(seed).dirichlet(np.full(table.shape[1], 0.3))
    return Outcomes(chance, table[0], table[1:], 2)


NETWORKS = [
    wired(shape, CASE.seats, bits, review)
    for shape, bits, review in product(SHAPES.values(), (0, 1, 2), ((), (0,), (1, 4)))
] + [random_network(seed) for seed in range(20)]


def by_definition(outcomes, network):
    """With dictionaries and the textbook's formulas. Only the codes are shared with the product."""
    chance, truth = outcomes.chance.tolist(), outcomes.truth.tolist()

    def beliefs(states):
        joint = defaultdict(lambda: np.zeros(outcomes.places))
        for state, place, weight in zip(states, truth, chance, strict=True):
            joint[state][place] += weight
        return [joint[state] / joint[state].sum() for state in states]

    states = [[(own,) for own in seen] for seen in outcomes.seen.tolist()]
    everything = [tuple(seen) for seen in outcomes.seen.T.tolist()]
    for seat in (seat for seats in network.rounds for seat in seats):
        if seat in network.review:
            pairs = zip(beliefs(states[seat]), truth, strict=True)
            answers = [place if belief.max() < SURE else -1 for belief, place in pairs]
            states[seat] = [(*s, a) for s, a in zip(states[seat], answers, strict=True)]
            everything = [(*s, a) for s, a in zip(everything, answers, strict=True)]
        numbers = {state: number for number, state in enumerate(sorted(set(states[seat])))}
        labels = np.array([numbers[state] for state in states[seat]])
        for link in network.links_from(seat):
            said = code(*posteriors(outcomes, labels), link.bits)[labels].tolist()
            assert len(set(said)) <= 2**link.bits
            states[link.to] = [(*s, m) for s, m in zip(states[link.to], said, strict=True)]

    sums = np.zeros(6)
    for q, p, y, weight in zip(beliefs(states[0]), beliefs(everything), truth, chance, strict=True):
        certain = np.eye(outcomes.places)[y]
        brier = [((a - b) ** 2).sum() for a, b in ((q, certain), (p, certain), (q, p))]
        divergence = sum(a * log2(a / b) for a, b in zip(p, q, strict=True) if a > 0)
        sums += weight * np.array([*brier, -log2(q[y]), -log2(p[y]), divergence])
    return sums


@pytest.mark.parametrize("network", NETWORKS)
def test_excess_loss_is_the_divergence_and_no_network_beats_the_centre(network):
    assert network.fault() is None
    hearing = hear(CASE.outcomes, network)
    for found in (hearing.brier(), hearing.log_loss()):
        assert found.chair - found.centre == pytest.approx(found.divergence, abs=1e-9)
        assert found.chair >= found.centre - 1e-12
    if all(link.bits <= 1 for link in network.links):
        assert hearing.brier().excess > 1e-3


@pytest.mark.parametrize("seed", range(6))
def test_each_side_of_each_identity_is_what_its_definition_gives(seed):
    outcomes, network = Case(seats=4).outcomes, random_network(seed, 4)
    hearing = hear(outcomes, network)
    found = [*hearing.brier(), *hearing.log_loss()]
    assert found == pytest.approx(by_definition(outcomes, network), abs=1e-9)


def test_the_identities_fail_if_the_centre_is_denied_the_supervisors_answers():
    reviewed = hear(CASE.outcomes, wired(SHAPES["star"], CASE.seats, 2, review=[0]))
    denied = Hearing(CASE.outcomes, reviewed.chair, together(*CASE.outcomes.seen), 0)
    for found in (denied.brier(), denied.log_loss()):
        assert found.excess < -0.01 < 0 <= found.divergence + 1e-12


@pytest.mark.parametrize("shape", SHAPES)
def test_links_wide_enough_for_every_scan_lose_nothing(shape):
    hearing = hear(CASE.outcomes, wired(SHAPES[shape], CASE.seats, 8))
    assert hearing.log_loss().excess == pytest.approx(0, abs=1e-12)


def test_a_code_merges_the_states_that_believe_most_alike():
    beliefs = np.array([[0.9, 0.1], [0.2, 0.8], [0.85, 0.15], [0.1, 0.9]])
    assert code(np.full(4, 0.25), beliefs, 1).tolist() == [0, 1, 0, 1]


def test_the_centre_is_the_simulators_own_posterior():
    case, zones = Case(seats=4), ["A", "B", "C"]
    floor = "epcaw-map 1\n" + "".join(
        f"zone {name}: x {3 * at}-{3 * at + 2}, y 0-2\n" for at, name in enumerate(zones)
    )
    floor += "grid\nRR.RR.RR.\n.........\nD.......C\n"
    item = {"item": 0, "record": "A", "age": case.record_age}
    settings = {
        "stock.drift": 1,
        "stock.stay": case.stay,
        "stock.zones": dict.fromkeys(zones, 1),
        "stock.missing": case.missing,
        "stock.record_error": case.record_error,
        "robots.recall": case.recall,
    }
    starts = [[3 * (seat % 3) + seat // 3, 1] for seat in range(case.seats)]
    scanners, patterns = dict(case.schedule), set()
    labels = together(*case.outcomes.seen)
    centre = posteriors(case.outcomes, labels)[1][labels]
    for seed in range(12):
        pinned = {"script.items": [item | {"place": zones[seed % 3]}]}
        simulation, seen = staged(starts, settings | pinned, floor, seed), [0] * case.seats
        for step in range(1, max(scanners) + case.between + 1):
            act(simulation, *(SCAN if scanners.get(step) == s else WAIT for s in range(case.seats)))
            evidence = simulation.views().evidence
            for piece in evidence[evidence["fact"] == 0]:
                seen[piece.robot] = 2 * seen[piece.robot] + int(piece.reading == 0)
        same = (seen == case.outcomes.seen.T).all(axis=1)
        assert simulation.posterior("stock")[0] == pytest.approx(centre[same][0], abs=1e-12)
        patterns.add(tuple(seen))
    assert len(patterns) > 5


def brute_force(outcomes, budget, score):
    seats = len(outcomes.seen)
    pairs = [(a, b) for a in range(1, seats) for b in range(seats) if a != b]
    losses = []
    for spent in combinations_with_replacement(pairs, budget):
        network = Network(seats, tuple(Link(*p, spent.count(p)) for p in sorted(set(spent))))
        if network.fault() is None:
            losses.append(score(hear(outcomes, network)).chair)
    return min(losses)


@pytest.mark.parametrize("score", [Hearing.brier, Hearing.log_loss])
@pytest.mark.parametrize("outcomes", [Case(seats=4).outcomes, *map(random_outcomes, range(2))])
def test_the_search_finds_what_brute_force_finds(outcomes, score):
    for budget, network in enumerate(best_networks(outcomes, 4, score)):
        assert sum(link.bits for link in network.links) == budget
        best = brute_force(outcomes, budget, score)
        assert score(hear(outcomes, network)).chair == pytest.approx(best, abs=1e-11)
