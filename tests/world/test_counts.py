"""Records that are overdue at step 0, as those of a stock list may be."""

import numpy as np
from scipy import stats

import epcaw_sim

OLD_COUNTS = """Product,Location,Last counted
Rope,A1,2025-01-10
Twine,B2,2025-02-14
Hook,A3,2025-03-03
Chain,B1,2025-12-01
"""


def test_overdue_counts_are_spread_over_one_period_whatever_the_truth(tmp_path):
    (file := tmp_path / "old.csv").write_text(OLD_COUNTS)
    keys = {"inventory.file": file, "map.trip": 10, "stock.count_every": 2, "steps": 20}
    env = epcaw_sim.vector_env("tiny", 600, keys, threads=1)
    env.reset(seed=0)
    ledger = env._batch.state.world.ledger[:, :3]
    wrong = (ledger["value"] != env.truth()[:, :3]).ravel()
    assert (ledger["step"] < -20).all()
    for _ in range(20):
        env.step(np.zeros((600, 2), int))
    counted = ledger["step"].ravel()
    assert counted.min() == 1 and stats.chisquare(np.bincount(counted - 1)).pvalue > 0.001
    assert stats.ks_2samp(counted[wrong], counted[~wrong]).pvalue > 0.001
