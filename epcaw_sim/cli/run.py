"""`epcaw run`"""

from epcaw_sim.cli.options import (
    AsJson,
    Assignments,
    LogFile,
    ScenarioName,
    Seed,
    TeamName,
    start_episode,
)
from epcaw_sim.cli.output import print_summary
from epcaw_sim.files.formats import LOG


def run(
    scenario: ScenarioName = "logistics",
    team: TeamName = "epcaw",
    seed: Seed = 0,
    assignments: Assignments = None,
    log: LogFile = None,
    as_json: AsJson = False,
) -> None:
    """Run one episode and print its summary."""
    outputs = [] if log is None else [(log, LOG)]
    simulation, players = start_episode(scenario, team, seed, assignments, outputs)

    from epcaw_sim.replay.writer import run_logged

    print_summary(run_logged(simulation, players, log), as_json)
