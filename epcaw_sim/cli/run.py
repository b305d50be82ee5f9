"""`epcaw run`"""

from epcaw_sim.cli.options import AsJson, Assignments, ScenarioName, Seed, TeamName, start_episode
from epcaw_sim.cli.output import print_summary


def run(
    scenario: ScenarioName = "logistics",
    team: TeamName = "epcaw",
    seed: Seed = 0,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Run one episode and print its summary."""
    from epcaw_sim.teams.episode import play
    from epcaw_sim.teams.protocol import name_of

    simulation, players = start_episode(scenario, team, seed, assignments)
    for _ in play(simulation, players):
        pass
    print_summary(simulation.summary(name_of(players)), as_json)
