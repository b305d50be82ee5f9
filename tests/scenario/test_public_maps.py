import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epcaw_sim.core.floor import Terrain
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.distances import mean_trip
from epcaw_sim.scenario.maps import map_text, parse_map, read_map

PUBLIC = [
    "room-32-32-4",
    "warehouse-10-20-10-2-1",
    "warehouse-20-40-10-2-2",
    "warehouse_large",
    "warehouse_small",
]


def octile(rows):
    rows = rows.split()
    return "\n".join(["type octile", f"height {len(rows)}", f"width {len(rows[0])}", "map", *rows])


def cells(floor, *kinds):
    return {(x, y) for y, x in np.argwhere(np.isin(floor.terrain, kinds)).tolist()}


def open_cells(floor):
    return cells(floor, Terrain.FLOOR, Terrain.DOCK, Terrain.CHARGER, Terrain.GATE)


def around(x, y):
    return {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}


def steps_from(start, allowed):
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for other in around(*cell):
            if other in allowed and other not in steps:
                steps[other] = steps[cell] + 1
                queue.append(other)
    return steps


def assert_playable(floor):
    is_open, racks = open_cells(floor), cells(floor, Terrain.RACK)
    assert set(steps_from(min(cells(floor, Terrain.DOCK)), is_open)) == is_open
    assert all(around(*rack) & is_open for rack in racks)
    every_zone = set(range(len(floor.zone_names)))
    assert {floor.zones[y, x] for x, y in racks} == every_zone
    assert {floor.zones[y, x] for x, y in is_open} == every_zone
    assert 1 <= len(set(floor.zone_names)) == len(every_zone) <= 100
    for zone in every_zone:
        ys, xs = np.nonzero(floor.zones == zone)
        assert len(ys) == (np.ptp(ys) + 1) * (np.ptp(xs) + 1)
    again = parse_map(map_text(floor), "again")
    assert again.zone_names == floor.zone_names
    assert np.array_equal(again.zones, floor.zones)
    assert np.array_equal(again.terrain, floor.terrain)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_bare_public_map_is_playable(shared_data, name):
    floor = read_map(shared_data / "maps" / f"{name}.map")
    assert_playable(floor)
    assert 20 <= len(floor.zone_names) <= 60
    assert len(cells(floor, Terrain.CHARGER)) >= 4
    assert not cells(floor, Terrain.GATE)


@pytest.mark.parametrize("name", PUBLIC[:2])
def test_placed_docks_and_chargers_leave_a_short_way_round(shared_data, name):
    floor = read_map(shared_data / "maps" / f"{name}.map")
    is_open = open_cells(floor)
    for x, y in cells(floor, Terrain.DOCK, Terrain.CHARGER):
        ring = {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy} & is_open
        exits = around(x, y) & is_open
        assert len(exits) >= 2
        assert exits <= set(steps_from(min(exits), ring))


def test_moving_ai_shelves_become_racks_and_docks_line_the_outer_wall(shared_data):
    floor = read_map(shared_data / "maps" / "warehouse-10-20-10-2-1.map")
    assert (floor.width, floor.height) == (161, 63)
    assert len(cells(floor, Terrain.RACK)) == 10 * 20 * 10 * 2  # as the file's name says
    docks = cells(floor, Terrain.DOCK)
    assert all(x in (1, 159) or y in (1, 61) for x, y in docks)
    assert len({(x < 80, y < 31) for x, y in docks}) == 4


def test_robot_runners_marks_give_the_docks_and_racks(shared_data):
    path = shared_data / "maps" / "warehouse_small.map"
    rows = path.read_text().splitlines()[4:]
    drawn = {(x, y): symbol for y, row in enumerate(rows) for x, symbol in enumerate(row)}
    floor = read_map(path)
    assert cells(floor, Terrain.DOCK) == {cell for cell in drawn if drawn[cell] == "E"}
    assert cells(floor, Terrain.RACK) == {
        cell for cell in drawn if drawn[cell] == "@" and "S" in map(drawn.get, around(*cell))
    }


def test_a_trip_agrees_with_a_plain_search(shared_data):
    floor = read_map(shared_data / "maps" / "warehouse_small.map")
    is_open = open_cells(floor)
    stands = {cell for rack in cells(floor, Terrain.RACK) for cell in around(*rack)} & is_open
    fields = [steps_from(dock, is_open) for dock in cells(floor, Terrain.DOCK)]
    one_way = np.mean([field[stand] for field in fields for stand in stands])
    assert mean_trip(floor) == pytest.approx(2 * one_way)


@pytest.mark.parametrize("wanted", [1, 4, 9, 50, 100])
def test_a_map_gets_about_the_zones_asked_for(shared_data, wanted):
    floor = read_map(shared_data / "maps" / "warehouse-10-20-10-2-1.map", zones=wanted)
    assert 0.75 * wanted <= len(floor.zone_names) <= min(100, 1.25 * wanted)


def test_zones_are_named_like_spreadsheet_cells():
    floor = parse_map("x..x\n.g..\n....\nx..x", "m", zones=4)
    corners = [floor.zone_names[floor.zones[y, x]] for y in (0, 3) for x in (0, 3)]
    assert corners == ["A1", "B1", "A2", "B2"]
    assert parse_map("g" * 28 + "\n" + "x" * 28, "m", 28).zone_names[-3:] == ("Z1", "AA1", "AB1")


def test_rware_ignores_case_and_spaces():
    floor = parse_map("\n  . X x .\n  . . . .\n  . G . .\n", "m")
    assert cells(floor, Terrain.RACK) == {(1, 0), (2, 0)}
    assert cells(floor, Terrain.DOCK) == {(1, 2)}


def test_the_outer_wall_holds_racks_only_if_nothing_else_can():
    with_block = parse_map(octile("@@@@@ @...@ @.T.@ @...@ @@@@@"), "m")
    assert cells(with_block, Terrain.RACK) == {(2, 2)}
    assert len(cells(parse_map(octile("@@@@ @..@ @..@ @@@@"), "m"), Terrain.RACK)) == 8


def test_a_pogema_map_is_the_moving_ai_map_with_the_same_cells_blocked():
    path = Path(__file__).parent / "exports" / "dots-and-hashes.map"
    for rows in (path.read_text(), "#####\n#...#\n#.#.#\n#...#\n#####"):
        expected = map_text(parse_map(octile(rows.replace("#", "@")), "m"))
        assert map_text(parse_map(rows, "m")) == expected
        assert map_text(parse_map(" ".join(rows), "m")) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_the_shortest_map_is_read_in_either_order_of_bytes(tmp_path, encoding):
    (tmp_path / "m").write_bytes("g.x".encode(encoding))
    assert cells(read_map(tmp_path / "m"), Terrain.RACK) == {(2, 0)}


def test_a_pogema_map_runs(command):
    path = Path(__file__).parent / "exports" / "dots-and-hashes.map"
    done = command("run", path, "--team", "solo", "--set", "steps=100", "--json")
    assert json.loads(done.out)["deliveries"] > 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("####\n#DR#", "line 2, column 2: 'D'.*starts with `epcaw-map 1`"),
        ("g.x\n.#x", "line 2, column 2: '#'.*starts with `epcaw-map 1`"),
        (octile("..@ .. ..."), "m, line 6, column 3: this row has 2 cells"),
        (octile("..@ .#."), "m, line 6, column 2: '#'"),
        (octile("E.S@S@"), "m, line 5, column 5: no dock can reach"),
        (octile("... ..."), "no rack"),
        (octile("@@"), "no floor"),
        (octile("..@") + "\n...", "line 6: .*height of 1, but the map has 2 rows"),
        ("type octile\nheight 1\nmap\n.@", "line 3: the header should be"),
        ("g . x x", "m, line 1, column 7: no dock can reach this rack"),
        ("g . x\n. o .", "m, line 2, column 3: 'o'"),
        ("g.x\n....\n...", "m, line 2, column 4: this row has 4 cells"),
    ],
)
def test_a_bad_public_map_is_refused_at_the_place_of_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text, "m")


@st.composite
def drawings(draw):
    symbols, header = draw(
        st.sampled_from(
            [
                ("...@T", None),
                ("....@@SE", None),
                ("....xg", ""),
                ("....#RDCG", "epcaw-map 1\ngrid\n"),
            ]
        )
    )
    width = draw(st.integers(1, 9))
    row = st.lists(st.sampled_from(symbols), min_size=width, max_size=width).map("".join)
    rows = "\n".join(draw(st.lists(row, min_size=1, max_size=9)))
    return octile(rows) if header is None else header + rows


@given(drawings(), st.none() | st.integers(1, 100))
def test_any_drawing_is_playable_or_refused(text, zones):
    try:
        floor = parse_map(text, "m", zones)
    except InputError:
        return
    assert_playable(floor)


@given(
    st.sampled_from(
        [octile("E.S@ ...."), "g.x\n...", "epcaw-map 1\nzone A: x 0-2, y 0-1\ngrid\nD.R\nCG#"]
    ),
    st.integers(0, 50),
    st.integers(0, 4),
    st.text(max_size=4) | st.text("\n ;:-09.R", max_size=4),
)
def test_a_damaged_map_is_read_or_refused_by_name(text, at, removed, inserted):
    try:
        parse_map(text[:at] + inserted + text[at + removed :], "damaged")
    except InputError as error:
        assert re.match("damaged[:,]", str(error))
