"""The posterior against a filter over joint states, written here from the manual's rules."""

import numpy as np
import pytest

from epcaw_sim import Decision, make_team
from epcaw_sim.core.facts import KIND_NAMES, Reading
from epcaw_sim.core.robots import Outcome
from epcaw_sim.teams.protocol import consult
from tests.support import positions, robots, staged

FLOOR = """epcaw-map 1
zone West: x 0-1, y 0-2
zone East: x 2-4, y 0-2
grid
R...R
.#G#.
C.D..
"""
RECALL, SLIP = 0.7, np.array([0.1, 0.6])
SETTINGS = {
    "steps": 150,
    "stock.drift": 1,
    "stock.stay": 30,
    "stock.zones": {"West": 3, "East": 1},
    "stock.missing": 0.2,
    "stock.record_error": 0.25,
    "stock.count_every": 17,
    "gates.shut": 0.4,
    "gates.stay": 6,
    "gates.sight": 1,
    "gates.record_error": 0.2,
    "gates.count_every": 11,
    "chargers.broken": 0.3,
    "chargers.stay": 9,
    "chargers.record_error": 0.1,
    "chargers.count_every": 13,
    "weight.heavy": 0.35,
    "weight.record_error": 0.3,
    "skill.slip": SLIP.tolist(),
    "skill.classes": 1,
    "skill.record_error": 0.4,
    "robots.recall": RECALL,
    "robots.battery": 25,
    "orders.rate": 0.08,
    "orders.deadline": 25,
    "script.orders": [],
}
# An axis for each fact: two items, the gate, the charger, two weights and two skills.
GATE, CHARGER, WEIGHT, SKILL = 2, 3, 4, 6
PRIORS = [[0.4, 0.4, 0.2]] * 2 + [[0.6, 0.4], [0.7, 0.3]] + [[0.65, 0.35]] * 2 + [[0.5, 0.5]] * 2
HAZARDS = [[3 / 30, 1 / 30, 1 / 30]] * 2 + [[1 / 6] * 2, [1 / 9] * 2] + [[0, 0]] * 4
ERRORS = [0.25, 0.25, 0.2, 0.1, 0.3, 0.3, 0.4, 0.4]
STATES = np.indices([len(prior) for prior in PRIORS]).reshape(len(PRIORS), -1)


def transition(drifting, redrawn=()):
    matrix = np.ones((1, 1))
    for fact, prior in enumerate(PRIORS):
        hazard = np.array(HAZARDS[fact]) * (fact in drifting)
        hazard = np.ones(len(prior)) if fact in redrawn else hazard
        matrix = np.kron(matrix, np.diag(1 - hazard) + np.outer(hazard, prior))
    return matrix


def count(fact, written):
    error = ERRORS[fact]
    return np.where(STATES[fact] == written, 1 - error, error / (len(PRIORS[fact]) - 1))


def at_reset(ledger):
    joint = np.ones(STATES.shape[1])
    for step in range(ledger["step"].min(), 1):
        now = np.flatnonzero(ledger["step"] == step)
        joint = joint @ transition(np.flatnonzero(ledger["step"] < step), redrawn=now)
        for fact in now:
            joint *= count(fact, ledger["value"][fact])
    return joint


def sensed(simulation, witnesses):
    """The likelihood, in each joint state, of everything that these robots met in the last step."""
    evidence, likelihood = simulation.views().evidence, np.ones(STATES.shape[1])
    for index in witnesses:
        robot, (x, y) = robots(simulation)[index], positions(simulation)[index]
        zone, item = int(x >= 2), robot.handled
        if abs(x - 2) + abs(y - 1) <= 1:
            likelihood *= STATES[GATE] == simulation.truth("gate")[0]
        own = evidence[evidence["robot"] == index]
        if robot.answered >= 0 and simulation.state.world.truth[0, robot.answered] >= 0:
            own, answer = own[:-1], own[-1]
            likelihood *= STATES[robot.answered] == answer.value
        if robot.outcome == Outcome.SCANNED:
            for piece in own[own["fact"] < GATE]:
                finds = RECALL * (STATES[piece.fact] == zone)
                likelihood *= finds if piece.reading == Reading.IS else 1 - finds
        elif robot.outcome in (Outcome.CHARGED, Outcome.CHARGER_BROKEN):
            likelihood *= STATES[CHARGER] == (robot.outcome == Outcome.CHARGER_BROKEN)
        elif Outcome.ABSENT <= robot.outcome <= Outcome.HELD:
            there, slips = STATES[item] == zone, SLIP[STATES[SKILL + index]]
            lifts = robot.strong | (STATES[WEIGHT + item] == 0)
            likelihood *= {
                Outcome.ABSENT: ~there,
                Outcome.TOO_HEAVY: there & ~lifts,
                Outcome.SLIPPED: there * lifts * slips,
                Outcome.HELD: there * lifts * (1 - slips),
            }[robot.outcome]
    return likelihood


OVERDUE = {
    "script.items": [
        {"item": 0, "record": "West", "place": "East", "age": 17},
        {"item": 1, "record": "West", "place": "West", "age": 40},
    ]
}


@pytest.mark.parametrize(
    ("team", "keys"), [("random", {}), ("solo", {}), ("epcaw", {}), ("solo", OVERDUE)]
)
def test_the_posterior_equals_enumeration_over_joint_states(team, keys):
    check(team, keys, (0, 1), lambda simulation, kind: simulation.posterior(kind), 1e-11)


@pytest.mark.parametrize("team", ["random", "solo"])
@pytest.mark.parametrize("robot", [0, 1])
def test_an_own_posterior_equals_enumeration_over_one_robots_evidence(team, robot):
    def own(simulation, kind):
        return simulation.own_posterior(kind)[robot]

    check(team, {"bias.strength": 1}, (robot,), own, 1e-5)  # it is kept in single precision


def check(team, keys, witnesses, reference, tolerance):
    usual, held_open = transition(range(8)), transition(set(range(8)) - {GATE})
    outcomes, chance = set(), np.random.default_rng(0)
    for seed in range(4):
        simulation, players = (
            staged([[1, 0], [3, 2]], SETTINGS | keys, FLOOR, seed),
            make_team(team),
        )
        ledger = simulation.state.world.ledger[0]
        joint = at_reset(ledger) * sensed(simulation, witnesses)
        while not simulation.done:
            away = ledger["value"] < 0
            on_gate = any(positions(simulation)[index] == (2, 1) for index in witnesses)
            decision = consult(players, simulation)
            if team == "random":  # left to itself it would hardly ever pick
                eager = simulation.state.world.masks[0, :, 6] * (chance.random(2) < 0.7)
                decision = Decision(np.where(eager, 6, decision.actions))
            simulation.step(decision)

            joint = joint @ (held_open if on_gate else usual) * sensed(simulation, witnesses)
            written = np.flatnonzero(
                (ledger["step"] == simulation.step_count) & (ledger["value"] >= 0)
            )
            if away[written].any():
                joint = joint @ transition((), redrawn=written[away[written]])
            for fact in written:
                joint *= count(fact, ledger["value"][fact])
            joint /= joint.sum()

            ours = [row for kind in KIND_NAMES for row in reference(simulation, kind)]
            for fact in np.flatnonzero(ledger["value"] >= 0):
                assert ours[fact] == pytest.approx(np.bincount(STATES[fact], joint), abs=tolerance)
            outcomes |= set(robots(simulation)["outcome"].tolist())
    assert outcomes >= {Outcome.SCANNED, Outcome.ABSENT, Outcome.SLIPPED, Outcome.HELD}
    assert outcomes >= {
        Outcome.TOO_HEAVY,
        Outcome.CHARGED,
        Outcome.DELIVERED_LATE if team == "random" else Outcome.DELIVERED,
    }
