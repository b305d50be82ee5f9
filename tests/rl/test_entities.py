import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test

import epcaw_sim
from epcaw_sim import Choice
from tests.rl.test_vector import allowed
from tests.support import act, positions, red, staged

ENTITIES = {"observation.layout": "entities"}
TIPS = {"tips.every": 1, "lookalikes.share": 0.2, "orders.ambiguous": 0.3}


def named(env, seen, table):
    return dict(zip(env.observation_columns[table], np.moveaxis(seen[table], -1, 0), strict=True))


@pytest.mark.parametrize("keys", [TIPS, {"control": "plans", "radio.channel": 2}])
def test_it_passes_pettingzoos_tests_and_is_one_dict_of_tables_and_masks(keys):
    overrides = ENTITIES | keys | {"steps": 30, "orders.rate": 2}
    parallel_api_test(env := epcaw_sim.parallel_env("tiny", overrides=overrides), 40)
    api_test(epcaw_sim.env("tiny", overrides=overrides), 40)
    boxes, tables = env.observation_space("robot_0"), env.observation_columns
    assert set(boxes) == {"action_mask", *tables, *(f"{table}_mask" for table in tables)}
    for table, columns in tables.items():
        assert boxes[table].shape == (*boxes[f"{table}_mask"].shape, len(columns))
        assert len(boxes[table].shape) == 2


def test_one_network_plays_any_fleet_stock_list_and_map(shared_data):
    """A network over sets: it encodes each row, and pools each table."""
    chance, keys = np.random.default_rng(0), ENTITIES | {"control": "plans", "steps": 25}
    columns = epcaw_sim.parallel_env("tiny", overrides=keys).observation_columns
    encoders = {table: chance.normal(size=(len(names), 16)) for table, names in columns.items()}
    head = chance.normal(size=(16 * len(columns), Choice.PLAN + 4))
    for overrides in (
        {"robots.count": 4},
        {"robots.count": 16, "stock.items": 5},
        {"robots.count": 64},
        {"map.file": str(shared_data / "maps" / "warehouse-10-20-10-2-1.map"), "orders.rate": 3},
    ):
        env = epcaw_sim.vector_env("logistics", 2, keys | overrides, 1)
        seen, taken = env.reset(seed=0)[0], set()
        for _ in range(25):
            assert env.observation_space.contains(seen)
            pooled = [
                (np.tanh(seen[table] @ weights) * seen[f"{table}_mask"][..., None]).max(axis=-2)
                for table, weights in encoders.items()
            ]
            logits = np.concatenate(pooled, axis=-1) @ head
            actions = np.where(seen["action_mask"], logits, -np.inf).argmax(axis=-1)
            seen, taken = env.step(actions)[0], taken | set(actions.ravel().tolist())
        assert len(taken) > 1


def test_a_belief_can_be_rebuilt_from_tables_that_leave_it_out():
    """By a plain filter, from each record, sighting and miss, and their ages."""
    trip, stay, error, recall, missing = 30, 6, 0.1, 0.7, 0.03
    model = {"belief.stay": stay, "belief.record_error": error, "belief.recall": recall}
    keys = {"map.trip": trip, "stock.count_every": 0, "orders.rate": 1, "orders.deadline": 3}
    env = epcaw_sim.parallel_env(overrides=ENTITIES | model | keys | {"observation.belief": False})
    seen, chance = env.reset(seed=1)[0], np.random.default_rng(0)
    prior = np.append(np.full(24, (1 - missing) / 24), missing)

    def steps(age):
        return round(4 * trip * age / (1 - age))

    def aged(belief, time):
        return prior + (belief / belief.sum() - prior) * (1 - 1 / (stay * trip)) ** time

    def rebuilt(item, place):
        belief = prior * np.where(place["recorded"], 1 - error, error / 24)
        then = steps(item["record_age"])
        if place["sighted"].any():
            belief, then = place["sighted"].astype(float), steps(item["sighting_age"])
        for zone in sorted(np.flatnonzero(place["misses"]), key=lambda z: -place["miss_age"][z]):
            when = steps(place["miss_age"][zone])
            belief, then = aged(belief, then - when), when
            belief[zone] *= 1 - recall
        return aged(belief, then)

    cases = set()
    for step in range(150):
        # Only the latest of several misses in one zone has its age shown, so scans are rare.
        masks = np.stack([each["action_mask"] for each in seen.values()])
        masks[:, 5:] = 0
        masks[:, 5] = 2 * (step % 40 == 5)
        seen = env.step(dict(zip(env.agents, allowed(masks, chance), strict=True)))[0]
        for robot, own in enumerate(seen.values()):
            items, places = named(env, own, "items"), named(env, own, "places")
            assert not places["belief"].any()
            product = env.unwrapped._simulation.views().robots["product"][robot]
            for tag in np.flatnonzero(own["items_mask"]):
                place = {name: column.reshape(2, 25)[tag] for name, column in places.items()}
                if place["misses"].max() < 1.5 / 15:
                    belief = rebuilt({name: each[tag] for name, each in items.items()}, place)
                    assert belief == pytest.approx(
                        env.beliefs()[robot, 2 * product + tag], abs=1e-3
                    )
                    cases.add((place["sighted"].any(), place["misses"].any()))
    assert cases >= {(False, False), (False, True), (True, False)}


@pytest.mark.parametrize("control", ["cells", "plans"])
def test_the_tables_agree_with_the_flat_observation(control):
    keys = TIPS | {"control": control, "orders.rate": 1, "radio.actions": True}
    flat = epcaw_sim.vector_env("logistics", 2, keys, 1)
    env, chance = epcaw_sim.vector_env("logistics", 2, keys | ENTITIES, 1), np.random.default_rng(0)
    usual, seen = flat.reset(seed=0)[0], env.reset(seed=0)[0]
    for _ in range(60):
        actions = allowed(seen["action_mask"], chance)
        usual, seen = flat.step(actions)[0], env.step(actions)[0]
        part = {name: usual["observation"][..., at] for name, at in flat.observation_slices.items()}
        own, items = named(env, seen, "own"), named(env, seen, "items")
        assert env.observation_space.contains(seen)
        assert np.array_equal(seen["action_mask"], usual["action_mask"])
        for name in own.keys() & part.keys():
            assert np.array_equal(own[name], part[name])
        assert np.array_equal(seen["own"][..., 0, -15:], part["outcome"])
        assert np.array_equal(named(env, seen, "places")["belief"], part["belief_stock"])
        assert np.array_equal(items["heavy"], part["belief_heavy"])
        assert np.array_equal(items["available"], part["belief_leads"][..., ::4])
        assert np.array_equal(seen["messages_mask"], part["messages"][..., ::9])
        if control == "plans":
            assert np.array_equal(seen["offers"].reshape(2, 8, -1), part["offers"])
            assert np.array_equal(seen["offers_mask"], usual["action_mask"][..., Choice.PLAN :])
            assert np.array_equal(seen["activity"][..., 0, :], part["activity"])
        else:
            window = part["window"].reshape(2, 8, 7, 7, 7)
            assert np.array_equal(seen["obstacles"], window[:, :, 0] + window[:, :, 1])


def test_places_robots_and_fixtures_are_given_in_trips_from_the_robot():
    keys = ENTITIES | red(record="East") | {"map.trip": 10, "observation.nearest": 3}
    simulation = staged([(2, 1), (8, 2), (2, 3), (3, 1), (7, 4)], keys)
    act(simulation, 0, 0, 0, 0, 0)
    seen, columns = simulation.observations()[0], simulation.layout.columns

    def read(table, *names):
        chosen = [columns[table].index(name) for name in names]
        return (10 * seen[table][seen[f"{table}_mask"] > 0][:, chosen]).round().tolist()

    assert read("own", "dock_dx", "dock_dy") == [[-2, 3]]
    assert read("robots", "dx", "dy") == [[1, 0], [0, 2], [6, 1]]
    assert read("fixtures", "gate", "charger", "dx", "dy") in (
        [[10, 0, 2, 2], [0, 10, -2, 2]],
        [[0, 10, -2, 2], [10, 0, 2, 2]],  # they are equally near
    )
    assert read("places", "dx", "dy", "here", "recorded", "missing") == [
        [-2, -1, 10, 0, 0],
        [6, -1, 0, 10, 0],
        [0, 0, 0, 0, 10],
    ]


def test_the_tables_hold_no_hidden_fact():
    here, there = (staged([(2, 1)], ENTITIES | red(place=zone)) for zone in ("West", "East"))
    assert here.truth("stock")[0] != there.truth("stock")[0]
    one, other = here.observations()[0], there.observations()[0]
    assert one["places"].any() and all(np.array_equal(one[name], other[name]) for name in one)


def test_the_nearest_robots_are_those_that_sorting_finds():
    env = epcaw_sim.parallel_env(
        overrides=ENTITIES | {"robots.count": 20, "observation.nearest": 9}
    )
    seen, simulation = env.reset(seed=0)[0], env._simulation
    spots = np.array(positions(simulation))
    for spot, own in zip(spots, seen.values(), strict=True):
        nearest = np.argsort(abs(spots - spot).sum(axis=1), kind="stable")[1:10]
        expected = (spots[nearest] - spot) / simulation.scenario.trip
        assert own["robots"][:, :2] == pytest.approx(expected, abs=1e-6)
