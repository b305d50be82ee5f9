import warnings

import pytest

from epcaw_sim.engine.batch import Batch
from epcaw_sim.errors import InputError, InputWarning
from epcaw_sim.scenario.checks import warn_if_no_order_is_due
from epcaw_sim.scenario.load import load_scenario, scenario_from_dict, scenario_to_dict
from epcaw_sim.scenario.memory import knowledge_bytes, radio_bytes

FLEET = {"map.width": 80, "map.height": 60, "robots.count": 1024}
EVERY_FACT = {"skill.classes": 8, "skill.slip": [0.1] * 8, "lookalikes.share": 0.1, "radio.loss": 1}


def size_of(state):
    sizes = {}
    state.map(lambda array: sizes.setdefault(id(array), array.nbytes))
    return sum(sizes.values())


@pytest.mark.parametrize("keys", [{"radio.delay": 100}, {"stock.products": 2000}, EVERY_FACT])
def test_the_memory_that_is_limited_is_nearly_all_of_a_worlds_and_no_more(keys):
    scenario = load_scenario("logistics", {"robots.count": 100, **keys})
    share = (radio_bytes(scenario) + knowledge_bytes(scenario)) / size_of(Batch(scenario, 1).state)
    assert 0.9 < share <= 1


def test_a_world_is_refused_only_if_it_is_well_over_four_gigabytes():
    assert load_scenario("logistics", FLEET | {"radio.delay": 30}).robots == 1024
    with pytest.raises(InputError, match=r"limit of 5 GB.*'robots.count'.*'radio.delay' of 100"):
        load_scenario("logistics", FLEET | {"radio.delay": 100})
    with pytest.raises(InputError, match=r"limit of 5 GB.*'stock.products'"):
        load_scenario("logistics", FLEET | EVERY_FACT | {"map.zones": 1, "stock.products": 10_000})


def test_a_stored_scenario_opens_however_large_its_world():
    stored = scenario_to_dict(load_scenario("logistics", FLEET))
    stored["settings"]["radio"]["delay"] = 100
    assert scenario_from_dict(stored).settings.radio.delay == 100


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"map.trip": 50, "orders.deadline": 2}, "'orders.deadline'"),
        ({"script.orders": [{"product": "bolts", "deadline": n} for n in (300, 100)]}, "'script"),
    ],
)
def test_an_episode_that_ends_before_the_first_deadline_is_warned_of_on_request(keys, named):
    with warnings.catch_warnings(action="error"):
        warn_if_no_order_is_due(load_scenario("logistics", keys | {"steps": 100}))
        short = load_scenario("logistics", keys | {"steps": 99})
    with pytest.warns(InputWarning, match=f"'steps' is 99.*step 100.*{named}"):
        warn_if_no_order_is_due(short)
