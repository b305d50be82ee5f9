"""Whatever a file holds, it is read or refused. Maps and scenarios have such tests of their own."""

import gzip
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epcaw_sim import InputError, make_team
from epcaw_sim.files.shipped import shipped
from epcaw_sim.replay.reader import read_log
from epcaw_sim.scenario.inventory.account import account_of
from epcaw_sim.scenario.load import load_with_reading, scenario_from_dict, scenario_to_dict
from tests.support import started

FORMATS = Path(__file__).parent / "formats"
ODD = [None, True, -1, 0, 1e308, 10**400, float("nan"), "", "\0\ud800", [], [[]], {}, {"a": 1}]
CELLS = st.text(max_size=4) | st.sampled_from(
    [
        *("sku", "bin", "qty", "counted", "A1", "a-b/c", "-", "1", "0", "-1", "1,5", "1e999", '"'),
        *("1/2/3", "13/1/25", "1/13/25", "25-01-02", "0000-00-00", "99999", "9" * 13, "²/1/25"),
        *("1 May 99999999999", "٣/٤/٢٠٢٥", "\n", "Total"),
    ]
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any")

    def save(name, data):
        (folder / name).write_bytes(data)
        return folder / name

    return save


@st.composite
def damaged(draw, data):
    """With a few bytes replaced, or cut short."""
    at, removed = draw(st.integers(0, len(data))), draw(st.sampled_from([0, 1, 2, 8, len(data)]))
    inserted = st.binary(max_size=3) | st.text('"\n,=[]{}.-019e', max_size=3).map(str.encode)
    return data[:at] + draw(inserted) + data[at + removed :]


@st.composite
def changed(draw, text):
    """JSON with one value replaced by one of another sort."""
    whole = holder = [json.loads(text)]
    key = 0
    while isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 7)) < 7:
        holder = holder[key]
        key = draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
    holder[key] = draw(st.sampled_from(ODD))
    return json.dumps(whole[0]).encode()


@st.composite
def tables(draw):
    rows = draw(st.lists(st.lists(CELLS, min_size=3, max_size=5), max_size=4))
    rows = [["sku", "bin", "counted"]] * draw(st.integers(0, 1)) + rows
    return "\n".join(map(draw(st.sampled_from(",;\t")).join, rows)).encode()


@settings(max_examples=150)
@given(
    tables() | damaged((shipped("envs") / "inventories" / "hardware.csv").read_bytes()[:300]),
    st.sampled_from([{}, {"product": 1, "location": 2}, {"product": "bin", "location": 1}]),
)
def test_any_inventory(saved, data, columns):
    keys = {"inventory": {"file": saved("stock.csv", data), "columns": columns}}
    try:
        scenario, reading = load_with_reading("tiny", keys)
    except InputError as error:
        assert "stock.csv" in str(error)
        return
    json.dumps(account_of(scenario, reading), allow_nan=False)
    stored = json.loads(json.dumps(scenario_to_dict(scenario)))
    assert scenario_from_dict(stored).records == scenario.records


@given(st.data())
def test_any_stored_scenario(data):
    scenario, _ = load_with_reading("tiny", {"inventory.file": "hardware.csv"})
    with suppress(InputError):
        scenario_from_dict(json.loads(data.draw(changed(json.dumps(scenario_to_dict(scenario))))))


@given(damaged((FORMATS / "team-v1.toml").read_bytes()))
def test_any_team_file(saved, data):
    with suppress(InputError):
        make_team(saved("team.toml", data))


@given(st.data())
def test_any_log(saved, data):
    lines = (FORMATS / "log-v1.jsonl").read_bytes().splitlines()
    index = data.draw(st.just(0) | st.integers(0, len(lines) - 1))
    lines[index] = data.draw(damaged(lines[index]) | changed(lines[index]))
    whole = b"\n".join([*lines, b""])
    with suppress(InputError):
        read_log(
            saved("a.jsonl", data.draw(st.just(whole) | damaged(gzip.compress(whole, mtime=0))))
        )


@given(damaged((FORMATS / "policy-v1.npz").read_bytes()))
def test_any_policy_file(saved, data):
    with suppress(InputError):
        make_team(saved("policy.npz", data))


@given(st.data())
def test_any_header_of_a_policy(saved, data):
    arrays, path = dict(np.load(FORMATS / "policy-v1.npz")), saved("header.npz", b"")
    header = np.frombuffer(data.draw(changed(arrays["header"].tobytes())), np.uint8)
    np.savez(path, **arrays | {"header": header})
    with suppress(InputError):
        make_team(path)


@pytest.fixture(scope="module")
def briefing():
    return started(FORMATS / "scenario-v1.toml").briefing


@given(st.data())
def test_any_memory(saved, briefing, data):
    clean = (FORMATS / "memory-v1.json").read_bytes()
    make_team("epcaw", {"memory": saved("memory.json", clean)}).reset(briefing, 0)
    path = saved("memory.json", data.draw(damaged(clean) | changed(clean)))
    with suppress(InputError):
        make_team("epcaw", {"memory": path}).reset(briefing, 0)
