from importlib import import_module

import numpy as np
import pytest


@pytest.fixture
def example(optional_module, monkeypatch):
    """Cut down to four zones, whose clues a survey has dealt out among the robots."""
    optional_module("torch")
    example = import_module("examples.learn_to_talk")
    hard = {"robots.count": 4, "steps": 60, "stock.survey": True, "stock.record_error": 0.7}
    small = {"SCENARIO": "stockroom", "SETTINGS": example.SETTINGS | hard, "TEST_SEEDS": range(16)}
    for name, value in (small | {"ROUNDS": 1, "UPDATES": 300}).items():
        monkeypatch.setattr(example, name, value)
    return example


def test_robots_that_learn_to_talk_believe_better_and_only_while_the_radio_works(example):
    def brier(robots, overrides=None):
        return np.mean([summary["brier"] for summary in example.score(robots, overrides)])

    talkers = example.train(0, talks=True)
    assert brier(talkers) < brier(example.train(0, talks=False)) - 0.05
    assert brier(talkers) < brier(talkers, {"radio.loss": 1}) - 0.05


def test_it_gives_gossip_the_bits_that_the_talkers_used(example, monkeypatch, capsys):
    monkeypatch.setattr(example, "UPDATES", 2)
    monkeypatch.setattr(example, "TEST_SEEDS", range(2))
    budgets, usual = [], example.score_team
    monkeypatch.setattr(
        example, "score_team", lambda *given: budgets.append(given) or usual(*given)
    )
    example.main(0)
    lines = {line[:24].strip(): line.split() for line in capsys.readouterr().out.splitlines()}
    name, keys = budgets[0]
    assert name == "gossip" and lines["silent"][-3] == "0"
    assert keys["radio.budget"] * 4 * 60 == pytest.approx(float(lines["talking"][-3]), abs=1)
