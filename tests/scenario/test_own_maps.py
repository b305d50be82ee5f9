from pathlib import Path

import numpy as np
import pytest

from epcaw_sim.core.floor import Terrain
from epcaw_sim.errors import InputError
from epcaw_sim.scenario.distances import mean_trip
from epcaw_sim.scenario.maps import map_text, parse_map, read_map

SAMPLE = Path(__file__).parent.parent / "formats" / "map-v1.map"


def own(rows, *zones):
    return "\n".join(["epcaw-map 1", *(f"zone {zone}" for zone in zones), "grid", *rows.split()])


def test_a_version_1_map_keeps_opening_with_x_as_the_column():
    floor = read_map(SAMPLE)
    assert (floor.width, floor.height) == (11, 6)
    assert floor.zone_names == ("West", "North East", "Yard")
    drawn = {(9, 4): Terrain.DOCK, (5, 2): Terrain.GATE, (1, 4): Terrain.CHARGER}
    assert {(x, y): floor.terrain[y, x] for x, y in drawn} == drawn
    assert floor.zones[3].tolist() == [0, 0, 0, 0, 0, 2, 2, 2, 2, 1, 1]
    assert floor.zones[4, 9] == -1


def test_a_written_map_reads_back_exactly():
    floor = read_map(SAMPLE)
    again = parse_map(map_text(floor), "again")
    assert again.zone_names == floor.zone_names
    assert np.array_equal(again.zones, floor.zones)
    assert np.array_equal(again.terrain, floor.terrain)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \t\n", "\n\n  "])
def test_how_a_map_was_saved_changes_nothing(tmp_path, encoding, ending):
    text = SAMPLE.read_text().replace("Yard", "Entrepôt")
    (tmp_path / "saved.map").write_bytes(text.replace("\n", ending).encode(encoding))
    assert map_text(read_map(tmp_path / "saved.map")) == map_text(parse_map(text, "clean"))


@pytest.mark.parametrize("change", [str.upper, str.lower])
def test_letter_case_changes_only_how_zones_are_spelt(change):
    floor = parse_map(change(SAMPLE.read_text()), "changed")
    assert change(map_text(floor)) == change(map_text(read_map(SAMPLE)))


def test_floor_that_no_dock_reaches_becomes_wall_even_if_it_is_larger():
    floor = parse_map(own("D.R#.... ..##...."), "m")
    assert (floor.terrain[:, 3:] == Terrain.WALL).all()


def test_the_zones_argument_applies_only_where_no_zone_is_named():
    assert parse_map(own("D... RRRR"), "m", zones=4).zone_names == ("A1", "B1", "C1", "D1")
    assert parse_map(own("D... RRRR", "All: x 0-3, y 0-1"), "m", zones=4).zone_names == ("All",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "m: the map is empty"),
        ("steps = 5", "line 1, column 1: this is not a map"),
        ("epcaw-map 2\ngrid\nDR", "line 1: .*version 2.*Upgrade"),
        ("epcaw-map\ngrid\nDR", "line 1: the first line"),
        ("epcaw-map 1\nD.R", "line 2: expected .*`grid`"),
        ("epcaw-map 1\ngrid", "line 2: the grid has no rows"),
        (own("D.R .. ..."), "m, line 4, column 3: this row has 2 cells"),
        (own("D.R. ... ..."), "m, line 3, column 4: this row has 4 cells"),
        (own("D.R .?."), r"m, line 4, column 2: '\?'"),
        ("epcaw-map 1\n\n; note\ngrid\n  D.R\n\n  . .", "line 7, column 4: ' '"),
        (own("D.R#R"), "m, line 3, column 5: no dock can reach this rack"),
        (own("D.# ..# ##R"), "line 5, column 3: no dock can reach this rack"),
        (own("D.R#C"), "line 3, column 5: no dock can reach this charger"),
        (own("D.R#G"), "line 3, column 5: no dock can reach this gate"),
        (own("D.R#D"), "line 3, column 5: this dock is cut off"),
        (own("..R"), "no dock"),
        (own("..D"), "no rack"),
        (own("RD" + "G" * 61), "line 3, column 63: .*at most 60 gates"),
        (own("RD.R", "A: x 0-1, y 0-0"), "line 4, column 4: this rack is outside every zone"),
        (own("RD.R", "A: x 0-2, y 0", "B: x 2-3, y 0"), "line 3: .*overlaps .*'A'"),
        (own("RD.#", "A: x 0-1, y 0", "B: x 2-3, y 0"), "line 3: zone 'B' has no rack"),
        (own("RD.R", "A: x 0-2, y 0", "B: x 3, y 0"), "line 3: zone 'B' has no cell"),
        (own("RD", "Missing: x 0-1, y 0"), "line 2: .*'missing'"),
        (own("RD", "A: x 0-2, y 0"), "line 2: x 2 is off the map"),
        (own("RD", "A: x 1-0, y 0"), "line 2: x 1-0 runs backwards"),
        (own("RD", "A 0 1 0 0"), "line 2: a zone line should look like"),
    ],
)
def test_a_bad_map_is_refused_at_the_place_of_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text, "m")


@pytest.mark.parametrize(("width", "height"), [(2001, 1), (2, 2001), (1001, 1000)])
def test_an_oversized_map_is_refused(width, height):
    with pytest.raises(InputError, match="limits are 2,000 a side and 1,000,000"):
        parse_map(own(("." * width + " ") * height), "m")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"." * 8_000_001, "limit of 8 MB"), (b"\x89PNG\0\0\0\x81", "not a text file")],
    ids=["huge", "binary"],
)
def test_a_file_that_cannot_be_a_map_is_refused_unparsed(tmp_path, content, message):
    (tmp_path / "m.map").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_map(tmp_path / "m.map")


def test_a_missing_file_or_a_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_map(tmp_path / "absent.map")
    with pytest.raises(InputError, match="can't be read"):
        read_map(tmp_path)


@pytest.mark.parametrize(
    ("rows", "steps"),
    [
        ("D....R", 8),
        ("D..G..R", 10),
        ("D#.R .#.# ...#", 12),
        ("D.....D ##R####", 6),  # 2 steps from one dock and 4 from the other
        ("DR", 4),
    ],
)
def test_a_trip_is_from_a_dock_to_beside_a_rack_and_back_and_at_least_4(rows, steps):
    assert mean_trip(parse_map(own(rows), "m")) == steps
