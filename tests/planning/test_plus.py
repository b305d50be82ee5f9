"""Each part of epcaw-plus does what it is for, and the team does worse at that without it."""

from functools import cache

import numpy as np
import pytest

from epcaw_sim import Action, Outcome, make_team
from epcaw_sim.core.facts import STOCK, WEIGHT, Reading
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.parts.plus.recall import new_findings, note_scan, recalls
from epcaw_sim.teams.parts.plus.settings import PlusSettings
from epcaw_sim.teams.parts.plus.trust import compare, new_trust
from epcaw_sim.teams.protocol import consult
from tests.support import finish, red, staged, started

WEST, EAST = 0, 1  # in the staged room
ITEM, VALUE, READING = range(3)  # fields of a message of evidence


def team_with(*parts):
    return make_team("solo", {f"plus.{part}": True for part in parts})


def team_without(*parts):
    return make_team("epcaw-plus", {f"plus.{part}": False for part in parts})


def messages(simulation, team, steps):
    sent = []
    for _ in range(steps):
        simulation.step(consult(team, simulation))
        sent += [message for batch in simulation.sent for message in batch]
    return sent


def about_red(sent):
    """(sender, zone, reading) of each piece of evidence on the red item's place."""
    said = [(m["sender"], m["fields"]) for m in sent if m["topic"] == 0]
    return [(sender, f[VALUE], f[READING]) for sender, f in said if f[ITEM] == 0]


def no_order(**item):
    return {"script.items": red(**item)["script.items"], "map.trip": 20}


@cache
def played(without=(), seed=0, scenario="logistics", steps=600, keys=()):
    simulation = started(scenario, seed, steps=steps, **dict(keys))
    finish(simulation, team_without(*without))
    return simulation


def models(simulation):
    return simulation.state.minds.models[0]


def ignored(simulation):
    flags = np.unpackbits(models(simulation)["ignored"], axis=1, bitorder="little")
    return flags[:, : len(flags)].astype(bool)


def test_the_shipped_team_has_every_part_but_asking_and_no_other_has_any():
    parts = make_team("epcaw-plus").settings.plus.model_dump(exclude={"surprise"})
    assert [name for name, used in parts.items() if not used] == ["ask"]
    assert not PlusSettings().used


def test_a_robot_reports_a_find_once_however_often_it_sees_the_same():
    simulation = staged([[1, 1], [7, 1]], no_order(record="East") | {"belief.stay": 1000})
    assert (
        about_red(messages(simulation, team_with("report"), 60)).count((0, WEST, Reading.IS)) == 1
    )
    assert simulation.state.minds.sightings[0, 0, 0]["step"] > 40
    assert simulation.beliefs("stock")[1, 0, WEST] > 0.9


def test_a_sighting_is_confirmed_as_often_as_peers_come_to_doubt_it():
    simulation = staged([[1, 1], [7, 1]], no_order() | {"belief.stay": 2})
    assert about_red(messages(simulation, team_with("report"), 60)).count((0, WEST, Reading.IS)) > 3


def test_a_report_that_the_budget_cannot_afford_waits_its_turn():
    keys = no_order() | {"radio.budget": 2, "radio.burst": 20, "stock.items": 4}
    simulation = staged([[1, 1], [7, 1]], keys)
    messages(simulation, team_with("report"), 190)
    in_west = np.flatnonzero(simulation.truth("stock") == WEST)
    assert len(in_west) > 1
    assert (simulation.state.minds.sightings[0, 1, in_west]["value"] == WEST).all()


@pytest.mark.parametrize(
    ("parts", "speakers"), [((), [0, 1]), (("once",), [0]), (("once", "audit"), [0, 1])]
)
def test_a_peer_repeats_a_report_only_to_second_it_or_if_it_keeps_no_count(parts, speakers):
    simulation = staged([[1, 1], [2, 2]], no_order(seen_by=[0]) | {"belief.stay": 1000})
    team = team_with("report", *parts)
    first = consult(team, simulation)
    simulation.step(type(first)([Action.WAIT] * 2))
    sent = [message for batch in simulation.sent for message in batch]
    assert [sender for sender, *_ in about_red(sent + messages(simulation, team, 40))] == speakers


@pytest.mark.parametrize(("parts", "scans"), [(("report",), 1), (("report", "audit"), 3)])
def test_missing_an_item_that_was_surely_there_calls_for_two_more_looks(parts, scans):
    simulation, team = staged([[1, 1]], no_order(place="East")), team_with(*parts)
    actions = [next(play(simulation, team)).actions[0] for _ in range(6)]
    assert actions.count(Action.SCAN) == scans


@pytest.mark.parametrize(("loss", "zone"), [(0, EAST), (1, WEST)])
def test_a_robot_that_asks_plans_on_the_answer_if_it_arrives(loss, zone):
    keys = red(place="East", age=30, seen_by=[1]) | {"belief.stay": 100, "radio.loss": loss}
    simulation = staged([[1, 1], [2, 2]], keys)
    assert consult(team_with("ask"), simulation).plans[0].zone == zone


def test_however_large_the_team_seven_robots_answer_at_most():
    keys = red(place="East", age=30, seen_by=range(1, 12)) | {"belief.stay": 100}
    simulation = staged([[x, y] for x in range(1, 7) for y in (1, 2)], keys)
    assert len(about_red(messages(simulation, team_with("ask"), 1))) == 7


@pytest.mark.parametrize(("part", "found"), [("scout", True), ("report", False)])
def test_an_idle_robot_goes_and_finds_an_item_that_is_not_where_the_ledger_says(part, found):
    simulation = staged([[1, 1]], no_order(place="East"))
    messages(simulation, team_with(part), 30)
    assert (simulation.state.minds.sightings[0, 0, 0]["value"] == EAST) == found


def test_scouts_keep_charge_for_their_orders():
    simulation = started("allocation", steps=500, **{"chargers.broken": 0})
    team = team_without()
    idle = [
        robots["battery"][robots["order"] < 0]
        for robots in (simulation.views().robots for _ in play(simulation, team))
    ]
    assert np.concatenate(idle).mean() > 0.6 * simulation.site.rules.battery


@pytest.mark.parametrize(("part", "strong"), [("dispatch", True), ("report", False)])
def test_an_order_goes_to_a_robot_that_need_not_rely_on_the_record_of_a_weight(part, strong):
    simulation = staged([[2, 2], [2, 1]], red(robot=1))
    (plan,) = consult(team_with(part), simulation).plans
    assert simulation.views().robots["strong"].tolist() == [True, False]
    kinds = simulation.site.facts["kind"][[each.fact for each in plan.assumptions]]
    assert (plan.robot == 0, WEIGHT not in kinds) == (strong, strong)


def test_trust_moves_by_bayes_rule_and_not_at_all_on_a_known_liars_word():
    trust = new_trust(3)[0]
    compare(trust, 1, 0, False, 0.5)
    assert trust[1] == pytest.approx(2 + np.log((1 - 0.5) / (1 - 0.3 * 0.5)))
    trust[1] = -9
    compare(trust, 2, 1, False, 0.5)
    assert trust[2] == pytest.approx(2, abs=1e-3)


def test_every_robot_comes_to_ignore_the_liars_and_only_them():
    lying = (("radio.liars", 0.25),)
    wary, gullible = played(("vet",), keys=lying), played(("vet", "trust"), keys=lying)
    liars = wary.state.air.transmitters["lying"][0] > 0
    assert liars.sum() == 2
    assert (ignored(wary) == (liars & ~np.eye(8, dtype=bool))).all()
    assert not ignored(played()).any()
    assert wary.summary("")["brier"] < 0.6 * gullible.summary("")["brier"]


PART_TIME = (("radio.liars", 1), ("radio.lying", 0.25))


def test_vetting_keeps_beliefs_sound_when_every_robot_lies_now_and_then():
    vetted, plain = (played(without, keys=PART_TIME).summary("") for without in ((), ("vet",)))
    assert vetted["brier"] < 0.5 * plain["brier"] and vetted["success"] > plain["success"]
    assert vetted["fixed_answered"] == 1 and vetted["fixed_brier"] < plain["fixed_brier"]


@pytest.mark.parametrize("scenario", ["logistics", "search", "lookalikes"])
def test_vetting_accuses_no_honest_robot(scenario):
    keys = (("radio.delay", 2), ("radio.budget", 12))
    vetted, plain = (played(w, 0, scenario, 300, keys).summary("") for w in ((), ("vet",)))
    assert all(vetted[name] == plain[name] for name in ("bits", "plans", "plan_brier", "on_time"))


def test_a_robots_own_filter_is_the_built_in_one_where_it_rejects_nothing():
    """The first lies start the own filters. Then the radio is dead, so both see the same."""
    simulation, team = started(steps=200, **dict(PART_TIME)), team_without()
    for _ in range(3):
        next(play(simulation, team))
    for step in range(150):
        simulation.state.air.transmitters["allowance"] = 0
        built_in, stated = simulation.beliefs("stock").copy(), next(play(simulation, team)).beliefs
        if step == 0:
            lied_about = abs(stated["stock"] - built_in).max(axis=(0, 2)) > 1e-3
    assert 0 < lied_about.sum() < 28
    assert stated["stock"][:, ~lied_about] == pytest.approx(built_in[:, ~lied_about], abs=0.02)


def test_a_supervisors_answer_is_not_taken_for_the_result_of_a_scan():
    keys = no_order(place="missing") | {"supervisor.delay": 0.05, "stock.missing": 0.1}
    simulation, team = staged([[1, 1]], keys), team_with("recall")
    simulation.views().supervisor.ask(0, 0)
    next(play(simulation, team))
    robot = simulation.views().robots[0]
    assert (robot["outcome"], robot["answered"]) == (Outcome.SCANNED, 0)
    next(play(simulation, team))  # "missing" is no zone, and the tests check bounds


def test_robots_learn_to_doubt_a_tampered_ledger_and_not_an_honest_one():
    forged = (("stock.tampering", 1),)
    assert (models(played(keys=forged))["record_error"][:, STOCK] > 0.7).all()
    assert (models(played())["record_error"][:, STOCK] < 0.4).all()
    errors = [played(without, keys=forged).summary("")["brier"] for without in ((), ("ledger",))]
    assert errors[0] < 0.6 * errors[1]


def drift_of(simulation):
    return models(simulation)["hazard"][:, STOCK, :24].mean()


def test_learned_drift_follows_the_true_drift_and_not_the_model_that_robots_were_issued():
    usual, fast = drift_of(played()), drift_of(played(keys=(("stock.drift", 8),)))
    assert 4 < fast / usual < 20
    misled = played(keys=(("belief.stay", 0.5), ("belief.record_error", 0.7)))
    assert 0.5 < drift_of(misled) / usual < 2


def test_a_robot_that_watches_for_change_catches_up_with_a_shift_sooner():
    shift = (("shift.at", 0.85), ("shift.factor", 12))
    watchful, heedless = (played(w, steps=1000, keys=shift) for w in ((), ("change",)))
    assert drift_of(watchful) > 1.5 * drift_of(heedless)


def test_recall_is_learned_from_expected_finds():
    findings, chance = new_findings(1, 2), np.random.default_rng(0)
    for zone, recall in enumerate((0.45, 0.9)):
        for hit in chance.random(300) < 0.8 * recall:
            note_scan(findings[0, zone], 0.8, hit, False)
    assert recalls(findings)[0] == pytest.approx([0.45, 0.9], abs=0.06)


def test_robots_find_the_blind_spot_that_they_all_share():
    simulation = played(keys=(("bias.strength", 1),))
    learned, blind = models(simulation)["recall"][:, :24], simulation.laws.model.recall[:24] == 0
    assert learned[:, blind].mean() < 0.2
    assert learned[:, ~blind].mean() > 0.75


def test_with_every_message_lost_no_robot_knows_what_another_sensed():
    """Robot 1 alone sees the red item, in one of two worlds. Robot 0 must act the same in both."""
    seen = []
    for place in ("East", "missing"):
        keys = no_order(place=place) | {"radio.loss": 1}
        simulation, team = staged([[1, 1], [7, 1]], keys), team_without("scout")
        sent = messages(simulation, team, 60)
        assert ((1, EAST, Reading.IS) in about_red(sent)) == (place == "East")
        seen.append((simulation.beliefs("stock")[0].tobytes(), models(simulation)[0].tobytes()))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("task", ["logistics", "search"])
def test_it_beats_epcaw_with_about_as_many_bits_and_calibrated_beliefs(task):
    fields = ("success", "bits", "ece", "brier")

    def means(team):
        simulations = [started(task, seed) for seed in range(10)]
        for simulation in simulations:
            finish(simulation, team)
        return {name: np.mean([s.summary("")[name] for s in simulations]) for name in fields}

    plus, epcaw = means("epcaw-plus"), means("epcaw")
    assert plus["success"] > epcaw["success"]
    assert plus["bits"] < 1.2 * epcaw["bits"]
    assert plus["ece"] < 0.04 and plus["brier"] < 0.5 * epcaw["brier"]


def test_it_holds_on_a_bare_public_map(shared_data):
    simulation = played(scenario=shared_data / "maps/warehouse_small.map", steps=1000)
    assert simulation.summary("")["success"] > 0.85
