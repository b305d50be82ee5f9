from dataclasses import replace

import pytest

import epcaw_sim
from epcaw_sim import InputError, Part, make_team
from examples.patrol import Patrol
from tests.llm.conftest import server  # noqa: F401
from tests.support import finish, mean_of, red, staged, started


class Diary(Part):
    """Waits for the supervisor before planning, has the council sit twice, and is modest."""

    pages = []  # noqa: RUF012

    def reset(self, planner, seed):
        self.pages[:] = ["reset"]

    def before_planning(self, planner, robot):
        planner.views.supervisor.ask(robot, 0)
        yield from [None] * planner.views.supervisor.delay
        self.pages.append(f"answered at {planner.views.step}")

    def before_commit(self, planner, plan):
        self.pages.append(f"reviewed {plan.zone}")
        return True

    def plan_ended(self, planner, plan, success):
        self.pages.append(f"ended {success}")

    def amend(self, planner, decision):
        return replace(decision, plans=[replace(p, probability=0.25) for p in decision.plans])


@pytest.mark.parametrize("team", ["solo", "epcaw", "network", "llm-solo"])
def test_a_part_meets_the_same_moments_under_every_kind_of_council(team, request):
    keys = {"parts": Diary}
    if team.startswith("llm"):
        server = request.getfixturevalue("server")
        east = {"plans": [{"item": "red", "zone": "East", "robot": 0, "percent": 90}]}
        server.on["propose"], keys = lambda _: east, keys | server.keys
    settings = red(record="West", place="East", deadline=60) | {"supervisor.delay": 3, "steps": 70}
    _, verdicts = finish(staged([[4, 1], [6, 2]], settings), team, **keys)
    assert Diary.pages == ["reset", "answered at 3", "reviewed 1", "ended True"]
    assert [(v.zone, v.probability, v.success) for v in verdicts] == [(1, 0.25, True)]


def test_the_example_part_changes_what_epcaw_knows():
    def brier(parts):
        return mean_of("posterior_brier", "logistics", "epcaw", [1000], {"parts": parts}, steps=300)

    assert brier([Patrol]) < 0.7 * brier([])


def test_a_part_is_named_on_the_command_line_as_a_rule_is(command, tmp_path):
    words = ["--set", "steps=100", "--set", "team.parts=examples.patrol:Patrol"]
    assert command("run", "tiny", *words).code == 0
    (file := tmp_path / "mine.toml").write_text('parts = ["examples.patrol:Patrol"]')
    refused = command("run", "tiny", "--team", file)
    assert refused.code == 2 and "can't name code" in refused.err


def test_an_evaluation_tells_a_team_with_a_part_from_the_team_without(tmp_path):
    evaluation = epcaw_sim.evaluate(
        "tiny",
        teams=["solo"],
        episodes=1,
        vary={"team.parts": [[], "examples.patrol:Patrol"]},
        progress=False,
    )
    plain, patrolled = evaluation.episodes()
    assert plain["brier"] != patrolled["brier"]


@pytest.mark.parametrize(
    ("team", "parts", "message"),
    [
        ("ppo", Patrol, "doesn't plan"),
        ("solo", "patrol", "not a part"),
        ("solo", "examples.own_planner:Greedy", "not a part"),
        ("solo", "examples.patrol:Patroll", "Did you mean 'Patrol'"),
    ],
)
def test_a_part_that_cannot_join_is_refused(team, parts, message):
    with pytest.raises(InputError, match=message):
        make_team(team, {"parts": parts})


def test_a_part_that_plans_an_order_itself_takes_the_councils_place():
    made = []

    class Hasty(Part):
        def before_planning(self, planner, robot):
            made.extend(plan for plan in planner.candidates(robot)[-1:] if planner.commit(plan))

    decisions, _ = finish(started("tiny"), "consistency", parts=Hasty)
    assert [plan for decision in decisions for plan in decision.plans] == made != []
