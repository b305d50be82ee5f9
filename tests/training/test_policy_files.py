import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from epcaw_sim import InputError, make_team
from epcaw_sim.teams.weights import read_weights, write_weights
from tests.support import finish, started

V1 = Path(__file__).parents[1] / "formats" / "policy-v1.npz"


def archive(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def changed(header=(), **arrays):
    """The version 1 file with other header keys or arrays. None takes an array out."""
    with np.load(V1) as saved:
        text = json.dumps(json.loads(saved["header"].tobytes()) | dict(header))
        arrays = {**saved, "header": np.frombuffer(text.encode(), np.uint8), **arrays}
    return archive(**{name: array for name, array in arrays.items() if array is not None})


class Touches:
    """Unpickling one makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_version_1_policy_still_opens_and_plays():
    """It takes the best offer while it has an order: a weight on `has_order`, then on PLAN."""
    team = make_team(V1)
    assert team.weights.logits(np.array([0.5, 1.0]))[5] == pytest.approx(40 * np.tanh(2) - 10)
    finish(simulation := started("tiny", control="plans"), team)
    assert simulation.summary("")["success"] > 0.5


def test_what_is_written_is_read_back(tmp_path):
    weights = read_weights(V1)
    write_weights(tmp_path / "no-suffix", weights)
    again = read_weights(tmp_path / "no-suffix")
    assert again.header == weights.header and list(again.header.inputs) == ["battery", "has_order"]
    np.testing.assert_equal(again.arrays, weights.arrays)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a policy file"),
        (lambda: b'kind = "random"', "not a policy file"),
        (lambda: archive(x=np.ones(3)), "not a policy file"),
        (lambda: changed({"format": "other"}), "not a policy file"),
        (lambda: changed({"version": 2, "novel": 1}), "version 2 .* Upgrade"),
        (lambda: changed({"version": "1"}), "damaged .*version"),
        (lambda: changed({"control": "legs", "actions": 0}), "damaged .*control"),
        (lambda: changed({"actions": 7}), "damaged .*layers"),
        (lambda: changed({"inputs": {"battery": 3}}), "damaged .*layers"),
        (lambda: changed(bias_1=None), "damaged .*layers"),
        (lambda: changed(bias_0=np.float32(1)), "damaged .*layers"),
        (lambda: changed(bias_0=np.array([np.nan])), "damaged .*finite"),
        (lambda: changed(bias_0=np.array(["a"])), "damaged .*finite"),
        (lambda: V1.read_bytes()[:900], "damaged"),
    ],
)
def test_a_foreign_newer_or_damaged_file_gets_one_line_that_names_it(tmp_path, make, message):
    (tmp_path / "p.npz").write_bytes(make())
    with pytest.raises(InputError, match=rf"^\S*p.npz: [^\n]*{message}[^\n]*$"):
        make_team(tmp_path / "p.npz")


def test_no_changed_byte_crashes_or_passes_for_other_weights(tmp_path):
    original, whole, path = read_weights(V1), V1.read_bytes(), tmp_path / "p.npz"
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x0D]) + whole[place + 1 :])
        try:
            found = read_weights(path)
        except InputError:
            continue
        assert found.header == original.header
        np.testing.assert_equal(found.arrays, original.arrays)


def test_a_pickle_is_never_loaded(tmp_path):
    trap, path = Touches(tmp_path / "touched"), tmp_path / "p.npz"
    for content in (pickle.dumps(trap), changed(bias_0=np.array([trap]))):
        path.write_bytes(content)
        with pytest.raises(InputError):
            make_team(path)
    assert not trap.path.exists()
