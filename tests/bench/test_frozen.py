"""The real suites: they never change, and their shipped results are sound and still true."""

import json
from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np
import pytest

from epcaw_sim.bench.cards import ROUNDING, shipped_cards
from epcaw_sim.bench.scoring import Scoreboard
from epcaw_sim.bench.suites import SUITES
from epcaw_sim.experiments.design import cells_of
from epcaw_sim.experiments.work import Work, perform
from tests.bench.pinning import FILE, pins_of_suite, pins_of_task

FROZEN = json.loads(FILE.read_text())
ADVICE = "A released suite never changes. Undo the change, or add a new version of the suite."
TASKS = {
    f"{name} {task.name}": (suite, task) for name, suite in SUITES.items() for task in suite.tasks
}
# Each shipped team plays one task, and each task is played.
REPLAYED = [
    (name, team, task.name)
    for name, suite in SUITES.items()
    for team, task in zip(suite.teams, cycle(suite.tasks[::-1]))
]


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_keeps_its_tasks_seeds_floor_and_exam(name):
    assert pins_of_suite(SUITES[name]) == FROZEN[name], ADVICE


@pytest.mark.parametrize("name", TASKS)
def test_a_task_keeps_its_world(name):
    """A key that was added later is not pinned, and only `behaviour` vouches for it."""
    pins = json.loads(json.dumps(pins_of_task(*TASKS[name])))
    assert {key: pins.get(key) for key in FROZEN[name]} == FROZEN[name], ADVICE


def test_a_slightly_different_world_behaves_differently():
    suite, task = TASKS["agents-v1 witness"]
    changed = pins_of_task(suite, replace(task, keys={"stock.record_error": 0.6}))
    for key in ("behaviour", "wording"):
        assert changed[key] != FROZEN["agents-v1 witness"][key]


@pytest.mark.parametrize(("name", "team", "task"), REPLAYED)
def test_todays_code_gives_the_shipped_results(name, team, task):
    """Another processor may tip a close choice in one episode, and hardly in three."""
    suite = SUITES[name]
    (design,) = (each for each in suite.designs([team], True, {}) if each.title == task)
    (cell,), shipped = cells_of([design]), shipped_cards(suite, True)[team]
    assert cell.means == shipped.means

    def repeats(place):
        seeds = cell.seeds[place : place + 1]
        done = perform(Work(cell.fingerprint, cell.world, cell.recipe, seeds, {}, None, None))
        summary, columns = done.episodes[0].summary, shipped.tasks[task].columns
        known = {key: each[place, 0] for key, each in columns.items() if ~np.isnan(each[place, 0])}
        return {key: summary[key] for key in known} == pytest.approx(known, ROUNDING)

    assert any(map(repeats, range(3))), f"Run: python -m docs.figures {name.replace('-', '_')}"


@pytest.mark.parametrize("name", SUITES)
def test_random_play_scores_below_0_and_5_points_tell_neighbours_apart(name):
    board = Scoreboard(SUITES[name], False, [])
    teams = [standing for standing in board.standings if not standing.reference]
    (random,) = (standing for standing in teams if standing.name.endswith("random"))
    assert board.score(random).high < 0
    leads = [board.lead(*pair) for pair in pairwise(teams)]
    assert all(lead.low > 0 for lead in leads if lead.value >= 5)


def test_no_task_for_teams_is_saturated_or_hopeless():
    board = Scoreboard(SUITES["teams-v1"], False, [])
    for task in board.suite.scored:
        best = max(board.score(each, task) for each in board.standings if not each.reference)
        assert best.low > 25 and best.high < 90
