"""What each suite holds. A released suite never changes: a change makes a new version of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.experiments.cells import is_team_key
from epcaw_sim.experiments.design import FIRST_SEED, Design
from epcaw_sim.files.shipped import shipped

DATA = Path(__file__).with_name("data")
EXAM = "exam"
QUICK_SEEDS = 5

# These say how a team sees and acts, and leave the world as it is.
_OPEN_SECTION = "observation."
_OPEN_KEYS = (
    *("control", "belief.planner", "tracker.own"),
    *("radio.actions", "radio.channel", "radio.channel_actions"),
)


@dataclass(frozen=True)
class SuiteTask:
    name: str
    tests: str
    scenario: str  # a shipped one
    keys: Mapping[str, Any] = field(default_factory=dict)
    calibrated: bool = True  # it counts towards the score for calibration

    @property
    def file(self) -> Path:
        """By its path, so that no file of a user's can stand in for it."""
        return shipped("envs") / f"{self.scenario}.toml"


@dataclass(frozen=True)
class Suite:
    name: str
    description: str
    tasks: Sequence[SuiteTask]
    episodes: int  # of each task
    floor: str  # the team that scores 0
    teams: Sequence[str]  # whose results are shipped
    has_exam: bool = False

    @property
    def scored(self) -> list[str]:
        """The names of all that the overall score is the mean of."""
        return [task.name for task in self.tasks] + [EXAM] * self.has_exam

    def seeds(self, quick: bool) -> range:
        return range(FIRST_SEED, FIRST_SEED + (QUICK_SEEDS if quick else self.episodes))

    def designs(self, teams: Sequence[str], quick: bool, keys: Mapping[str, Any]) -> list[Design]:
        check_keys(keys)
        count = len(self.seeds(quick))
        return [
            Design([task.file], teams, count, overrides={**keys, **task.keys}, title=task.name)
            for task in self.tasks
        ]


_POOR_RADIO = {"radio.delay": 3, "radio.loss": 0.3, "radio.budget": 4, "radio.handovers": True}
_SMALL = {"map.seed": 1000, "map.width": 32, "map.height": 20}
_LARGE = {"map.seed": 1001, "map.width": 64, "map.height": 36, "robots.count": 12, "steps": 1000}
_STALE_AND_HURRIED = {"stock.drift": 4, "orders.deadline": 1.0}

_TEAMS = Suite(
    "teams-v1",
    "For scripted and trained teams: four tasks, two stresses and two unseen layouts.",
    [
        SuiteTask("logistics", "Fetching by records that are mostly wrong.", "logistics"),
        SuiteTask("allocation", "Too few chargers, strong robots and items.", "allocation"),
        SuiteTask(
            "search",
            "Lost items, with the clues split among the robots.",
            "search",
            {"orders.deadline": 1.1},
        ),
        SuiteTask(
            "audit",
            "Learning which zones' records can be trusted.",
            "audit",
            {"orders.deadline": 1.0},
        ),
        # The own posterior believes liars, so here it is no fair standard.
        SuiteTask(
            "stress", "A shared blind spot, liars and forged counts.", "stress", calibrated=False
        ),
        SuiteTask(
            "radio",
            "Fast drift, and a narrow, slow and lossy radio.",
            "logistics",
            _POOR_RADIO | {"stock.drift": 4},
        ),
        SuiteTask(
            "small-layout",
            "A small warehouse that no shipped team was tuned on.",
            "logistics",
            _SMALL | _STALE_AND_HURRIED,
        ),
        SuiteTask(
            "large-layout",
            "A large one, with a larger fleet.",
            "logistics",
            _LARGE | _STALE_AND_HURRIED,
        ),
    ],
    episodes=40,
    floor="solo",
    teams=(
        *("solo", "random", "gossip", "epcaw", "epcaw-plus"),
        *("fair-cells", "fair-plans", "ppo", "mappo", "central-plus"),
    ),
)
_AGENTS = Suite(
    "agents-v1",
    "For language agents: three text games and an exam.",
    [
        SuiteTask("stale-records", "Choosing which stale record to believe.", "stale-records"),
        SuiteTask("witness", "Asking the robot that saw the item.", "witness"),
        SuiteTask("few-checks", "Spending few questions, and refusing in time.", "few-checks"),
    ],
    episodes=100,
    floor="text-ledger",
    teams=("text-ledger", "text-bayesian", "text-random", "text-first"),
    has_exam=True,
)
SUITES = {suite.name: suite for suite in (_TEAMS, _AGENTS)}


def suite_named(name: str) -> Suite:
    if name not in SUITES:
        hint = did_you_mean(name, SUITES) or f" The suites are: {', '.join(SUITES)}."
        raise InputError(f"There is no suite named {name!r}.{hint}")
    return SUITES[name]


def check_keys(keys: Mapping[str, Any]) -> None:
    for key in keys:
        if not (is_team_key(key) or key in _OPEN_KEYS or key.startswith(_OPEN_SECTION)):
            raise InputError(
                f"{key} can't be set, because a suite's worlds are fixed. The keys that can are "
                f"{', '.join(_OPEN_KEYS)}, and those under {_OPEN_SECTION} and team."
            )
