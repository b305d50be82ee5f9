import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import ndimage

import epcaw_sim
from epcaw_sim.core.floor import Terrain
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.generator import generate
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.maps import map_text, parse_map
from tests.support import NOTHING_HIDDEN, finish, started

SIDES = st.integers(12, 30) | st.integers(12, 120)
PINNED = """\
##########################
#.....D...C.....#...D....#
#...............#........#
#..RR...RR..RR....RR.RR..#
#..RR...RR..RR....RR.RR..#
#..RR...RR..RR..#.RR.RR..#
#..RR...RR..RR..#.RR.RR.C#
#..RR...RR..RR..#.RR.RR..#
#...............#........#
#C..............G........#
#....C..........#.D......#
##########################
"""


def counts(floor):
    furniture = (Terrain.DOCK, Terrain.CHARGER, Terrain.GATE)
    return floor.zone_names, [(floor.terrain == kind).sum() for kind in furniture]


@settings(max_examples=100)
@given(SIDES, SIDES, st.integers(0, 10**12), st.none() | st.integers(1, 100))
@example(12, 12, 0, 100)
@example(1000, 12, 0, 100)
@example(12, 1000, 0, 1)
def test_any_layout_is_a_valid_map_that_no_shut_gate_or_parked_robot_can_cut(
    width, height, seed, zones
):
    floor = generate(width, height, seed, zones)
    read = parse_map(map_text(floor), "generated")
    assert (floor.width, floor.height) == (width, height)
    assert np.array_equal(read.terrain, floor.terrain) and np.array_equal(read.zones, floor.zones)
    plain = floor.terrain == Terrain.FLOOR
    assert ndimage.label(plain)[1] == 1
    exits = ndimage.convolve(plain.astype(int), [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant")
    assert exits[~np.isin(floor.terrain, (Terrain.WALL, Terrain.FLOOR))].min() >= 1
    assert counts(floor) == counts(generate(width, height, seed + 1, zones))
    assert min(counts(floor)[1][:2]) >= 2


def test_a_seed_gives_the_same_layout_in_every_version():
    assert map_text(generate(26, 12, 7)).split("grid\n")[1] == PINNED


def test_seeds_give_different_layouts_with_the_same_spaces():
    assert len({generate(46, 26, seed).terrain.tobytes() for seed in range(100)}) == 100
    for control in ("cells", "plans"):
        keys = {"map.width": 30, "map.height": 40, "control": control}
        first, *others = (
            epcaw_sim.parallel_env(overrides=keys | {"map.seed": n}) for n in range(4)
        )
        for env in others:
            assert env.observation_space("robot_0") == first.observation_space("robot_0")
            assert env.action_space("robot_0") == first.action_space("robot_0")
            assert env.state_space == first.state_space


@pytest.mark.parametrize(("width", "height", "robots"), [(12, 12, 12), (46, 26, 40), (14, 60, 24)])
def test_a_crowd_that_knows_where_things_are_keeps_delivering(width, height, robots):
    layout = {"map.width": width, "map.height": height, "robots.count": robots, "steps": 800}
    relaxed = {"orders.deadline": 3, "orders.rate": 0.2, "weight.heavy": 0, "stock.items": 3}
    simulation = started(**NOTHING_HIDDEN, **layout, **relaxed, **{"map.seed": robots})
    finish(simulation, "solo")
    assert simulation.summary("")["success"] > 0.95


def test_the_later_of_a_map_file_and_a_generated_layout_wins(tmp_path):
    (tmp_path / "made.toml").write_text('extends = "logistics"\nmap = { width = 20, height = 14 }')
    (tmp_path / "drawn.toml").write_text('extends = "made.toml"\nmap.file = "tiny.map"')
    made = load_scenario(tmp_path / "made.toml")
    assert made.floor.width == 20
    assert load_scenario(tmp_path / "drawn.toml").floor.width == 11
    for source in (made, tmp_path / "made.toml"):
        assert load_scenario(source, {"map.file": "tiny.map", "robots.count": 2}).floor.width == 11
        other = load_scenario(source, {"map.seed": 5}).floor
        assert map_text(other) == map_text(generate(20, 14, 5))
    with pytest.raises(InputError, match="can't go with"):
        load_scenario("logistics", {"map.file": "tiny.map", "map.seed": 1})


def test_a_layout_saved_as_a_map_file_plays_the_same_episode(command, tmp_path):
    path, short = tmp_path / "logistics.map", ("--set", "steps=200", "--json")
    assert command("check", "logistics", "--set", "map.seed=3", "--save", path).code == 0
    assert (
        command("run", path, *short).out == command("run", "--set", "map.seed=3", *short).out != ""
    )
